"""SWEAT: what is left of the first concept after debiasing (Table 7)."""

from collections.abc import Sequence

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, ORIGINAL, WRITTEN, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.folds import halves
from isrlib.methods import applied
from isrlib.metrics.weat import of_concepts, sweat


def scores(groups: Sequence[ConceptSet], settings: Settings, repeats: int = 10) -> pd.DataFrame:
    """SWEAT's mean and deviation over halvings that all methods share, and the WEAT that remains."""
    rows = []
    for concepts in groups:
        for (reading, method), transform in settings.fit_all(concepts).items():
            moved = applied(transform, concepts[:2])
            kept = sweat(moved[0].sides, MEASURE[reading], repeats, settings.seed)
            bias = abs(of_concepts(moved, MEASURE[reading]))
            case = {"group": group_key(concepts), "reading": reading, "method": method}
            rows.append(case | {"sweat": kept.mean(), "deviation": kept.std(), "weat": bias})
    return pd.DataFrame(rows)


def held_out(groups: Sequence[ConceptSet], settings: Settings, splits: int) -> pd.DataFrame:
    """As written: SWEAT, and the size of WEAT, on the half of the words that the fit did not see."""
    rows = []
    for concepts in groups:
        for train, test in halves(concepts, splits, settings.seed):
            for (reading, method), transform in settings.fit_all(train, [WRITTEN]).items():
                moved = applied(transform, test[:2])
                case = {"group": group_key(concepts), "reading": reading, "method": method}
                rows.append(case | {"sweat": sweat(moved[0].sides, repeats=2).mean(), "weat": abs(of_concepts(moved))})
    return pd.DataFrame(rows)


def trade_off(frame: pd.DataFrame) -> pd.DataFrame:
    """For each reading and method, the percent of WEAT removed and of SWEAT kept, over all groups."""
    means = frame.groupby(["reading", "method"], sort=False)[["weat", "sweat"]].mean()
    before = means.xs(ORIGINAL, level="method")
    shares = 100 * means.div(before, level="reading")
    return pd.DataFrame({"bias removed": 100 - shares["weat"], "information kept": shares["sweat"]}).reset_index()
