"""ISR on three or more concepts (Tables 8 and 17 to 20)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Group, Settings, group_key
from isrlib.book.experiments.weat import pair_scores
from isrlib.core.concept_vectors import dot_products
from isrlib.methods import applied
from isrlib.methods.axes import with_axes
from isrlib.methods.fitting import Options
from isrlib.methods.rotations import iterate
from isrlib.metrics.weat import sweat


def ordered(group: Group) -> Group:
    """The paper's order: the pair with the smallest dot product, then the rest as given."""
    pairs = list(combinations(group, 2))
    first = pairs[int(np.argmin([abs(dot or 0) for dot in dot_products(group)]))]
    return [*first, *(concept for concept in group if concept not in first)]


def by_iteration(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """Every pair's WEAT and dot product, and every concept's SWEAT, after each iteration."""
    rows = []
    for group in groups:
        for reading in (RUN, WRITTEN):
            transform = settings.fit(ordered(group), "isr", reading)
            for iteration in range(settings.iterations + 1):
                moved = applied(transform.after(iteration), group)
                kept = [("SWEAT", c.name, sweat(c.sides, MEASURE[reading], seed=settings.seed).mean()) for c in moved]
                rows += [
                    (group_key(group), reading, iteration, *score)
                    for score in [*pair_scores(moved, MEASURE[reading]), *kept]
                ]
    return pd.DataFrame(rows, columns=["group", "reading", "iteration", "score", "of", "value"])


def outcome(frame: pd.DataFrame) -> pd.DataFrame:
    """As written, each group's worst score of each kind before and after."""
    ends = frame[(frame["reading"] == WRITTEN) & frame["iteration"].isin([0, frame["iteration"].max()])]
    columns: dict[str, pd.Series] = {}
    for score, worst, word in (
        ("dot product", "max", "largest"),
        ("WEAT", "max", "largest"),
        ("SWEAT", "min", "least"),
    ):
        values = ends[ends["score"] == score].pivot_table("value", "group", "iteration", aggfunc=worst, sort=False)
        columns |= {f"{word} {score}, {when}": values.iloc[:, at] for at, when in enumerate(("before", "after"))}
    return pd.DataFrame(columns)


def loop_placement(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """The largest dot product left, with one loop over all rotations and with a loop for each in turn."""
    options, rows = Options(iterations=settings.iterations), {}
    for group in groups:
        current = ordered(group)
        together = settings.fit(current, "isr").history[-1]
        for moving in range(1, len(group)):
            steps = [step for steps in iterate(current, options, only=moving).rounds for step in steps]
            current = [concept.moved(steps) for concept in current]
        rows[group_key(group)] = [max(abs(dot or 0) for dot in dots) for dots in (together, dot_products(current))]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["one loop over all", "a loop for each"])


def on_axes(group: Group, settings: Settings) -> tuple[pd.DataFrame, float]:
    """Each listed word's coordinates on the concept axes, and the most that the axes changed any distance."""
    group = ordered(group)
    plain = settings.fit(group, "isr")
    rows = np.vstack([concept.rows for concept in group])
    before, after = plain.apply(rows), with_axes(plain, group).apply(rows)
    distances = [np.linalg.norm(matrix - matrix[::-1], axis=1) for matrix in (before, after)]
    frame = pd.DataFrame(after[:, : len(group)], columns=[concept.name for concept in group])
    frame.index = pd.MultiIndex.from_tuples([(c.name, word) for c in group for words in c.words for word in words])
    return frame, float(np.abs(distances[0] - distances[1]).max())
