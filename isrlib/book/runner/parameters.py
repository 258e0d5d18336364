"""Checking a chapter's parameters. Plain papermill only warns of a wrong name, and passes lists as text."""

import ast
import difflib
from collections.abc import Iterable, Sequence
from typing import Any

from isrlib.errors import IsrError, one_of, require, whole_number

SIZES = ("test", "quick", "paper")


def assigned(source: str) -> dict[str, Any]:
    """The names that a cell assigns, each with its value if that is a literal, and else with ""."""
    values = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            try:
                values[statement.targets[0].id] = ast.literal_eval(statement.value)
            except ValueError:
                values[statement.targets[0].id] = ""
    return values


def refuse_unknown(names: Iterable[str], known: Iterable[str], owner: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {near[0]}? " if near else ""
            raise IsrError(f"{owner} has no parameter {name!r}. {hint}Its parameters are: {', '.join(known)}.")


def declared_in(chapter: str, cells: Sequence[str]) -> dict[str, Any] | None:
    """The defaults in a notebook's own cell of parameters, which papermill's injected cell may not add to.

    None if the cells run so far do not include it: nbval runs them without keeping a history.
    """
    injected = [cell for cell in cells if cell.startswith("# Parameters\n")]
    declared = [cell for cell in cells if "\noutput_dir = " in cell and cell not in injected]
    if not declared:
        return None
    for cell in injected[-1:]:
        refuse_unknown(assigned(cell), assigned(declared[-1]), f"The chapter {chapter}")
    return assigned(declared[-1])


def checked(name: str, value: Any, default: Any) -> Any:
    """The value in the shape of the parameter's default."""
    if isinstance(default, list):
        value = _listed(name, value)
    elif isinstance(default, int):
        value = int(value) if isinstance(value, str) and value.strip().isdecimal() else value
        whole_number(name, value, 1 if name == "iterations" else 0)
    elif isinstance(value, str | int | float) or hasattr(value, "__fspath__"):
        value = str(value)
    else:
        raise IsrError(f"{name} is {value!r}; give one value, not several.")
    if name == "size":
        one_of(name, value, SIZES)
    if name == "concepts" and value:
        value = value if any(isinstance(group, list) for group in value) else [value]
        if not all(isinstance(group, list) and len(group) > 1 for group in value):
            raise IsrError(
                f"concepts is {value!r}. Give groups of two or more, with quotes round a pair of files: "
                '[[gender, career-family], ["a.txt,b.txt", math-art]].'
            )
    return value


def _listed(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        yaml = require("yaml", "book")
        try:
            return yaml.load(value, yaml.BaseLoader)  # builds only text and lists, so `no` stays a word
        except yaml.YAMLError as error:
            raise IsrError(f"{name} is {value!r}, which is not a list. Write it as [a, b].") from error
    return (
        [list(item) if isinstance(item, tuple) else item for item in value]
        if isinstance(value, list | tuple)
        else [str(value)]
    )
