"""ISR with one choice changed at a time (Figure 1, and beyond it)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key, words_of
from isrlib.concepts import Concept
from isrlib.concepts.grow import grow_list
from isrlib.concepts.lookup import find
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors, dot_products
from isrlib.core.geometry import first_component, unit
from isrlib.core.vectors import Vectors, loose
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics.weat import of_concepts, sweat

SIZES = range(20, 121, 10)
CENTRES = {
    f"{center}, {knot} knot": {"center": center, "knot": knot}
    for knot in ("correct", "released")
    for center in ("origin", "means", "authors")
}
ITERATIONS = {str(count): {"iterations": count} for count in (1, 2, 3, 5, 10, 20)}
ORDERS: dict[str, dict[str, Any]] = {"as given": {}, "swapped": {"swap": True}}
DIRECTIONS = {kind: {"direction": kind} for kind in ("means", "pca", "classifier")}


def lengthened(vectors: Vectors, group: ConceptSet) -> ConceptSet:
    """Each list, followed by the lower-case words nearest its mean that neither of its concept's lists holds."""
    return [_lengthened(vectors, concept, SIZES[-1]) for concept in group]


def _lengthened(vectors: Vectors, concept: ConceptVectors, size: int) -> ConceptVectors:
    lexicon = [word for word in vectors.index_to_key if word.isalpha() and word.islower()]
    sides: list[list[str]] = []
    for words in concept.words:
        taken = [word for side in (*concept.words, *sides) for word in side]
        sides.append(grow_list(vectors, words, max(size, len(words)), lexicon=lexicon, exclude=taken))
    rows = tuple(find(vectors, Concept(concept.name, side)).lists.sides[0] for side in sides)
    return ConceptVectors(concept.name, rows, tuple(map(tuple, sides)))


def list_size(group: ConceptSet, settings: Settings) -> pd.DataFrame:
    """Absolute WEAT of the first k words of each list, before and after ISR is fitted on them."""
    rows = []
    for size in SIZES:
        short = [concept.keep([range(min(size, len(side))) for side in concept.sides]) for concept in group]
        for reading in (RUN, WRITTEN):
            for method in ("original", "isr"):
                score = of_concepts(applied(settings.fit(short, method, reading), short[:2]), MEASURE[reading])
                rows.append({"words": size, "reading": reading, "method": method, "weat": abs(score)})
    return pd.DataFrame(rows)


def held_out_by_size(
    groups: Sequence[ConceptSet], long_lists: ConceptSet, settings: Settings, splits: int
) -> pd.DataFrame:
    """Typical bias of held-out words, before and after ISR is fitted on half of the first k words of each list.

    The held-out half of the lists as given is the same for every k, so only the fitting changes. `long_lists` has the
    concepts from `lengthened`, and a group is left out unless all of its concepts are there.
    """
    longer, rows = {concept.name: concept for concept in long_lists}, []
    for group in (group for group in groups if all(concept.name in longer for concept in group)):
        for _, test in halves(group, splits, settings.seed):
            unseen = set(map(loose, words_of(test)))
            for size in SIZES[::2]:
                train = [_half_of_first(size, concept, longer[concept.name], unseen) for concept in group]
                for reading in (RUN, WRITTEN):
                    case = {"group": group_key(group), "words": size, "reading": reading}
                    for method in ("original", "isr"):
                        moved = applied(settings.fit(train, method, reading), test[:2])
                        rows.append(case | {"method": method, "value": abs(of_concepts(moved, MEASURE[reading]))})
    scores = pd.DataFrame(rows).groupby(["group", "words", "reading", "method"], sort=False)["value"]
    return scores.agg(value="mean", deviation="std").reset_index()


def _half_of_first(size: int, given: ConceptVectors, longer: ConceptVectors, unseen: set[str]) -> ConceptVectors:
    """Of each list's first `size` words, those that are not held out; past the given list's end, every second one."""
    return longer.keep(
        [
            [at for at, word in enumerate(words[:size]) if loose(word) not in unseen and (at < len(short) or at % 2)]
            for short, words in zip(given.words, longer.words, strict=True)
        ]
    )


def choices(
    groups: Sequence[ConceptSet], settings: Settings, variants: Mapping[str, Mapping[str, Any]], count: int
) -> pd.DataFrame:
    """For each variant of ISR as written, absolute scores averaged over the groups.

    The dot product and SWEAT are always of the lists' means and of the first concept as given.
    """

    def score(train: ConceptSet, test: ConceptSet, swap: bool = False, **options: Any) -> tuple[float, ConceptSet]:
        moved = applied(settings.fit(train[::-1] if swap else train, "isr", **options), test[:2])
        return abs(of_concepts(moved)), moved

    rows = []
    for name, options in variants.items():
        for group in groups:
            fitted, moved = score(group, group, **options)
            unseen = np.mean([score(*split, **options)[0] for split in halves(group, count, settings.seed)])
            rows.append(
                {
                    "variant": name,
                    "held-out WEAT": unseen,
                    "dot product": abs(dot_products(moved)[0] or 0),
                    "WEAT": fitted,
                    "SWEAT": sweat(moved[0].sides, seed=settings.seed).mean(),
                }
            )
    return pd.DataFrame(rows).groupby("variant", sort=False).mean()


def single_list(
    two_sided: ConceptVectors, single: ConceptVectors, settings: Settings
) -> tuple[pd.DataFrame, pd.Series]:
    """Each word of the single list along the two-sided direction, before and after ISR; and key figures."""
    transform = settings.fit([two_sided, single], "isr")
    leanings = {}
    for when, (pair, words) in (("before", (two_sided, single)), ("after", applied(transform, [two_sided, single]))):
        middle = np.mean([side.mean(axis=0) for side in pair.sides], axis=0)
        leanings[when] = (words.rows - middle) @ unit(pair.direction())
    figures = {
        "pooled cosine": abs(unit(first_component(two_sided.rows)) @ unit(two_sided.direction())),
        "dot before": abs(transform.history[0][0] or 0),
        "dot after": abs(transform.history[-1][0] or 0),
    }
    return pd.DataFrame(leanings, index=list(single.words[0])), pd.Series(figures)
