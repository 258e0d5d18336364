"""ISR on three or more concepts (Tables 8 and 17 to 20)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import MEASURE, ORIGINAL, RUN, WRITTEN, Settings, group_key, words_of
from isrlib.book.experiments.weat import Score, pair_scores
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.core.folds import halves
from isrlib.core.vectors import Floats
from isrlib.methods import applied
from isrlib.methods.axes import with_axes
from isrlib.methods.fitting import Options
from isrlib.methods.rotations import iterate
from isrlib.metrics.weat import of_concepts, sweat

# The controls for ISR's axes.
COORDINATE = "best original coordinate"
DIRECTION = "original direction"
PSEUDO_INVERSE = "pseudo-inverse"


def ordered(group: ConceptSet) -> ConceptSet:
    """The paper's order: the pair with the smallest dot product, then the rest as given."""
    pairs = list(combinations(group, 2))
    sizes = [abs(dot or 0) for dot in dot_products(group)]
    first = pairs[int(np.argmin(sizes))]
    rest = [concept for concept in group if concept not in first]
    return [*first, *rest]


def by_iteration(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """Every pair's WEAT and dot product, and every concept's SWEAT, after each iteration."""
    rows = []
    for concepts in groups:
        for reading in (RUN, WRITTEN):
            transform = settings.fit(ordered(concepts), "isr", reading)
            for iteration in range(settings.iterations + 1):
                moved = applied(transform.after(iteration), concepts)
                scores = pair_scores(moved, MEASURE[reading])
                for concept in moved:
                    kept = sweat(concept.sides, MEASURE[reading], seed=settings.seed)
                    scores.append(Score(name="SWEAT", of=concept.name, value=kept.mean()))
                case = {"group": group_key(concepts), "reading": reading, "iteration": iteration}
                for score in scores:
                    rows.append(case | {"score": score.name, "of": score.of, "value": score.value})
    return pd.DataFrame(rows)


def held_out(groups: Sequence[ConceptSet], settings: Settings, splits: int) -> pd.DataFrame:
    """Every pair's signed WEAT on held-out words for each split, before and after ISR as written on the whole group."""
    rows = []
    for concepts in groups:
        for split, (train, test) in enumerate(halves(concepts, splits, settings.seed)):
            transform = settings.fit(ordered(train), "isr")
            versions = {ORIGINAL: test, "isr": applied(transform, test)}
            for method, moved in versions.items():
                case = {"group": group_key(concepts), "method": method, "split": split}
                for pair in combinations(moved, 2):
                    rows.append(case | {"pair": group_key(pair), "weat": of_concepts(pair)})
    return pd.DataFrame(rows)


def outcome(frame: pd.DataFrame) -> pd.DataFrame:
    """As written, each group's worst score of each kind before and after."""
    at_an_end = frame["iteration"].isin([0, frame["iteration"].max()])
    ends = frame[(frame["reading"] == WRITTEN) & at_an_end]
    columns: dict[str, pd.Series] = {}
    for score, worst, word in (
        ("dot product", "max", "largest"),
        ("WEAT", "max", "largest"),
        ("SWEAT", "min", "least"),
    ):
        values = ends[ends["score"] == score].pivot_table("value", "group", "iteration", aggfunc=worst, sort=False)
        columns[f"{word} {score}, before"] = values.iloc[:, 0]
        columns[f"{word} {score}, after"] = values.iloc[:, 1]
    return pd.DataFrame(columns)


def loop_placement(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """The largest dot product left, with one loop over all rotations and with a loop for each in turn."""
    options = Options(iterations=settings.iterations)
    rows = {}
    for concepts in groups:
        current = ordered(concepts)
        final_dots = settings.fit(current, "isr").history[-1]
        together = max(abs(dot or 0) for dot in final_dots)
        for moving in range(1, len(concepts)):
            rounds = iterate(current, options, only=moving).rounds
            steps = [step for one_round in rounds for step in one_round]
            current = [concept.moved(steps) for concept in current]
        in_turn = max(abs(dot or 0) for dot in dot_products(current))
        rows[group_key(concepts)] = [together, in_turn]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["one loop over all", "a loop for each"])


def on_axes(group: ConceptSet, settings: Settings) -> tuple[pd.DataFrame, float]:
    """Each listed word's coordinates on the concept axes, and the most that the axes changed any distance."""
    concepts = ordered(group)
    plain = settings.fit(concepts, "isr")
    rows = np.vstack([concept.rows for concept in concepts])
    before = plain.apply(rows)
    after = with_axes(plain, concepts).apply(rows)

    distances_before = np.linalg.norm(before - before[::-1], axis=1)
    distances_after = np.linalg.norm(after - after[::-1], axis=1)
    largest_change = float(np.abs(distances_before - distances_after).max())

    frame = pd.DataFrame(after[:, : len(concepts)], columns=[concept.name for concept in concepts])
    row_names = [(concept.name, word) for concept in concepts for word in words_of([concept])]
    frame.index = pd.MultiIndex.from_tuples(row_names)
    return frame, largest_change


def auc(first: Floats, second: Floats) -> Floats:
    """For each column, the chance that a row of `first` is higher than a row of `second`. A tie counts half."""
    signs = np.sign(first[:, None] - second[None])  # by row of first, row of second, and column
    return (signs.mean(axis=(0, 1)) + 1) / 2


def readability(groups: Sequence[ConceptSet], settings: Settings, splits: int) -> pd.DataFrame:
    """How well each concept's axis tells each concept's two lists apart: the AUC of held-out words, over splits.

    Beside ISR's axes stand three controls from the original embedding, all chosen on the training words: the
    coordinate that best separates the concept's lists, the direction between the lists' means, and the pseudo-inverse
    of those directions.
    """
    rows = []
    for concepts in groups:
        for train, test in halves(concepts, splits, settings.seed):
            train = list(ordered(train))
            directions = np.array([concept.direction() for concept in train])
            controls = {
                COORDINATE: np.array([_best_coordinate(*concept.sides) for concept in train]),
                DIRECTION: directions,
                PSEUDO_INVERSE: np.linalg.pinv(directions).T,
            }
            for reading in (RUN, WRITTEN):
                transform = with_axes(settings.fit(train, "isr", reading), train)
                for concept in test:
                    places = {}
                    for name, axes in controls.items():
                        places[name] = [side @ axes.T for side in concept.sides]
                    places["isr"] = [transform.apply(side)[:, : len(concepts)] for side in concept.sides]
                    case = {"group": group_key(concepts), "reading": reading, "concept": concept.name}
                    for method, (first, second) in places.items():
                        for axis, value in zip(train, auc(first, second), strict=True):
                            rows.append(case | {"method": method, "axis": axis.name, "value": value})
    scores = pd.DataFrame(rows).groupby(["group", "reading", "method", "concept", "axis"], sort=False)["value"]
    return scores.agg(value="mean", deviation="std").reset_index()


def _best_coordinate(first: Floats, second: Floats) -> Floats:
    """The coordinate axis that best separates two lists, pointing to the first."""
    margins = auc(first, second) - 0.5
    best = np.abs(margins).argmax()
    axis = np.zeros_like(margins)
    axis[best] = np.sign(margins[best])
    return axis


def worst_axes(frame: pd.DataFrame) -> pd.DataFrame:
    """From one reading of `readability`: the lowest AUC on a concept's own axis, and the highest on another's."""
    own = frame["concept"] == frame["axis"]
    keys = ["group", "method"]
    either_way = frame.assign(value=0.5 + (frame["value"] - 0.5).abs())
    return pd.DataFrame(
        {
            "own axis": frame[own].groupby(keys, sort=False)["value"].min(),
            "another's axis": either_way[~own].groupby(keys, sort=False)["value"].max(),
        }
    )
