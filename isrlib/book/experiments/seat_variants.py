"""ISR on SEAT with one of the headline's choices changed at a time."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any

import pandas as pd

from isrlib.book.experiments.seat import (
    CONCEPTS,
    HEADLINE_WORDS,
    TESTS,
    Study,
    fitting_concept,
    test_words,
    with_averages,
)
from isrlib.concepts import edited
from isrlib.core.concept_vectors import ConceptVectors

NEAR = 0.05  # an average this close to the printed one counts as a match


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


def by_source(studies: Sequence[Study], *, crossed: bool = True) -> pd.DataFrame:
    """ISR's effect sizes when fitted on the corpus or on templates, with the long lists or the short ones.

    Without `crossed`, only the headline and its opposite in both choices, which encode little.
    """
    rows = []
    for study, sentences, lists in product(studies, ("corpus", "templates"), ("long", "short")):
        if crossed or (sentences == "corpus") == (lists == "long"):
            words, per_word = HEADLINE_WORDS if lists == "long" else None, None if sentences == "corpus" else 0
            concepts = {name: study.lists(fitting_concept(name, words), per_word) for name in CONCEPTS}
            keys = {"model": study.model, "variant": f"{sentences}, {lists} lists"}
            for test, names in TESTS.items():
                transform = study.fit([concepts[name] for name in names], "isr")
                rows.append(keys | study.score(test, transform, with_p=False))
    return with_averages(pd.DataFrame(rows))


def gaps(tried: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """For each model and variant of `by_source`: its `average`, the `paper`'s, and their mean `distance` on a test."""
    ours = tried.pivot_table("effect_size", ["model", "variant"], "test", sort=False)
    ours = ours.loc[tried["model"].unique()]
    theirs = printed.reindex(ours.index.get_level_values("model")).set_axis(ours.index)
    distance = (ours - theirs)[list(TESTS)].abs().mean(axis=1)
    return pd.DataFrame({"average": ours["average"], "paper": theirs["average"], "distance": distance})


def gaps_summary(table: pd.DataFrame) -> str:
    """Whether templates and the short lists match the paper on the models that they were not chosen on."""
    headline, variant = (
        table.xs(name, level="variant").dropna() for name in ("corpus, long lists", "templates, short lists")
    )
    if variant.index.difference(["BERT"]).empty:
        return "It takes the paper's other models to tell an explanation from luck. Run this chapter at size paper."
    misses = variant["average"] - variant["paper"]
    near = misses.drop("BERT", errors="ignore").abs() < NEAR
    verdict = (
        "So it may explain the gap."
        if near.all()
        else "So it does not explain the gap, and a match on BERT may well be luck."
    )
    each = ", ".join(f"{miss:+.3f} on {model}" for model, miss in misses.items())
    return (
        f"With templates and the short lists, the average differs from the paper's by {each}. It is within {NEAR} on "
        f"{near.sum()} of the {len(near)} models that it was not chosen on. Test by test it is "
        f"{variant['distance'].mean():.2f} from the paper on average, against {headline['distance'].mean():.2f} for "
        f"the corpus and the long lists. {verdict}"
    )
