"""ISR on three or more concepts (Tables 8 and 17 to 20)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Settings, group_key
from isrlib.book.experiments.weat import pair_scores
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.core.vectors import Floats
from isrlib.methods import applied
from isrlib.methods.axes import with_axes
from isrlib.methods.fitting import Options
from isrlib.methods.folds import halves
from isrlib.methods.rotations import iterate
from isrlib.metrics.weat import of_concepts, sweat

COORDINATE, DIRECTION = "best original coordinate", "original direction"  # the controls for ISR's axes


def ordered(group: ConceptSet) -> ConceptSet:
    """The paper's order: the pair with the smallest dot product, then the rest as given."""
    pairs = list(combinations(group, 2))
    first = pairs[int(np.argmin([abs(dot or 0) for dot in dot_products(group)]))]
    return [*first, *(concept for concept in group if concept not in first)]


def by_iteration(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """Every pair's WEAT and dot product, and every concept's SWEAT, after each iteration."""
    rows = []
    for group in groups:
        for reading in (RUN, WRITTEN):
            transform = settings.fit(ordered(group), "isr", reading)
            for iteration in range(settings.iterations + 1):
                moved = applied(transform.after(iteration), group)
                kept = [("SWEAT", c.name, sweat(c.sides, MEASURE[reading], seed=settings.seed).mean()) for c in moved]
                case = {"group": group_key(group), "reading": reading, "iteration": iteration}
                rows += [
                    case | {"score": score, "of": of, "value": value}
                    for score, of, value in [*pair_scores(moved, MEASURE[reading]), *kept]
                ]
    return pd.DataFrame(rows)


def held_out(groups: Sequence[ConceptSet], settings: Settings, splits: int) -> pd.DataFrame:
    """Every pair's signed WEAT on held-out words for each split, before and after ISR as written on the whole group."""
    rows = []
    for group in groups:
        for split, (train, test) in enumerate(halves(group, splits, settings.seed)):
            for method, moved in (("original", test), ("isr", applied(settings.fit(ordered(train), "isr"), test))):
                case = {"group": group_key(group), "method": method, "split": split}
                rows += [case | {"pair": group_key(pair), "weat": of_concepts(pair)} for pair in combinations(moved, 2)]
    return pd.DataFrame(rows)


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


def loop_placement(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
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


def on_axes(group: ConceptSet, settings: Settings) -> tuple[pd.DataFrame, float]:
    """Each listed word's coordinates on the concept axes, and the most that the axes changed any distance."""
    group = ordered(group)
    plain = settings.fit(group, "isr")
    rows = np.vstack([concept.rows for concept in group])
    before, after = plain.apply(rows), with_axes(plain, group).apply(rows)
    distances = [np.linalg.norm(matrix - matrix[::-1], axis=1) for matrix in (before, after)]
    frame = pd.DataFrame(after[:, : len(group)], columns=[concept.name for concept in group])
    frame.index = pd.MultiIndex.from_tuples([(c.name, word) for c in group for words in c.words for word in words])
    return frame, float(np.abs(distances[0] - distances[1]).max())


def auc(first: Floats, second: Floats) -> Floats:
    """For each column, the chance that a row of `first` is higher than a row of `second`. A tie counts half."""
    return (np.sign(first[:, None] - second[None]).mean(axis=(0, 1)) + 1) / 2


def readability(groups: Sequence[ConceptSet], settings: Settings, splits: int) -> pd.DataFrame:
    """How well each concept's axis tells each concept's two lists apart: the AUC of held-out words, over splits.

    Beside ISR's axes stand two controls from the original embedding, both chosen on the training words: the
    coordinate that best separates the concept's lists, and the direction between the lists' means.
    """
    rows = []
    for group in groups:
        for train, test in halves(group, splits, settings.seed):
            train = list(ordered(train))
            controls = {
                COORDINATE: np.array([_best_coordinate(*concept.sides) for concept in train]),
                DIRECTION: np.array([concept.direction() for concept in train]),
            }
            for reading in (RUN, WRITTEN):
                transform = with_axes(settings.fit(train, "isr", reading), train)
                for concept in test:
                    places = {name: [side @ axes.T for side in concept.sides] for name, axes in controls.items()}
                    places["isr"] = [transform.apply(side)[:, : len(group)] for side in concept.sides]
                    case = {"group": group_key(group), "reading": reading, "concept": concept.name}
                    rows += [
                        case | {"method": method, "axis": axis.name, "value": value}
                        for method, sides in places.items()
                        for axis, value in zip(train, auc(*sides), strict=True)
                    ]
    scores = pd.DataFrame(rows).groupby(["group", "reading", "method", "concept", "axis"], sort=False)["value"]
    return scores.agg(value="mean", deviation="std").reset_index()


def _best_coordinate(first: Floats, second: Floats) -> Floats:
    """The coordinate axis that best separates two lists, pointing to the first."""
    margins = auc(first, second) - 0.5
    return np.sign(margins) * (np.arange(len(margins)) == np.abs(margins).argmax())


def worst_axes(frame: pd.DataFrame) -> pd.DataFrame:
    """From one reading of `readability`: the lowest AUC on a concept's own axis, and the highest on another's."""
    own, keys = frame["concept"] == frame["axis"], ["group", "method"]
    either_way = frame.assign(value=0.5 + (frame["value"] - 0.5).abs())
    return pd.DataFrame(
        {
            "own axis": frame[own].groupby(keys, sort=False)["value"].min(),
            "another's axis": either_way[~own].groupby(keys, sort=False)["value"].max(),
        }
    )
