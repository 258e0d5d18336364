"""Writing a table, in the format that its name ends in."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from isrlib.core.vectors import Floats
from isrlib.embeddings.cells import keeps_its_text
from isrlib.embeddings.formats.delimited import write_delimited
from isrlib.embeddings.formats.json import write_json_lines
from isrlib.embeddings.formats.parquet import write_parquet
from isrlib.embeddings.reader import read_batches
from isrlib.embeddings.source import ahead
from isrlib.embeddings.table import Table
from isrlib.embeddings.writers import output_stream
from isrlib.errors import IsrError, listing, progress
from isrlib.files import PathLike

DEBIASED = b"isrlib.debiased"  # a key of a Parquet file's metadata
MADE = "embedding"  # the column for vectors that a model makes
Change = Callable[[Floats, pa.RecordBatch], Floats]
WRITERS: dict[str, Callable[..., None]] = {
    ".parquet": write_parquet,
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".jsonl": write_json_lines,
    ".ndjson": write_json_lines,
}
_OTHERS_SCHEMAS = (b"huggingface", b"org.apache.spark.sql.parquet.row.metadata")


def format_of(path: PathLike) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def writer_for(path: PathLike) -> Callable[..., None]:
    if format_of(path) not in WRITERS:
        raise IsrError(
            f"Cannot tell which format the table {path} should have. End its name in one of: {listing(WRITERS)}."
        )
    return WRITERS[format_of(path)]


def write_table(output: PathLike, batches: Iterator[pa.RecordBatch], **parquet_options: str | bool) -> None:
    write = writer_for(output)
    with output_stream(output, gzip_level=6) as stream:
        try:
            write(stream, batches, **(parquet_options if write is write_parquet else {}))
        except pa.ArrowException as error:
            raise IsrError(f"Cannot write {output}: {error}. Write Parquet, which holds every type.") from error


def rewrite(table: Table, change: Change, output: PathLike, marks: list[str]) -> int:
    """Write every row and column, with `change(vectors, batch)` for the vectors. Return how many rows.

    Parquet has room for `marks`, which say what the vectors have now been through.
    """
    if table.columns is None and MADE in table.names:
        raise table.reading.error(f"it has a column {MADE} already. Rename that, or use --vector {MADE}.")
    metadata = {key: value for key, value in (table.first.schema.metadata or {}).items() if key != DEBIASED}
    if marks:
        metadata[DEBIASED] = ", ".join(marks).encode()
    # CSV has no types, so where the output has them, its numbers become numbers.
    gains_types = table.reading.delimited and format_of(output) not in (".csv", ".tsv")
    types = _numeric_columns(table) if gains_types else {}
    own_types = {field.name: field.type for field in table.first.schema}
    count = 0

    def changed() -> Iterator[pa.RecordBatch]:
        nonlocal count
        for batch, matrix in progress(ahead(table.batches()), desc=Path(output).name, unit=" batches"):
            moved = change(matrix, batch)
            count += batch.num_rows
            for at, kind in types.items():
                batch = batch.set_column(at, table.names[at], batch.column(at).cast(kind))
            if table.columns is None:
                batch = batch.append_column(MADE, pa.FixedSizeListArray.from_arrays(moved.ravel(), moved.shape[1]))
            else:
                batch = table.columns.replaced(batch, moved)
            retyped = [field.name for field in batch.schema if own_types.get(field.name) != field.type]
            yield batch.replace_schema_metadata(_without_stale(metadata, retyped))

    write_table(output, changed(), **table.reading.parquet_options)
    return count


def marks_on(table: Table) -> list[str]:
    """What its stored vectors have been through: each a method's name and, since release 0.4.0, the map's digest."""
    marks = (table.first.schema.metadata or {}).get(DEBIASED) if table.columns else None
    return marks.decode().split(", ") if marks else []


def _numeric_columns(table: Table) -> dict[int, pa.DataType]:
    possible = {at: [pa.int64(), pa.float64()] for at, name in enumerate(table.names) if name not in table.dimensions}
    for batch, _ in read_batches(table.reading):
        for at, kinds in possible.items():
            possible[at] = [kind for kind in kinds if keeps_its_text(batch.column(at), kind)]
    return {at: kinds[0] for at, kinds in possible.items() if kinds}


def _without_stale(metadata: dict[bytes, bytes], changed: Collection[str]) -> dict[bytes, bytes]:
    """Other programs keep their own account of a file's columns, and trust it over the file."""
    if not changed:
        return metadata
    kept = {key: value for key, value in metadata.items() if key not in _OTHERS_SCHEMAS}
    if b"pandas" in kept:
        account = json.loads(kept[b"pandas"])
        account["columns"] = [column for column in account["columns"] if column["field_name"] not in changed]
        kept[b"pandas"] = json.dumps(account).encode()
    return kept
