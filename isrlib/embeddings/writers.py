"""Writing an embedding or a table a block at a time, in the format that its name ends in. Values come back exactly."""

import bz2
import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.delimited import write_delimited
from isrlib.embeddings.formats.json import write_json_lines
from isrlib.embeddings.formats.numpy import write_npy, write_npz
from isrlib.embeddings.formats.parquet import write_parquet
from isrlib.embeddings.formats.reading import Batches, Seen, Shape, as_float32, finite_rows
from isrlib.embeddings.formats.text import text_rows
from isrlib.errors import IsrError, listing, warn
from isrlib.files import PathLike, atomic, write_text

_BREAKS_A_ROW = re.compile("[ \t\n\r\x0b\x0c]")
WRITERS: dict[str, Callable[..., None]] = {  # of tables
    ".parquet": write_parquet,
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
}


def output_format(path: PathLike) -> str:
    match = re.search(r"\.(?:(txt|vec|bin)(?:\.gz|\.bz2)?|(npy|npz|parquet))$", str(path).lower())
    if not match:
        raise IsrError(
            f"Cannot tell which format {path} should have. End its name in .txt or .vec (word2vec text), "
            ".bin (word2vec binary), any of these with .gz or .bz2, .npy, .npz or .parquet."
        )
    return match[1] or match[2]


def output_files(path: PathLike) -> list[Path]:
    """The file, and for `.npy` the vocabulary beside it."""
    file = Path(path)
    return [file, file.with_suffix(".vocab.json")] if output_format(path) == "npy" else [file]


def format_of(path: PathLike) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def writer_for(path: PathLike) -> Callable[..., None]:
    if format_of(path) not in WRITERS:
        raise IsrError(
            f"Cannot tell which format the table {path} should have. End its name in one of: {listing(WRITERS)}."
        )
    return WRITERS[format_of(path)]


@contextmanager
def _output_stream(path: PathLike, gzip_level: int) -> Iterator[Any]:
    """Compressed if the name says so. The file gets its name only once it is whole."""
    packers: dict[str, Callable] = {
        ".gz": partial(gzip.GzipFile, "", "wb", gzip_level),
        ".bz2": partial(bz2.open, mode="wb"),
    }
    pack = packers.get(Path(path).suffix.lower(), nullcontext)
    with atomic(path) as file, file.open("wb", buffering=2**19) as raw, pack(raw) as stream:
        yield stream


def write_table(output: PathLike, batches: Iterator[pa.RecordBatch], **parquet_options: str | bool) -> None:
    write = writer_for(output)
    with _output_stream(output, gzip_level=6) as stream:
        try:
            write(stream, batches, **(parquet_options if write is write_parquet else {}))
        except pa.ArrowException as error:
            raise IsrError(f"Cannot write {output}: {error}. Write Parquet, which holds every type.") from error


def write_embedding(path: PathLike, batches: Batches, shape: Shape, *, replace_spaces: bool = False) -> None:
    kind = output_format(path)
    batches = _checked(_joined(batches, path) if replace_spaces else batches, shape, path)
    with _output_stream(path, gzip_level=1) as stream:
        if kind == "npy":
            words = write_npy(stream, batches, shape)
            stream.flush()  # so that a full disk leaves no words without their matrix
            write_text(output_files(path)[1], json.dumps(words))
        elif kind == "npz":
            write_npz(stream, batches, shape)
        elif kind == "parquet":
            write_parquet(stream, _as_table(batches, shape[1]))
        else:
            _word2vec(stream, batches, shape, _binary_rows if kind == "bin" else text_rows, path)


def _checked(batches: Batches, shape: Shape, path: PathLike) -> Batches:
    count = 0
    for words, rows in batches:
        matrix = as_float32(rows)
        finite = finite_rows(matrix)
        if not finite.all():
            word = words[finite.argmin()]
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
        clashes = seen.repeats(joined)
        if clashes:
            raise IsrError(
                f"Cannot write {path}: with _ for spaces, two words become {joined[clashes[0]]!r}. Write .npz or "
                ".parquet."
            )
        changed += sum(map(str.__ne__, words, joined))
        yield joined, rows
    if changed:
        warn(f"In {path}, {changed:,} words have _ in place of white space.")


def _word2vec(
    stream: IO[bytes], batches: Batches, shape: Shape, encode: Callable[[Floats], Iterable[bytes]], path: PathLike
) -> None:
    stream.write(b"%d %d\n" % shape)
    for words, matrix in batches:
        for word in words:
            if not word or _BREAKS_A_ROW.search(word):
                raise IsrError(
                    f"Cannot write {path}: word2vec's formats cannot hold the word {word!r}, as white space ends a "
                    "word there. Write .npz or .parquet, or pass --replace-spaces (replace_spaces=True)."
                )
        # Row by row, since each write lets in the thread that reads, which would else wait for a whole block.
        stream.writelines(b"%b %b\n" % row for row in zip(map(str.encode, words), encode(matrix), strict=True))


def _binary_rows(matrix: Floats) -> Iterator[bytes]:
    return map(np.ndarray.tobytes, matrix)


def _as_table(batches: Batches, dim: int) -> Iterator[pa.RecordBatch]:
    for words, matrix in chain(batches, [([], np.empty((0, dim), np.float32))]):  # so that there is always a schema
        vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), dim)
        yield pa.record_batch([pa.array(words, pa.string()), vectors], ["word", "vector"])
