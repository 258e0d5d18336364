"""What a kind of step must say about itself. `steps.py` has the kinds that most methods are made of."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from types import ModuleType
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from isrlib.core.vectors import Floats

Array: TypeAlias = Any  # NumPy's, torch's, or that of another library with the standard array functions
KINDS: dict[str, type["Step"]] = {}  # by the name that a saved file gives each


@dataclass(frozen=True)
class ThinPlan:
    """How to apply steps without a pass over every dimension for each: read a few coordinates, and add a change."""

    read: Floats
    change: Callable[[Floats, Floats], Floats]  # of those coordinates (a column for each row), and the rows
    write: Floats


@dataclass(frozen=True, eq=False)
class Step:
    """A function of one row. A kind of step is a frozen dataclass under this one, with arrays and numbers for fields.

    It must define `offset`. That one formula applies it in NumPy and in torch, and its fields are what is saved.
    """

    format_version: ClassVar[int] = 3  # the first version of the saved file that can hold it
    is_affine: ClassVar[bool] = False  # then it can be exported as an ordinary linear layer
    is_portable: ClassVar[bool] = True  # whether its fields are all that there is to it

    def __init_subclass__(cls) -> None:
        KINDS[cls.kind()] = cls

    @classmethod
    def kind(cls) -> str:
        return cls.__name__.lower()

    def offset(self, rows: Array, xp: ModuleType) -> Array:
        """How far each row moves. `xp` is the library that the rows, and this step's own arrays, belong to."""
        raise NotImplementedError

    def shift(self, columns: Floats) -> Floats:
        """`offset` in NumPy, for points that are columns. A kind may have a quicker way."""
        return self.offset(columns.T, np).T

    def inverse(self) -> "Step | None":
        """The step that undoes this one, if any does."""
        return None

    def thin_plan(self, dtype: np.dtype) -> ThinPlan | None:
        """A quicker way to apply this step alone to many rows, if there is one."""
        return None

    def is_sound(self, dim: int) -> bool:
        """Whether fields that were read from a file make sense for vectors of this length."""
        return all(array.shape[-1:] == (dim,) for array in self.arrays().values())

    def arrays(self) -> dict[str, Floats]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def converted(self, convert: Callable[[Floats], Array]) -> Self:
        """The same step with its arrays in another library, ready for `offset`."""
        return replace(self, **{name: convert(array) for name, array in self.arrays().items()})


@dataclass(frozen=True, eq=False)
class SpanStep(Step):
    """A step that reads and moves only a few directions, so that any number of such steps take one pass."""

    def directions(self) -> Floats:
        raise NotImplementedError

    def in_basis(self, basis: Floats, dtype: np.dtype) -> Self:
        """The same step on coordinates along orthonormal rows that span its directions."""
        return self.converted(lambda array: (array @ basis.T).astype(dtype))
