"""Fit on half of the words and test on the rest (Tables 4, 21 to 23 and 27)."""

from collections.abc import Sequence
from itertools import chain, product
from math import pi, sqrt

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.errors import progress
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics.weat import of_concepts


def scores(
    groups: Sequence[ConceptSet], settings: Settings, count: int, readings: Sequence[str] = (RUN, WRITTEN)
) -> pd.DataFrame:
    """Signed WEAT of the test words for each split, which every method shares."""
    rows = []
    for group in progress(groups, desc="Splits"):
        for number, (train, test) in enumerate(halves(group, count, settings.seed)):
            level = chance(*map(len, test[0].sides))
            for (reading, method), transform in settings.fit_all(train, readings).items():
                score = of_concepts(applied(transform, test[:2]), MEASURE[reading])
                keys = {"group": group_key(group), "reading": reading, "method": method, "split": number}
                rows.append(keys | {"weat": score, "chance": level})
    return pd.DataFrame(rows)


def shuffled(groups: Sequence[ConceptSet], count: int, shuffles: int, seed: int) -> pd.DataFrame:
    """Held-out cosine WEAT with no debiasing, after dealing the target words to their two lists at random.

    One shuffle serves for all of its `count` splits, as one pair of real lists does. The splits share words, so their
    mean stays further from 0 than a mean of independent scores would.
    """
    rng, rows = np.random.default_rng(seed), []
    for group, shuffle in product(groups, range(shuffles)):
        targets, words = group[0], [*chain(*group[0].words)]
        dealt = np.split(rng.permutation(len(words)), [len(targets.sides[0])])
        mixed = ConceptVectors(
            name=targets.name,
            sides=tuple(targets.rows[side] for side in dealt),
            words=tuple(tuple(words[at] for at in side) for side in dealt),
        )
        rows += [
            {"group": group_key(group), "shuffle": shuffle, "split": number, "weat": of_concepts(test)}
            for number, (_, test) in enumerate(halves([mixed, *group[1:]], count, seed))
        ]
    return pd.DataFrame(rows)


def chance(first: int, second: int) -> float:
    """One split's typical score if target words were dealt to their lists at random (normal approximation)."""
    total = first + second
    return sqrt(2 / pi * total / (total - 1) * (1 / first + 1 / second))


def dot_products(groups: Sequence[ConceptSet], settings: Settings, count: int) -> pd.DataFrame:
    """The training lists' absolute dot product after each iteration, averaged over splits."""
    rows = [
        {"group": group_key(group), "reading": reading, "method": method, "iteration": at, "value": dot and abs(dot)}
        for group in groups
        for train, _ in halves(group, count, settings.seed)
        for reading in (RUN, WRITTEN)
        for method in ("ioscar", "isr")
        for at, (dot, *_) in enumerate(settings.fit(train, method, reading).history[: settings.iterations + 1])
    ]
    return pd.DataFrame(rows).groupby(["group", "reading", "method", "iteration"], sort=False).mean().reset_index()
