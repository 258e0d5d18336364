"""Fit on half of the words and test on the rest (Tables 4, 21 to 23 and 27)."""

from collections.abc import Sequence
from math import pi, sqrt

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Group, Settings, group_key
from isrlib.errors import progress
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics.weat import effect_size


def scores(
    groups: Sequence[Group], settings: Settings, count: int, readings: Sequence[str] = (RUN, WRITTEN)
) -> pd.DataFrame:
    """Signed WEAT of the test words for each split, which every method shares."""
    rows = []
    for group in progress(groups, desc="Splits"):
        for number, (train, test) in enumerate(halves(group, count, settings.seed)):
            level = chance(*map(len, test[0].sides))
            for (reading, method), transform in settings.fit_all(train, readings).items():
                first, second = applied(transform, test[:2])
                score = effect_size(first.sides, second.sides, MEASURE[reading])
                rows.append((group_key(group), reading, method, number, score, level))
    return pd.DataFrame(rows, columns=["group", "reading", "method", "split", "weat", "chance"])


def chance(first: int, second: int) -> float:
    """The mean absolute effect size if target words were dealt to their lists at random (normal approximation)."""
    total = first + second
    return sqrt(2 / pi * total / (total - 1) * (1 / first + 1 / second))


def summary(frame: pd.DataFrame, by: Sequence[str] = ("group", "reading", "method")) -> pd.DataFrame:
    """Over splits: the paper's summary, the mean of absolute values, and the sample deviation."""
    grouped = frame.assign(size=frame["weat"].abs()).groupby(list(by), sort=False)
    return pd.DataFrame(
        {
            "absolute mean": grouped["weat"].mean().abs(),
            "mean absolute": grouped["size"].mean(),
            "deviation": grouped["weat"].std(),
        }
    ).reset_index()


def dot_products(groups: Sequence[Group], settings: Settings, count: int) -> pd.DataFrame:
    """The training lists' absolute dot product after each iteration, averaged over splits."""
    rows = [
        (group_key(group), reading, method, iteration, dots[0] and abs(dots[0]))
        for group in groups
        for train, _ in halves(group, count, settings.seed)
        for reading in (RUN, WRITTEN)
        for method in ("ioscar", "isr")
        for iteration, dots in enumerate(settings.fit(train, method, reading).history[: settings.iterations + 1])
    ]
    keys = ["group", "reading", "method", "iteration"]
    return pd.DataFrame(rows, columns=[*keys, "value"]).groupby(keys, sort=False).mean().reset_index()
