"""A transform as one function in another library of arrays, such as torch."""

from collections.abc import Callable, Sequence
from types import ModuleType

import numpy as np

from isrlib.core.step import Array, SpanStep, Step
from isrlib.core.steps import basis_of, lengths
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats


class Formula:
    """A transform with its arrays put into the library `xp` by `convert`. Call it on that library's rows."""

    def __init__(self, transform: Transform, xp: ModuleType, convert: Callable[[Floats], Array]) -> None:
        self._transform, self._xp = transform, xp
        self._basis = None
        steps: Sequence[Step] = transform.steps
        in_span = [step for step in steps if isinstance(step, SpanStep)]
        if len(in_span) == len(steps):
            basis = basis_of(in_span, transform.dim)
            steps = [step.in_basis(basis, np.dtype(float)) for step in in_span]
            self._basis = convert(basis)
        self._steps = [step.converted(convert) for step in steps]

    def __call__(self, rows: Array) -> Array:
        if self._basis is None:
            moved = self._stepped(rows)
        else:
            coordinates = rows @ self._basis.T
            moved = rows + (self._stepped(coordinates) - coordinates) @ self._basis
        if self._transform.keeps_length:
            moved = moved * (lengths(rows, self._xp) / lengths(moved, self._xp))
        for axis in sorted(self._transform.dropped, reverse=True):
            moved = self._xp.concat([moved[..., :axis], moved[..., axis + 1 :]], axis=-1)
        return moved

    def _stepped(self, rows: Array) -> Array:
        for step in self._steps:
            rows = rows + step.offset(rows, self._xp)
        return rows
