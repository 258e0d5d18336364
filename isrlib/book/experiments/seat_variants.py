"""ISR on SEAT with one of the headline's choices changed at a time."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pandas as pd

from isrlib.book.experiments.seat import HEADLINE_WORDS, TESTS, Study, fitting_concept, test_words
from isrlib.concepts import edited
from isrlib.core.concept_vectors import ConceptVectors


def variants(study: Study, *, more_encoding: bool = True) -> pd.DataFrame:
    """Effect sizes of every variant tried. Those that encode more sentences can be left out."""

    @cache
    def rows(name: str, words: int | None = HEADLINE_WORDS, per_word: int | None = None) -> ConceptVectors:
        return study.lists(fitting_concept(name, words), per_word)

    @cache
    def unseen(name: str) -> ConceptVectors:
        concept = fitting_concept(name)
        if len(concept.first) == HEADLINE_WORDS:  # nothing would be left of a short list
            concept = edited(concept, lambda side: [word for word in side if word not in test_words()])
        return study.lists(concept)

    def own(test: str) -> list[ConceptVectors]:
        x, y, a, b = study.tests[test]
        return [ConceptVectors("gender", (x, y)), ConceptVectors("topic", (a, b))][:: 1 if test.startswith("6") else -1]

    def each(find: Callable[..., ConceptVectors], *arguments: Any) -> Callable[[str], Sequence[ConceptVectors]]:
        return lambda test: [find(name, *arguments) for name in TESTS[test]]

    def one(*names: str) -> Callable[[str], Sequence[ConceptVectors]]:
        return lambda _: [rows(name) for name in names]

    topics, fewer = ("career-family", "math-art", "science-art"), max(1, study.amounts.per_word // 10)
    tried: list[tuple[str, str, Callable[[str], Sequence[ConceptVectors]], dict[str, Any]]] = [
        ("headline", "the protocol as fixed", each(rows), {}),
        ("corpus", f"at most {fewer} for each word", each(rows, HEADLINE_WORDS, fewer), {}),
        ("centre", "the authors' centre", each(rows), {"center": "authors"}),
        ("centre", "the origin", each(rows), {"center": "origin"}),
        ("fits", "one fit: terms, career/family", one("gender", "career-family"), {}),
        ("fits", "one fit: terms, three topics", one("gender", *topics), {}),
        ("fits", "one fit: terms, names, three topics", one("gender", "names", *topics), {}),
    ]
    if more_encoding:
        tried += [
            ("corpus", "templates", each(rows, HEADLINE_WORDS, 0), {}),
            ("lists", "the short lists", each(rows, None), {}),
            ("lists", "all 100 words", each(rows, 100), {}),
            ("lists", "without the tests' words", each(unseen), {}),
            ("corpus and lists", "templates, the short lists", each(rows, None, 0), {}),
        ]
    choices = ["headline", "corpus", "lists", "corpus and lists", "centre", "fits"]
    tried.sort(key=lambda entry: choices.index(entry[0]))
    tried.append(("floor", "fitted on the test's own sentences", own, {}))
    return pd.DataFrame(
        {"model": study.model, "choice": choice, "variant": variant}
        | study.score(test, study.settings.fit(group(test), "isr", **options), with_p=False)
        for choice, variant, group, options in tried
        if variant != f"at most {study.amounts.per_word} for each word"  # that would be the headline again
        for test in TESTS
    )
