"""A transform's steps as one function in another library of arrays, such as torch."""

from collections.abc import Callable, Sequence
from types import ModuleType

import numpy as np

from isrlib.core.step import Array, SpanStep, Step
from isrlib.core.steps import basis_of
from isrlib.core.vectors import Floats


class Formula:
    """The steps, with their arrays put into the library `xp` by `convert`. Call it on that library's rows."""

    def __init__(self, steps: Sequence[Step], dim: int, xp: ModuleType, convert: Callable[[Floats], Array]) -> None:
        self._xp = xp
        self._basis = None
        in_span = [step for step in steps if isinstance(step, SpanStep)]
        if len(in_span) == len(steps):
            basis = basis_of(in_span, dim)
            steps = [step.in_basis(basis, np.dtype(float)) for step in in_span]
            self._basis = convert(basis)
        self._steps = [step.converted(convert) for step in steps]

    def __call__(self, rows: Array) -> Array:
        if self._basis is None:
            return self._stepped(rows)
        coordinates = rows @ self._basis.T
        return rows + (self._stepped(coordinates) - coordinates) @ self._basis

    def _stepped(self, rows: Array) -> Array:
        for step in self._steps:
            rows = rows + step.offset(rows, self._xp)
        return rows
