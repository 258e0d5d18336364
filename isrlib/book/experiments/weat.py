"""WEAT on the words that a method was fitted on (Tables 1 to 3 and 5), and by iteration."""

from collections.abc import Sequence
from itertools import combinations, product

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.methods import applied
from isrlib.metrics import weat


def scores(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """Signed WEAT of each group's first two concepts, for every reading, method and measure."""
    rows = []
    for group in groups:
        for (reading, method), transform in settings.fit_all(group).items():
            moved = applied(transform, group[:2])
            keys = {"group": group_key(group), "reading": reading, "method": method}
            rows += [keys | {"measure": measure, "weat": weat.of_concepts(moved, measure)} for measure in weat.MEASURES]
    return pd.DataFrame(rows)


def own_measure(frame: pd.DataFrame) -> pd.DataFrame:
    """Absolute WEAT, from the rows in which each reading is scored by its own measure."""
    return frame.assign(weat=frame["weat"].abs())[frame["measure"] == frame["reading"].map(MEASURE)]


def by_iteration(
    groups: Sequence[ConceptSet], settings: Settings, methods: Sequence[str] = ("ioscar", "isr")
) -> pd.DataFrame:
    """Absolute WEAT and dot product after each iteration, each reading by its own measure."""
    rows = []
    for group, reading, method in product(groups, (RUN, WRITTEN), methods):
        transform = settings.fit(group, method, reading)
        for iteration in range(settings.iterations + 1):
            moved = applied(transform.after(iteration), group[:2])
            keys = {"group": group_key(group), "reading": reading, "method": method, "iteration": iteration}
            rows += [keys | {"score": name, "value": value} for name, _, value in pair_scores(moved, MEASURE[reading])]
    return pd.DataFrame(rows)


def pair_scores(group: ConceptSet, measure: str) -> list[tuple[str, str, float | None]]:
    """(score, pair, absolute value) of WEAT and the dot product, for each pair of concepts."""
    pairs = list(combinations(group, 2))
    return [
        *(("WEAT", group_key(pair), abs(weat.of_concepts(pair, measure))) for pair in pairs),
        *(
            ("dot product", group_key(pair), dot and abs(dot))
            for pair, dot in zip(pairs, dot_products(group), strict=True)
        ),
    ]
