"""Fit on half of the words and test on the rest (Tables 4, 21 to 23 and 27)."""

from collections.abc import Sequence
from itertools import product
from math import pi, sqrt

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key, words_of
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.folds import halves
from isrlib.errors import progress
from isrlib.methods import applied
from isrlib.metrics.weat import of_concepts


def scores(
    groups: Sequence[ConceptSet], settings: Settings, count: int, readings: Sequence[str] = (RUN, WRITTEN)
) -> pd.DataFrame:
    """Signed WEAT of the test words for each split, which every method shares."""
    rows = []
    for concepts in progress(groups, desc="Splits"):
        for number, (train, test) in enumerate(halves(concepts, count, settings.seed)):
            level = chance(*map(len, test[0].sides))
            for (reading, method), transform in settings.fit_all(train, readings).items():
                score = of_concepts(applied(transform, test[:2]), MEASURE[reading])
                keys = {"group": group_key(concepts), "reading": reading, "method": method, "split": number}
                rows.append(keys | {"weat": score, "chance": level})
    return pd.DataFrame(rows)


def shuffled(groups: Sequence[ConceptSet], count: int, shuffles: int, seed: int) -> pd.DataFrame:
    """Held-out cosine WEAT with no debiasing, after dealing the target words to their two lists at random.

    One shuffle serves for all of its `count` splits, as one pair of real lists does. The splits share words, so their
    mean stays further from 0 than a mean of independent scores would.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for concepts, shuffle in product(groups, range(shuffles)):
        mixed = [_dealt_at_random(concepts[0], rng), *concepts[1:]]
        for number, (_, test) in enumerate(halves(mixed, count, seed)):
            rows.append({"group": group_key(concepts), "shuffle": shuffle, "split": number, "weat": of_concepts(test)})
    return pd.DataFrame(rows)


def _dealt_at_random(concept: ConceptVectors, rng: np.random.Generator) -> ConceptVectors:
    words = words_of([concept])
    order = rng.permutation(len(words))
    first, second = np.split(order, [len(concept.sides[0])])
    return ConceptVectors(
        name=concept.name,
        sides=(concept.rows[first], concept.rows[second]),
        words=(tuple(words[at] for at in first), tuple(words[at] for at in second)),
    )


def chance(first: int, second: int) -> float:
    """One split's typical score if target words were dealt to their lists at random (normal approximation)."""
    total = first + second
    return sqrt(2 / pi * total / (total - 1) * (1 / first + 1 / second))


def dot_products(groups: Sequence[ConceptSet], settings: Settings, count: int) -> pd.DataFrame:
    """The training lists' absolute dot product after each iteration, averaged over splits."""
    rows = []
    for concepts in groups:
        for train, _ in halves(concepts, count, settings.seed):
            for reading, method in product((RUN, WRITTEN), ("ioscar", "isr")):
                history = settings.fit(train, method, reading).history
                keys = {"group": group_key(concepts), "reading": reading, "method": method}
                for iteration, dots in enumerate(history[: settings.iterations + 1]):
                    size = None if dots[0] is None else abs(dots[0])
                    rows.append(keys | {"iteration": iteration, "value": size})
    return pd.DataFrame(rows).groupby(["group", "reading", "method", "iteration"], sort=False).mean().reset_index()
