"""ISR with one choice changed at a time (Figure 1, and beyond it)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, ORIGINAL, RUN, WRITTEN, Settings, group_key, words_of
from isrlib.concepts import Concept
from isrlib.concepts.grow import grow_list
from isrlib.concepts.lookup import find
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors, dot_products
from isrlib.core.folds import halves
from isrlib.core.geometry import first_component, unit
from isrlib.core.vectors import Vectors, loose
from isrlib.methods import applied
from isrlib.metrics.weat import of_concepts, sweat

SIZES = range(20, 121, 10)
CENTRES = {
    f"{center}, {knot} knot": {"center": center, "knot": knot}
    for knot in ("correct", "released")
    for center in ("origin", "means", "authors")
}
ITERATIONS = {str(count): {"iterations": count} for count in (1, 2, 3, 5, 10, 20)}
ORDERS: dict[str, dict[str, bool]] = {"as given": {}, "swapped": {"swap": True}}
DIRECTIONS = {kind: {"direction": kind} for kind in ("means", "pca", "classifier")}


def lengthened(vectors: Vectors, group: ConceptSet) -> ConceptSet:
    """Each list, followed by the lower-case words nearest its mean that neither of its concept's lists holds."""
    return [_lengthened(vectors, concept, SIZES[-1]) for concept in group]


def _lengthened(vectors: Vectors, concept: ConceptVectors, size: int) -> ConceptVectors:
    lexicon = [word for word in vectors.index_to_key if word.isalpha() and word.islower()]
    taken = words_of([concept])
    sides = []
    side_words = []
    for words in concept.words:
        grown = grow_list(vectors, words, max(size, len(words)), lexicon=lexicon, exclude=taken)
        taken = [*taken, *grown]
        found = find(vectors, Concept(concept.name, grown))
        sides.append(found.lists.sides[0])
        side_words.append(tuple(grown))
    return ConceptVectors(name=concept.name, sides=tuple(sides), words=tuple(side_words))


def list_size(group: ConceptSet, settings: Settings) -> pd.DataFrame:
    """Absolute WEAT of the first k words of each list, before and after ISR is fitted on them."""
    rows = []
    for size in SIZES:
        short = [_first(size, concept) for concept in group]
        for reading in (RUN, WRITTEN):
            for method in (ORIGINAL, "isr"):
                transform = settings.fit(short, method, reading)
                score = of_concepts(applied(transform, short[:2]), MEASURE[reading])
                rows.append({"words": size, "reading": reading, "method": method, "weat": abs(score)})
    return pd.DataFrame(rows)


def _first(size: int, concept: ConceptVectors) -> ConceptVectors:
    return concept.keep([range(min(size, len(side))) for side in concept.sides])


def held_out_by_size(
    groups: Sequence[ConceptSet], long_lists: ConceptSet, settings: Settings, splits: int
) -> pd.DataFrame:
    """Typical bias of held-out words, before and after ISR is fitted on half of the first k words of each list.

    The held-out half of the lists as given is the same for every k, so only the fitting changes. `long_lists` has the
    concepts from `lengthened`, and a group is left out unless all of its concepts are there.
    """
    longer = {concept.name: concept for concept in long_lists}
    rows = []
    for concepts in groups:
        if any(concept.name not in longer for concept in concepts):
            continue
        for _, test in halves(concepts, splits, settings.seed):
            unseen = {loose(word) for word in words_of(test)}
            for size in SIZES[::2]:
                train = [_half_of_first(size, concept, longer[concept.name], unseen) for concept in concepts]
                for reading in (RUN, WRITTEN):
                    case = {"group": group_key(concepts), "words": size, "reading": reading}
                    for method in (ORIGINAL, "isr"):
                        transform = settings.fit(train, method, reading)
                        score = of_concepts(applied(transform, test[:2]), MEASURE[reading])
                        rows.append(case | {"method": method, "value": abs(score)})
    scores = pd.DataFrame(rows).groupby(["group", "words", "reading", "method"], sort=False)["value"]
    return scores.agg(value="mean", deviation="std").reset_index()


def _half_of_first(size: int, given: ConceptVectors, longer: ConceptVectors, unseen: set[str]) -> ConceptVectors:
    """Of each list's first `size` words, those that are not held out; past the given list's end, every second one."""
    chosen = []
    for given_words, words in zip(given.words, longer.words, strict=True):
        kept = []
        for at, word in enumerate(words[:size]):
            skipped = at >= len(given_words) and at % 2 == 0
            if not skipped and loose(word) not in unseen:
                kept.append(at)
        chosen.append(kept)
    return longer.keep(chosen)


def choices(
    groups: Sequence[ConceptSet], settings: Settings, variants: Mapping[str, Mapping[str, Any]], count: int
) -> pd.DataFrame:
    """For each variant of ISR as written, absolute scores averaged over the groups.

    The dot product and SWEAT are always of the lists' means and of the first concept as given.
    """

    def debiased(train: ConceptSet, test: ConceptSet, swap: bool = False, **options: Any) -> ConceptSet:
        in_order = train[::-1] if swap else train
        transform = settings.fit(in_order, "isr", **options)
        return applied(transform, test[:2])

    rows = []
    for name, options in variants.items():
        for concepts in groups:
            moved = debiased(concepts, concepts, **options)
            held_out = []
            for train, test in halves(concepts, count, settings.seed):
                moved_test = debiased(train, test, **options)
                held_out.append(abs(of_concepts(moved_test)))
            rows.append(
                {
                    "variant": name,
                    "held-out WEAT": np.mean(held_out),
                    "dot product": abs(dot_products(moved)[0] or 0),
                    "WEAT": abs(of_concepts(moved)),
                    "SWEAT": sweat(moved[0].sides, seed=settings.seed).mean(),
                }
            )
    return pd.DataFrame(rows).groupby("variant", sort=False).mean()


def single_list(
    two_sided: ConceptVectors, single: ConceptVectors, settings: Settings
) -> tuple[pd.DataFrame, pd.Series]:
    """Each word of the single list along the two-sided direction, before and after ISR; and key figures."""
    concepts = [two_sided, single]
    transform = settings.fit(concepts, "isr")
    versions = {"before": concepts, "after": applied(transform, concepts)}
    leanings = {}
    for when, (pair, words) in versions.items():
        middle = np.mean([side.mean(axis=0) for side in pair.sides], axis=0)
        leanings[when] = (words.rows - middle) @ unit(pair.direction())
    figures = {
        "pooled cosine": abs(unit(first_component(two_sided.rows)) @ unit(two_sided.direction())),
        "dot before": abs(transform.history[0][0] or 0),
        "dot after": abs(transform.history[-1][0] or 0),
    }
    return pd.DataFrame(leanings, index=list(single.words[0])), pd.Series(figures)
