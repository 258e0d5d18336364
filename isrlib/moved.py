"""Imports by the paths of earlier releases, which `moved.toml` maps to their new homes."""

import pkgutil
import tomllib
from functools import cache
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec
from typing import Any


@cache
def table() -> dict[str, Any]:
    return tomllib.loads((pkgutil.get_data("isrlib", "moved.toml") or b"").decode())


class MovedModules(MetaPathFinder, InspectLoader):
    """An old module is made of imports from its new homes."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        old = name.removeprefix("isrlib.")
        return ModuleSpec(name, self, is_package=not table()[old]) if old != name and old in table() else None

    def get_source(self, name: str) -> str:
        entry, lines = table()[name.removeprefix("isrlib.")], []
        for old, home in ({"*": entry} if isinstance(entry, str) else entry).items():
            module, _, new = home.partition(":")
            lines.append(f"from isrlib.{module} import {f'{new} as ' if new else ''}{old}")
        return "\n".join([*lines, "if __name__ == '__main__': main()"])
