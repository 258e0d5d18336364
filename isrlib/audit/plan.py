"""What the user asked an audit to try, and within which limits."""

from collections.abc import Sequence
from typing import Any

from isrlib.audit.advice import Limits
from isrlib.errors import IsrError, whole_number
from isrlib.fitter import Fitter, Method, fitter_for, method_name
from isrlib.methods import METHODS

NONE, ALL = "none", "all"
Methods = Method | Sequence[Method]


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
