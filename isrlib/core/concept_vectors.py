"""A concept's listed words as rows, and the direction that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from isrlib.core.geometry import NEGLIGIBLE, first_component, unit
from isrlib.core.steps import Step, move
from isrlib.core.transform import DotProducts
from isrlib.core.vectors import Floats


@dataclass(frozen=True, eq=False)
class ConceptVectors:
    """One concept as float64 rows: two sides, or one. `pairs` index the two sides."""

    name: str
    sides: tuple[Floats, ...]
    words: tuple[tuple[str, ...], ...] = ()
    pairs: tuple[tuple[int, int], ...] = ()

    @property
    def rows(self) -> Floats:
        return np.vstack(self.sides)

    @property
    def labels(self) -> Floats:
        """1 for each row of the first side, -1 for each of the second."""
        return np.repeat([1.0, -1.0], [len(side) for side in self.sides])

    def map(self, change: Callable[[Floats], Floats]) -> "ConceptVectors":
        return replace(self, sides=tuple(change(side) for side in self.sides))

    def moved(self, steps: Sequence[Step]) -> "ConceptVectors":
        return self.map(lambda side: move(steps, side))

    def keep(self, chosen: Sequence[Sequence[int]]) -> "ConceptVectors":
        """Only these rows of each side. A pair stays only if both its words do."""
        new = [{old: i for i, old in enumerate(rows)} for rows in chosen]
        return ConceptVectors(
            self.name,
            tuple(side[list(rows)] for side, rows in zip(self.sides, chosen, strict=True)),
            tuple(tuple(words[i] for i in rows) for words, rows in zip(self.words, chosen, strict=False)),
            tuple((new[0][a], new[1][b]) for a, b in self.pairs if a in new[0] and b in new[1]),
        )

    def paired_rows(self) -> tuple[Floats, Floats]:
        return self.sides[0][[a for a, _ in self.pairs]], self.sides[1][[b for _, b in self.pairs]]

    def direction(self, kind: str = "means") -> Floats:
        """The concept's direction, towards its first side. One list gives its principal line."""
        if len(self.sides) == 1:
            return first_component(self.sides[0])
        between = self.sides[0].mean(axis=0) - self.sides[1].mean(axis=0)
        if kind == "means":
            return between
        found = first_component(self.rows) if kind == "pca" else separator(self.rows, self.labels)[0]
        return unit(found) * np.linalg.norm(between) * (1 if found @ between >= 0 else -1)

    def unit_direction(self, kind: str = "means") -> Floats | None:
        """None where the direction is lost in rounding error."""
        direction = self.direction(kind)
        scale = max(np.linalg.norm(side, axis=1).max() for side in self.sides)
        return unit(direction) if np.linalg.norm(direction) > NEGLIGIBLE * scale else None


def dot_products(concepts: Sequence[ConceptVectors], kind: str = "means") -> DotProducts:
    directions = [concept.unit_direction(kind) for concept in concepts]
    return tuple(None if a is None or b is None else float(a @ b) for a, b in combinations(directions, 2))


def separator(rows: Floats, labels: Floats, *, intercept: bool = True) -> Floats:
    """The weight rows of a linear SVM: one row for two classes, else one for each."""
    from sklearn import config_context
    from sklearn.svm import LinearSVC

    with config_context(assume_finite=True, skip_parameter_validation=True):
        return LinearSVC(fit_intercept=intercept, dual=False, random_state=0).fit(rows, labels).coef_
