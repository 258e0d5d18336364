"""WEAT on the words that a method was fitted on (Tables 1 to 3 and 5), and by iteration."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.methods import applied
from isrlib.metrics import weat


class Score(NamedTuple):
    name: str
    of: str  # a concept, or a pair of them
    value: float | None


def scores(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """Signed WEAT of each group's first two concepts, for every reading, method and measure."""
    rows = []
    for concepts in groups:
        for (reading, method), transform in settings.fit_all(concepts).items():
            moved = applied(transform, concepts[:2])
            keys = {"group": group_key(concepts), "reading": reading, "method": method}
            for measure in weat.MEASURES:
                rows.append(keys | {"measure": measure, "weat": weat.of_concepts(moved, measure)})
    return pd.DataFrame(rows)


def own_measure(frame: pd.DataFrame) -> pd.DataFrame:
    """Absolute WEAT, from the rows in which each reading is scored by its own measure."""
    own = frame[frame["measure"] == frame["reading"].map(MEASURE)]
    return own.assign(weat=own["weat"].abs())


def by_iteration(
    groups: Sequence[ConceptSet], settings: Settings, methods: Sequence[str] = ("ioscar", "isr")
) -> pd.DataFrame:
    """Absolute WEAT and dot product after each iteration, each reading by its own measure."""
    rows = []
    for concepts, reading, method in product(groups, (RUN, WRITTEN), methods):
        transform = settings.fit(concepts, method, reading)
        for iteration in range(settings.iterations + 1):
            moved = applied(transform.after(iteration), concepts[:2])
            keys = {"group": group_key(concepts), "reading": reading, "method": method, "iteration": iteration}
            for score in pair_scores(moved, MEASURE[reading]):
                rows.append(keys | {"score": score.name, "value": score.value})
    return pd.DataFrame(rows)


def pair_scores(group: ConceptSet, measure: str) -> list[Score]:
    """Absolute WEAT of each pair of concepts, then each pair's absolute dot product."""
    pairs = list(combinations(group, 2))
    found = []
    for pair in pairs:
        bias = abs(weat.of_concepts(pair, measure))
        found.append(Score(name="WEAT", of=group_key(pair), value=bias))
    for pair, dot in zip(pairs, dot_products(group), strict=True):
        size = None if dot is None else abs(dot)
        found.append(Score(name="dot product", of=group_key(pair), value=size))
    return found
