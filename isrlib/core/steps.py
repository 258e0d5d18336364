"""The kinds of step that every method is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import pi

import numpy as np

from isrlib.core.geometry import graded_shift, span
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError


@dataclass(frozen=True, eq=False)
class Rotation:
    """A graded rotation about `center` in the plane of `axes` (2 x d): `start` goes to `end`."""

    center: Floats
    axes: Floats
    start: float
    end: float = pi / 2

    def directions(self) -> Floats:
        return self.axes

    def inverse(self) -> "Rotation":
        return Rotation(self.center, self.axes, self.end, self.start)

    def within(self, basis: Floats, dtype: np.dtype) -> "Rotation":
        center, axes = (basis @ self.center).astype(dtype), (self.axes @ basis.T).astype(dtype)
        return Rotation(center, axes, self.start, self.end)

    def shift(self, columns: Floats) -> Floats:
        """How far each point moves. Points are columns here, so each coordinate is contiguous."""
        p, q = self.axes @ columns - (self.axes @ self.center)[:, None]
        return self.axes.T @ graded_shift(p, q, self.start, self.end)


@dataclass(frozen=True, eq=False)
class Affine:
    """The low-rank map x + ((x - center) @ read.T) @ write; `read` and `write` are r x d."""

    center: Floats
    read: Floats
    write: Floats

    def directions(self) -> Floats:
        return np.vstack([self.read, self.write])

    def inverse(self) -> "Affine | None":
        """By the Woodbury identity; None for a projection."""
        core = np.eye(len(self.read)) + self.write @ self.read.T
        if np.linalg.svd(core, compute_uv=False).min() < 1e-7:
            return None
        return Affine(self.center, self.read, -np.linalg.solve(core, self.write))

    def within(self, basis: Floats, dtype: np.dtype) -> "Affine":
        return Affine(*((part @ basis.T).astype(dtype) for part in (self.center, self.read, self.write)))

    def shift(self, columns: Floats) -> Floats:
        return self.write.T @ (self.read @ columns - (self.read @ self.center)[:, None])


@dataclass(frozen=True, eq=False)
class Gate:
    """x - (1 - keep) (x @ read.T) @ write, where keep runs from 0 to 1 as x is more plainly about the concept.

    With s = scores @ (x / |x| - center), keep is |s[0]| + s[1] - threshold + 1/2, cut off at 0 and 1.
    """

    center: Floats
    scores: Floats  # 2 x d
    read: Floats
    write: Floats
    threshold: float

    def inverse(self) -> None:
        return None

    def change(self, coordinates: Floats, rows: Floats) -> Floats:
        """How far the rows move along `write`, from their coordinates along `scores` and then `read`."""
        lengths = np.sqrt(np.vecdot(rows, rows))
        side, own = coordinates[:2] / np.where(lengths, lengths, 1) - (self.scores @ self.center)[:, None]
        return coordinates[2:] * (np.clip(np.abs(side) + own - self.threshold + 0.5, 0, 1) - 1).astype(rows.dtype)

    def shift(self, columns: Floats) -> Floats:
        return self.write.T @ self.change(np.vstack([self.scores, self.read]) @ columns, columns.T)


@dataclass(frozen=True, eq=False)
class RowFunction:
    """What someone's own method returned: any function from rows to rows."""

    function: Callable[[Floats], Floats]

    def inverse(self) -> None:
        return None

    def shift(self, columns: Floats) -> Floats:
        rows = np.asarray(self.function(columns.T.copy()))
        if rows.shape != columns.T.shape or not np.isfinite(rows).all():
            raise IsrError(
                f"Your method turned rows of shape {columns.T.shape} into shape {rows.shape}. It must give as many "
                "numbers as it gets, all finite; put zeros in place of dimensions that it drops."
            )
        return rows.T - columns


SpanStep = Rotation | Affine  # these read and move only a few directions
Step = SpanStep | Gate | RowFunction


def projection(directions: Floats) -> Affine:
    """Remove the span of these rows."""
    basis = span(np.atleast_2d(directions), tolerance=1e-7)
    return Affine(np.zeros(basis.shape[1]), basis, -basis)


def basis_of(steps: Sequence[SpanStep], dim: int) -> Floats:
    """Orthonormal rows spanning all that the steps read or move. Outside it nothing changes."""
    return span(np.vstack([step.directions() for step in steps])) if steps else np.eye(1, dim)


def move(steps: Sequence[Step], rows: Floats) -> Floats:
    """Apply steps one by one in full dimension: right for the few rows of a fit."""
    for step in steps:
        rows = rows + step.shift(rows.T).T
    return rows
