"""The saved transform: an `.npz` of float64 arrays and one JSON header.

Version 1. The header holds the transform's plain fields and a list of its steps. Step i has
the arrays `i.center` and either `i.axes` (a rotation, with `start` and `end` in the header)
or `i.read` and `i.write` (an affine step). A word rule adds the array `fixed_rows`.

Version 2 adds the step `gate`, with the arrays `i.center`, `i.scores`, `i.read` and `i.write`, and `threshold` in the
header. A transform with no gate is still written as version 1, so that every release can read it.
"""

import io
import json
import zipfile
from math import pi
from typing import IO, Any

import numpy as np

from isrlib.core.steps import Affine, Gate, Rotation, RowFunction, Step
from isrlib.core.word_rule import WordRule
from isrlib.errors import IsrError

FORMAT, VERSION = "isrlib-transform", 2
LARGEST = 2**30  # bytes once unpacked; real transforms take well under a hundredth of it
_PLAIN = ("method", "dim", "concepts", "options", "history", "round_ends", "axes", "dropped")


def packed(fields: dict[str, Any]) -> bytes:
    if any(isinstance(step, RowFunction) for step in fields["steps"]):
        raise IsrError(f"{fields['method']} is a function of your own, which a file cannot hold. Save what it fitted.")
    version = 2 if any(isinstance(step, Gate) for step in fields["steps"]) else 1
    header = {"format": FORMAT, "version": version, **{name: fields[name] for name in _PLAIN}}
    arrays: dict[str, Any] = {}

    def split(part: object, prefix: str) -> dict[str, Any]:
        arrays.update({prefix + k: v for k, v in vars(part).items() if isinstance(v, np.ndarray)})
        return {k: v for k, v in vars(part).items() if not isinstance(v, np.ndarray)}

    header["steps"] = [
        {"kind": type(step).__name__.lower(), **split(step, f"{i}.")} for i, step in enumerate(fields["steps"])
    ]
    header["rule"] = fields["rule"] and split(fields["rule"], "")
    stream = io.BytesIO()
    np.savez_compressed(stream, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return stream.getvalue()


def unpacked(stream: IO[bytes], file: object) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise ValueError("it is far too large")
        stream.seek(0)
        with np.load(stream, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError("it is in another format")
            if header["version"] > VERSION:
                raise IsrError(
                    f"{file} is in format version {header['version']}, and this isrlib reads up to "
                    f"{VERSION}. Upgrade isrlib."
                )
            return _fields(header, arrays)
    except IsrError:
        raise
    except Exception as error:  # zipfile and NumPy report damage by many kinds
        raise IsrError(
            f"{file} is damaged or is not a saved transform ({error}). "
            "Give a file written by `isr debias --save-transform` or `Transform.save`."
        ) from error


def _fields(header: dict[str, Any], arrays: Any) -> dict[str, Any]:
    def array(name: str, *rows: int) -> Any:
        value = np.asarray(arrays[name], np.float64)
        if value.shape != (*rows, header["dim"]) or not np.isfinite(value).all():
            raise ValueError(f"its array {name} is wrong")
        return value

    def step(i: int, entry: dict[str, Any]) -> Step:
        if entry["kind"] in ("affine", "gate"):
            rank = len(arrays[f"{i}.read"])
            parts = {
                "center": array(f"{i}.center"),
                "read": array(f"{i}.read", rank),
                "write": array(f"{i}.write", rank),
            }
            if entry["kind"] == "affine":
                return Affine(**parts)
            return Gate(**parts, scores=array(f"{i}.scores", 2), threshold=float(entry["threshold"]))
        if entry["kind"] != "rotation" or not (0 < entry["start"] < pi and 0 < entry["end"] < pi):
            raise ValueError(f"its step {i} is wrong")
        return Rotation(array(f"{i}.center"), array(f"{i}.axes", 2), entry["start"], entry["end"])

    fields = {name: _frozen(header[name]) for name in _PLAIN}
    fields["steps"] = tuple(step(i, entry) for i, entry in enumerate(header["steps"]))
    if rule := header["rule"]:
        rows = array("fixed_rows", len(rule["fixed_words"]))
        fields["rule"] = WordRule(**{k: _frozen(v) for k, v in rule.items()}, fixed_rows=rows)
    return fields


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
