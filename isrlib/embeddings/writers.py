"""Writing an embedding a block at a time, so that float32 values and words come back exactly."""

import bz2
import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.binary import binary_rows
from isrlib.embeddings.formats.blocks import Batches, Seen, Shape
from isrlib.embeddings.formats.numpy import write_npy, write_npz
from isrlib.embeddings.formats.parquet import write_parquet
from isrlib.embeddings.formats.text import text_rows
from isrlib.errors import IsrError, warn
from isrlib.files import PathLike, atomic

_BREAKS_A_ROW = re.compile("[ \t\n\r\x0b\x0c]")


def output_format(path: PathLike) -> tuple[str, str]:
    """The format and the compression that a name asks for."""
    match = re.search(r"\.(?:(txt|vec|bin)(?:\.(gz|bz2))?|(npy|npz|parquet))$", str(path).lower())
    if not match:
        raise IsrError(
            f"Cannot tell which format {path} should have. End its name in .txt or .vec (word2vec text), "
            ".bin (word2vec binary), any of these with .gz or .bz2, .npy, .npz or .parquet."
        )
    return match[1] or match[3], match[2] or ""


def output_files(path: PathLike) -> list[Path]:
    """The file, and for `.npy` the vocabulary beside it."""
    return [Path(path), *([Path(path).with_suffix(".vocab.json")] if output_format(path)[0] == "npy" else [])]


def write_embedding(path: PathLike, batches: Batches, shape: Shape, *, replace_spaces: bool = False) -> None:
    kind, compression = output_format(path)
    batches = _checked(_joined(batches, path) if replace_spaces else batches, shape, path)
    with ExitStack() as stack:
        partials = [stack.enter_context(atomic(file)) for file in output_files(path)]
        stream: Any = stack.enter_context(partials[0].open("wb"))
        if compression:
            stream = stack.enter_context(
                gzip.GzipFile("", "wb", 1, stream) if compression == "gz" else bz2.open(stream, "wb")
            )
        if kind == "npy":
            partials[1].write_text(json.dumps(write_npy(stream, batches, shape)), encoding="ascii")
        elif kind == "npz":
            write_npz(stream, batches, shape)
        elif kind == "parquet":
            write_parquet(stream, _as_table(batches, shape[1]))
        else:
            _word2vec(stream, batches, shape, binary_rows if kind == "bin" else text_rows, path)


def _checked(batches: Batches, shape: Shape, path: PathLike) -> Batches:
    count = 0
    for words, rows in batches:
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(rows, "<f4")
        if not np.isfinite(matrix).all():
            word = words[int(np.isfinite(matrix).all(axis=1).argmin())]
            raise IsrError(f"Cannot write {path}: the vector of {word!r} has NaN or infinity as float32.")
        count += len(words)
        if words:
            yield words, matrix
    if count != shape[0]:
        raise IsrError(f"Cannot write {path}: the input changed while it was being read. Run again.")


def _joined(batches: Batches, path: PathLike) -> Batches:
    seen, changed = Seen(), 0
    for words, rows in batches:
        joined = [_BREAKS_A_ROW.sub("_", word) for word in words]
        clashes = sorted(set(range(len(words))) - set(seen.new(joined)))
        if clashes:
            raise IsrError(
                f"Cannot write {path}: with _ for spaces, two words become {joined[clashes[0]]!r}. Write .npz or "
                ".parquet."
            )
        changed += sum(a != b for a, b in zip(words, joined, strict=True))
        yield joined, rows
    if changed:
        warn(f"In {path}, {changed:,} words have _ in place of white space.")


def _word2vec(
    stream: IO[bytes], batches: Batches, shape: Shape, encode: Callable[[Floats], Iterable[bytes]], path: PathLike
) -> None:
    stream.write(b"%d %d\n" % shape)
    for words, matrix in batches:
        if _BREAKS_A_ROW.search("".join(words)) or not all(words):
            word = next(word for word in words if not word or _BREAKS_A_ROW.search(word))
            raise IsrError(
                f"Cannot write {path}: word2vec's formats cannot hold the word {word!r}, as white space ends a word "
                "there. Write .npz or .parquet, or pass --replace-spaces (replace_spaces=True)."
            )
        stream.write(
            b"".join(
                part for word, row in zip(words, encode(matrix), strict=True) for part in (word.encode(), row, b"\n")
            )
        )


def _as_table(batches: Batches, dim: int) -> Iterator[Any]:
    import pyarrow as pa

    for words, matrix in chain(batches, [([], np.empty((0, dim), np.float32))]):  # so that there is always a schema
        vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), dim)
        yield pa.record_batch([pa.array(words, pa.string()), vectors], ["word", "vector"])
