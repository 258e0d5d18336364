"""Checking a chapter's parameters. Plain papermill only warns of a wrong name, and passes lists as text."""

import ast
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import takewhile
from types import ModuleType
from typing import Any

from isrlib.errors import IsrError, one_of, require, unknown, whole_number

SIZES = ("test", "quick", "paper")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


def assigned(source: str) -> dict[str, Any]:
    """The names that a cell assigns, each with its value if that is a literal, and else with None."""
    values = {}
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                try:
                    values[name] = ast.literal_eval(value)
                except ValueError:
                    values[name] = None
    return values


def refuse_unknown(names: Iterable[str], known: Iterable[str], owner: str) -> None:
    for name in names:
        if name not in known:
            raise unknown(f"{owner} has no parameter {name!r}.", name, known, "parameters")


def found_in(namespace: dict[str, Any], defaults: dict[str, Any], chapter: str) -> dict[str, Any]:
    """A running notebook's parameters: the plain values that it named before it imported isrlib.

    papermill puts a misspelt name after `output_dir`, the last that a chapter declares. Any other is the reader's own.
    """

    def not_ours(name: str) -> bool:
        value = namespace[name]
        return not str(getattr(value, "__name__" if isinstance(value, ModuleType) else "__module__", "")).startswith(
            "isrlib"
        )

    plain = str | int | float | list | tuple | None
    names = [name for name in takewhile(not_ours, namespace) if isinstance(namespace[name], plain)]
    names = [name for name in names if name[0] != "_" and name != "In"]
    late = names[names.index("output_dir") :] if "output_dir" in names else []
    misspelt = [name for name in late if get_close_matches(name, defaults, cutoff=0.75)]
    refuse_unknown(misspelt, defaults, f"The chapter {chapter}")
    return {name: namespace[name] for name in (*defaults, *names) if name in namespace}


def checked(name: str, value: Any, default: Any) -> Any:
    """The value with the type of the parameter's default. With a default of None, text is read as a literal."""
    if isinstance(default, list | tuple):
        value = _listed(name, value)
        if default and type(default[0]) in _KINDS:
            value = [checked(name, item, default[0]) for item in value]
    elif isinstance(default, str):
        if isinstance(value, list | tuple | dict):
            raise IsrError(f"{name} is {value!r}; give one value, not several.")
        value = value if value is None else str(value)
    elif isinstance(value, str):
        value = _typed(value)
    if type(default) in _KINDS and value is not None and not isinstance(value, int | float):
        raise IsrError(f"{name} is {value!r}; give {_KINDS[type(default)]}.")
    if isinstance(default, float) and value is not None:
        value = float(value)
    if name in ("iterations", "seed", "splits", "repeats"):
        whole_number(name, value, int(name == "iterations"))
    if name == "size":
        one_of(name, value, SIZES)
    if name == "concepts" and value:
        nested = any(isinstance(group, list) for group in value)  # then a group of one is surely meant
        value = value if nested else [value]
        if not all(isinstance(group, list) and len(group) > 1 - nested for group in value):
            raise IsrError(
                f"concepts is {value!r}. Give groups of two or more, with quotes round a pair of files: "
                '[[gender, career-family], ["a.txt,b.txt", math-art]].'
            )
    return value


def _typed(text: str) -> Any:
    """A Python literal, such as -1e-3 or None, or true, false or null; else the text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False", "null": "None"}.get(text, text).strip())
    except (ValueError, SyntaxError):
        return text


def _listed(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        yaml = require("yaml", "book")
        try:
            return yaml.load(value, yaml.BaseLoader)  # builds only text and lists, so `no` stays a word
        except yaml.YAMLError as error:
            raise IsrError(f"{name} is {value!r}, which is not a list. Write it as [a, b].") from error
    if isinstance(value, list | tuple):
        return [list(item) if isinstance(item, tuple) else item for item in value]
    return [value if callable(value) else str(value)]
