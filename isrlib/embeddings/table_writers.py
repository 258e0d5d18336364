"""Writing a table, in the format that its name ends in."""

import gzip
import json
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from isrlib.embeddings.formats.delimited import write_delimited
from isrlib.embeddings.formats.json import write_json_lines
from isrlib.embeddings.formats.parquet import write_parquet
from isrlib.errors import IsrError, listing
from isrlib.files import PathLike, atomic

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
    opener: Callable = partial(gzip.open, compresslevel=6) if str(output).lower().endswith(".gz") else open
    with atomic(output) as file, opener(file, "wb") as stream:
        try:
            write(stream, batches, **(parquet_options if write is write_parquet else {}))
        except pa.ArrowException as error:
            raise IsrError(f"Cannot write {output}: {error}. Write Parquet, which holds every type.") from error


def without_stale(metadata: dict[bytes, bytes], changed: Collection[str]) -> dict[bytes, bytes]:
    """Other programs keep their own account of a file's columns, and trust it over the file."""
    if not changed:
        return metadata
    kept = {key: value for key, value in metadata.items() if key not in _OTHERS_SCHEMAS}
    if b"pandas" in kept:
        account = json.loads(kept[b"pandas"])
        account["columns"] = [column for column in account["columns"] if column["field_name"] not in changed]
        kept[b"pandas"] = json.dumps(account).encode()
    return kept
