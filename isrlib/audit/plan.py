"""What the user asked an audit to try, and within which limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

from isrlib.errors import IsrError, whole_number
from isrlib.fitter import Fitter, Method, fitter_for, method_name
from isrlib.methods import METHODS

NONE, ALL = "none", "all"
Methods = Method | Sequence[Method]


@dataclass(frozen=True)
class Limits:
    """How much bias may stay, and how much a fix may cost."""

    max_bias: float
    max_cost: float

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if isinstance(limit, bool) or not isinstance(limit, Real) or not isfinite(limit) or float(limit) < 0:
                raise IsrError(f"{name} is {limit!r}; give a number of 0 or more, such as 0.05.")

    def unless(self, max_bias: float | None, max_cost: float | None) -> "Limits":
        """These limits, but for those that the user gave."""
        return Limits(
            max_bias=self.max_bias if max_bias is None else max_bias,
            max_cost=self.max_cost if max_cost is None else max_cost,
        )


class Plan:
    """The methods that were asked for, with their options checked before any data is read."""

    def __init__(self, methods: Methods | Fitter, limits: Limits, seed: int, **options: Any) -> None:
        whole_number("seed", seed, 0)
        self.limits, self.seed = limits, seed
        listed: list[Any] = list(methods) if isinstance(methods, list | tuple) else [methods]
        if not listed:
            raise IsrError("The list of methods is empty. To measure and try nothing, give none.")
        self.several = isinstance(methods, list | tuple) or methods == ALL
        self.tried_all = ALL in listed
        self.settings = {"method": ", ".join(map(method_name, listed)), **options, **vars(limits)}
        asked = [each for method in listed for each in _spelt_out(method)]
        distinct = [method for at, method in enumerate(asked) if method not in asked[:at]]
        self.fitters = [fitter_for(method, seed=seed, **options) for method in distinct]
        unread = [name for name, value in options.items() if value is not None and value is not False]
        if unread and not self.fitters:
            raise IsrError(f"The method none fits nothing, so nothing reads {unread[0]}. Leave that out.")


def _spelt_out(method: Any) -> list[Method]:
    if method == ALL:
        return [name for name, entry in METHODS.items() if not entry.slow]
    return [] if method == NONE else [method]
