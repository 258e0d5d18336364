"""ISR on SEAT with one of the headline's choices changed at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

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
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors

NEAR = 0.05  # an average this close to the printed one counts as a match


_CHOICES = ["headline", "corpus", "lists", "corpus and lists", "centre", "fits", "floor"]  # in the table's order


@dataclass(frozen=True)
class _Variant:
    choice: str  # which of the headline's choices it changes
    name: str
    concepts: dict[str, ConceptSet]  # what to fit on, for each test
    center: str | None = None


def variants(study: Study, *, more_encoding: bool = True) -> pd.DataFrame:
    """Effect sizes of every variant tried. Those that encode more sentences can be left out."""
    tried = _variants(study, more_encoding)
    tried.sort(key=lambda variant: _CHOICES.index(variant.choice))
    rows = []
    for variant in tried:
        keys = {"model": study.model, "choice": variant.choice, "variant": variant.name}
        for test, concepts in variant.concepts.items():
            transform = study.settings.fit(concepts, "isr", center=variant.center)
            rows.append(keys | study.score(test, transform, with_p=False))
    return pd.DataFrame(rows)


def _variants(study: Study, more_encoding: bool) -> list[_Variant]:
    headline = _lists(study)
    tried = [
        _Variant(choice="headline", name="the protocol as fixed", concepts=_by_test(headline)),
        _Variant(choice="centre", name="the authors' centre", concepts=_by_test(headline), center="authors"),
        _Variant(choice="centre", name="the origin", concepts=_by_test(headline), center="origin"),
        _Variant(choice="floor", name="fitted on the test's own sentences", concepts=_own_sentences(study)),
    ]

    topics = ["career-family", "math-art", "science-art"]
    single_fits = {
        "one fit: terms, career/family": ["gender", "career-family"],
        "one fit: terms, three topics": ["gender", *topics],
        "one fit: terms, names, three topics": ["gender", "names", *topics],
    }
    for name, concept_names in single_fits.items():
        concepts = [headline[concept] for concept in concept_names]
        tried.append(_Variant(choice="fits", name=name, concepts=dict.fromkeys(TESTS, concepts)))

    def add(choice: str, name: str, lists: dict[str, ConceptVectors]) -> None:
        tried.append(_Variant(choice=choice, name=name, concepts=_by_test(lists)))

    fewer = max(1, study.amounts.per_word // 10)
    if fewer != study.amounts.per_word:  # or it would be the headline again
        add("corpus", f"at most {fewer} for each word", _lists(study, per_word=fewer))
    if more_encoding:
        add("corpus", "templates", _lists(study, per_word=0))
        add("lists", "the short lists", _lists(study, words=None))
        add("lists", "all 100 words", _lists(study, words=100))
        add("lists", "without the tests' words", _without_test_words(study))
        add("corpus and lists", "templates, the short lists", _lists(study, words=None, per_word=0))
    return tried


def _lists(study: Study, words: int | None = HEADLINE_WORDS, per_word: int | None = None) -> dict[str, ConceptVectors]:
    """Every fitting concept's rows. `words=None` gives the short lists, and `per_word=0` templates."""
    return {name: study.lists(fitting_concept(name, words), per_word) for name in CONCEPTS}


def _without_test_words(study: Study) -> dict[str, ConceptVectors]:
    lists = {}
    for name in CONCEPTS:
        concept = fitting_concept(name)
        if len(concept.first) == HEADLINE_WORDS:  # nothing would be left of a short list
            concept = edited(concept, lambda side: [word for word in side if word not in test_words()])
        lists[name] = study.lists(concept)
    return lists


def _by_test(lists: dict[str, ConceptVectors]) -> dict[str, ConceptSet]:
    return {test: [lists[gender], lists[topic]] for test, (gender, topic) in TESTS.items()}


def _own_sentences(study: Study) -> dict[str, ConceptSet]:
    """Each test's own rows, gender first. It is the targets of tests 6 and 6b, and the attributes of the others."""
    by_test: dict[str, ConceptSet] = {}
    for test, (x, y, a, b) in study.tests.items():
        if test.startswith("6"):
            by_test[test] = [ConceptVectors("gender", (x, y)), ConceptVectors("topic", (a, b))]
        else:
            by_test[test] = [ConceptVectors("gender", (a, b)), ConceptVectors("topic", (x, y))]
    return by_test


def by_source(studies: Sequence[Study], *, crossed: bool = True) -> pd.DataFrame:
    """ISR's effect sizes when fitted on the corpus or on templates, with the long lists or the short ones.

    Without `crossed`, only the headline and its opposite in both choices, which encode little.
    """
    if crossed:
        sources = list(product(("corpus", "templates"), ("long", "short")))
    else:
        sources = [("corpus", "long"), ("templates", "short")]
    rows = []
    for study in studies:
        for sentences, length in sources:
            words = HEADLINE_WORDS if length == "long" else None
            per_word = None if sentences == "corpus" else 0
            lists = _lists(study, words, per_word)
            keys = {"model": study.model, "variant": f"{sentences}, {length} lists"}
            for test, concepts in _by_test(lists).items():
                transform = study.fit(concepts, "isr")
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
    headline = table.xs("corpus, long lists", level="variant").dropna()
    variant = table.xs("templates, short lists", level="variant").dropna()
    if variant.index.difference(["BERT"]).empty:
        return "It takes the paper's other models to tell an explanation from luck. Run this chapter at size paper."
    misses = variant["average"] - variant["paper"]
    near = misses.drop("BERT", errors="ignore").abs() < NEAR
    if near.all():
        verdict = "So it may explain the gap."
    else:
        verdict = "So it does not explain the gap, and a match on BERT may well be luck."
    each = ", ".join(f"{miss:+.3f} on {model}" for model, miss in misses.items())
    return (
        f"With templates and the short lists, the average differs from the paper's by {each}. It is within {NEAR} on "
        f"{near.sum()} of the {len(near)} models that it was not chosen on. Test by test it is "
        f"{variant['distance'].mean():.2f} from the paper on average, against {headline['distance'].mean():.2f} for "
        f"the corpus and the long lists. {verdict}"
    )
