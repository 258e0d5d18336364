"""SWEAT: what is left of the first concept after debiasing (Table 7)."""

from collections.abc import Sequence

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, Group, Settings, group_key
from isrlib.errors import IsrError
from isrlib.methods import applied
from isrlib.metrics.weat import effect_size, sweat


def scores(groups: Sequence[Group], settings: Settings, repeats: int = 10) -> pd.DataFrame:
    """SWEAT's mean and deviation over halvings that all methods share, and the WEAT that remains."""
    rows = []
    for group in groups:
        if min(map(len, group[0].sides)) < 2:
            raise IsrError(f"SWEAT halves each list, and one of {group[0].name} has a single word. Add words.")
        for (reading, method), transform in settings.fit_all(group).items():
            first, second = applied(transform, group[:2])
            kept = sweat(first.sides, MEASURE[reading], repeats, settings.seed)
            bias = abs(effect_size(first.sides, second.sides, MEASURE[reading]))
            rows.append((group_key(group), reading, method, kept.mean(), kept.std(), bias))
    return pd.DataFrame(rows, columns=["group", "reading", "method", "sweat", "deviation", "weat"])


def trade_off(frame: pd.DataFrame) -> pd.DataFrame:
    """For each reading and method, the percent of WEAT removed and of SWEAT kept, over all groups."""
    means = frame.groupby(["reading", "method"], sort=False)[["weat", "sweat"]].mean()
    shares = 100 * means.div(means.xs("original", level="method"), level="reading")
    return pd.DataFrame({"bias removed": 100 - shares["weat"], "information kept": shares["sweat"]}).reset_index()
