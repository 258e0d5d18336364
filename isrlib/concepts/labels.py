"""Concepts from rows and their labels, where there are no word lists."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from numbers import Number

import numpy as np
from numpy.typing import ArrayLike

from isrlib.concepts.concept import MOST_GROUPS
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, unknown, warn

CONFOUNDED = 0.3  # Cramer's V
MOST_NUMBERED_GROUPS = 10
NONE = -1  # the code of a row with no label


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of labels, as each row's place among the column's values. The greatest value comes first."""

    name: str
    codes: np.ndarray
    values: list[Hashable]

    @classmethod
    def of(cls, column: ArrayLike, default_name: str) -> "Labels":
        """NaN, None and blank text are no label. A pandas Series brings its own name."""
        import pandas as pd

        cells = np.asarray(column, object).ravel()
        codes, values = pd.factorize(cells, sort=True)
        kept = [at for at, value in enumerate(values) if not isinstance(value, str) or value.strip()][::-1]
        own_name = getattr(column, "name", None)
        name = default_name if own_name is None else str(own_name)
        return cls(name=name, codes=codes, values=list(values)).keeping(kept)

    def keeping(self, kept: list[int]) -> "Labels":
        """Only the values at these places, in this order."""
        new_code = np.full(len(self.values) + 1, NONE)  # the last entry is NONE's own
        new_code[kept] = np.arange(len(kept))
        return replace(self, codes=new_code[self.codes], values=[self.values[at] for at in kept])

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def names(self) -> list[str]:
        return [str(value) for value in self.values]

    @property
    def known(self) -> np.ndarray:
        return self.codes != NONE

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.known], minlength=len(self.values))

    def take(self, rows: np.ndarray) -> "Labels":
        """These rows, and the values that they have."""
        part = replace(self, codes=self.codes[rows])
        return part.keeping(np.flatnonzero(part.counts()).tolist())

    def cells(self) -> np.ndarray:
        """Each row's label as it was given, or None."""
        if self.known.all() and len(set(map(type, self.values))) == 1:
            return np.array(self.values)[self.codes]
        return np.array([*self.values, None], object)[self.codes]


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Rows with a column of labels for each concept. With `levels`, a concept is measured inside each of those."""

    rows: Floats
    concepts: tuple[Labels, ...]
    levels: Labels | None = None
    companion: str = ""  # if the rows are of texts that can be swapped, or have their names taken out

    def take(self, chosen: np.ndarray) -> "LabelledRows":
        return LabelledRows(
            rows=self.rows[chosen],
            concepts=tuple(labels.take(chosen) for labels in self.concepts),
            levels=None if self.levels is None else self.levels.take(chosen),
            companion=self.companion,
        )

    def concept_vectors(self) -> list[ConceptVectors]:
        concepts = [self._concept(labels) for labels in self.concepts]
        if self.levels is not None:
            _check_levels(concepts[0])
        return concepts

    def _concept(self, labels: Labels) -> ConceptVectors:
        """A side for each value of the labels. A row with no label is on no side."""
        if not 2 <= len(labels.values) <= MOST_GROUPS:
            raise IsrError(
                f"The labels in {labels.name} take {len(labels.values):,} values ({listing(labels.values)}). Use from "
                f"2 to {MOST_GROUPS}, and NaN or an empty cell for a row in no group."
            )
        masks = [labels.codes == at for at in range(len(labels.values))]
        sides = tuple(np.asarray(self.rows[mask], float) for mask in masks)
        if self.levels is None:
            return ConceptVectors(name=labels.name, sides=sides)
        if len(self.levels) != len(labels) or not self.levels.known[labels.known].all():
            raise IsrError(
                f"within needs one label for each row that {labels.name} puts in a group. Fill in those that are empty."
            )
        return ConceptVectors(name=labels.name, sides=sides, levels=tuple(self.levels.codes[mask] for mask in masks))


def columns_of(table: ArrayLike, default_name: str) -> list[Labels]:
    """The labels of one column, or of each column of a DataFrame or a matrix."""
    if np.ndim(table) < 2:
        return [Labels.of(table, default_name)]
    columns = np.asarray(table, object).T
    names = getattr(table, "columns", [f"column {at}" for at in range(len(columns))])
    return [Labels.of(column, str(name)) for column, name in zip(columns, names, strict=True)]


def crossed(columns: Sequence[Labels]) -> Labels:
    """A group for each combination that occurs, such as of sex and age. A row that lacks any label is in none."""
    if len(columns) == 1:
        return columns[0]
    known = np.all([column.known for column in columns], axis=0)
    combinations, place = np.unique(np.array([column.codes[known] for column in columns]), axis=1, return_inverse=True)
    codes = np.full(len(known), NONE)
    codes[known] = place
    values: list[Hashable] = [
        " & ".join(str(column.values[code]) for column, code in zip(columns, combination, strict=True))
        for combination in combinations.T
    ]
    return Labels(name=" by ".join(column.name for column in columns), codes=codes, values=values)


def only_these(columns: Sequence[Labels], only: Sequence[Hashable] | str) -> list[Labels]:
    """Keep these values, which text lists with commas. A column that has none of them stays as it is."""
    wanted = [value.strip() for value in only.split(",")] if isinstance(only, str) else list(map(str, only))
    known = [name for column in columns for name in column.names]
    for value in wanted:
        if value not in known:
            owner = " or ".join(column.name for column in columns)
            raise unknown(f"{owner} never has the value {value!r}.", value, known, "values")
    places = [[at for at, name in enumerate(column.names) if name in wanted] for column in columns]
    return [column.keeping(kept) if kept else column for column, kept in zip(columns, places, strict=True)]


def refuse_measurements(labels: Labels) -> None:
    """Ages are not groups: each value would cost a dimension, and be judged on a handful of rows."""
    if len(labels.values) > MOST_NUMBERED_GROUPS and all(isinstance(value, Number) for value in labels.values):
        raise IsrError(
            f"{labels.name} takes {len(labels.values):,} numbers ({listing(labels.values[::-1], 4)}), as an age would. "
            "Put them in a few bands, as pandas.cut does. If each really is a group, give them as text, or list them "
            "with --only."
        )


def balanced_sample(groups: Labels, levels: Labels | None, most: int, seed: int) -> np.ndarray:
    """A mask with as many rows from each cell of group and level; or, if the levels are many, with whole levels."""
    import pandas as pd

    if len(groups) <= most:
        return np.ones(len(groups), bool)
    keys = pd.DataFrame({"group": groups.codes, "level": 0 if levels is None else pd.factorize(levels.codes)[0]})
    cells = keys.sample(frac=1, random_state=seed).groupby(["group", "level"])
    place_in_cell = cells.cumcount().sort_index().to_numpy()
    place_of_level = np.random.default_rng(seed).permutation(keys["level"].max() + 1)[keys["level"]]
    return (place_in_cell < max(1, most // cells.ngroups)) & (place_of_level < most // keys["group"].nunique())


def _check_levels(concept: ConceptVectors) -> None:
    if not len(concept.shared_levels):
        raise IsrError(f"No level of within holds every group of {concept.name}. Give a label that cuts across them.")
    lacking = len(np.unique(np.concatenate(concept.levels))) - len(concept.shared_levels)
    if lacking:
        warn(f"{lacking:,} levels of within lack a group of {concept.name}, so their rows take no part in the fit.")


def crosstab(first: Labels, second: Labels) -> np.ndarray:
    """How many rows have each value of the first (down) and each of the second (across)."""
    known = first.known & second.known
    shape = (len(first.values), len(second.values))
    cells = np.ravel_multi_index((first.codes[known], second.codes[known]), shape)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def association(first: Labels, second: Labels) -> float:
    """Cramer's V of two labels, less what chance gives: 0 if they are unrelated, 1 if one decides the other."""
    sizes = (len(first.values), len(second.values))
    labelled = np.sum(first.known & second.known)
    if min(sizes) < 2 or max(sizes) > max(2, labelled / 2):  # not classes
        return 0.0
    counts = crosstab(first, second)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 0.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_squared = np.sum((counts - expected) ** 2 / expected)
    by_chance = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(np.sqrt(max(chi_squared - by_chance, 0) / counts.sum() / (min(counts.shape) - 1)))


def warn_if_confounded(groups: Labels, task: Labels, fix: str) -> None:
    strength = association(groups, task)
    if strength > CONFOUNDED:
        warn(
            f"{groups.name} and {task.name} are confounded (Cramer's V is {strength:.2f}), so a direction that "
            f"separates the groups separates {task.name} too, and changing it will harm the task. {fix}"
        )
