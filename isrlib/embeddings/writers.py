"""Writing an embedding a block at a time, so that float32 values and words come back exactly."""

import bz2
import gzip
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import Seen
from isrlib.errors import IsrError, warn
from isrlib.files import PathLike, atomic

Batches = Iterable[tuple[list[str], Floats]]
Shape = tuple[int, int]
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
            partials[1].write_text(json.dumps(_npy(stream, batches, shape)), encoding="ascii")
        elif kind == "npz":
            _npz(stream, batches, shape)
        elif kind == "parquet":
            _parquet(stream, batches, shape)
        else:
            _word2vec(stream, batches, shape, _binary_rows if kind == "bin" else _text_rows, path)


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
        if clashes := sorted(set(range(len(words))) - set(seen.new(joined))):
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


def _text_rows(matrix: Floats) -> Iterator[bytes]:
    """Each row as " 1.0 2.0". orjson prints the fewest digits that give the same float32, and fast."""
    import orjson

    for at in range(0, len(matrix), 128):
        text = np.frombuffer(orjson.dumps(matrix[at : at + 128], option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
        spaced = text - (text == ord(",")).view(np.uint8) * np.uint8(ord(",") - ord(" "))
        for row in spaced[:-2].tobytes().split(b"]"):
            yield b" " + row[2:]


def _binary_rows(matrix: Floats) -> Iterator[bytes]:
    return (b" " + row.tobytes() for row in matrix)


def _npy_header(stream: IO[bytes], dtype: str, shape: tuple[int, ...]) -> None:
    np.lib.format.write_array_header_1_0(stream, {"descr": dtype, "fortran_order": False, "shape": shape})


def _npy(stream: IO[bytes], batches: Batches, shape: Shape) -> list[str]:
    _npy_header(stream, "<f4", shape)
    every_word = []
    for words, matrix in batches:
        stream.write(matrix.tobytes())
        every_word += words
    return every_word


def _npz(stream: IO[bytes], batches: Batches, shape: Shape) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        with archive.open("vectors.npy", "w", force_zip64=True) as member:
            words = _npy(member, batches, shape)
        if lost := [word for word in words if word.endswith("\0")]:
            raise IsrError(f"NumPy cannot hold the word {lost[0]!r}, which ends in a NUL. Write .parquet.")
        archive.compression = zipfile.ZIP_DEFLATED
        dtype = f"<U{max(map(len, ['x', *words]))}"
        with archive.open("words.npy", "w", force_zip64=True) as member:
            _npy_header(member, dtype, shape[:1])
            for at in range(0, len(words), 1024):
                member.write(np.array(words[at : at + 1024], dtype).tobytes())


def _parquet(stream: IO[bytes], batches: Batches, shape: Shape) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"word": pa.string(), "vector": pa.list_(pa.float32(), shape[1])})
    with pq.ParquetWriter(stream, schema, use_dictionary=False) as writer:
        for words, matrix in batches:
            vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), shape[1])
            writer.write_table(pa.table([pa.array(words, pa.string()), vectors], schema=schema))
