"""Parquet, as batches. Pages are written with checksums, and those that have one are verified."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

BATCH_ROWS = 4096


def read_parquet(path: Path, columns: list[str] | None = None) -> Iterator[Any]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True) as file:
        yield from file.iter_batches(BATCH_ROWS, columns=columns)


def write_parquet(stream: IO[bytes], batches: Iterator[Any]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = next(batches)
    # Vectors never repeat, and looking for repeats in them takes longer than writing them.
    labels = [
        field.name for field in first.schema if not (pa.types.is_nested(field.type) or pa.types.is_floating(field.type))
    ]
    with pq.ParquetWriter(
        stream, first.schema, use_dictionary=labels, write_statistics=labels, write_page_checksum=True
    ) as writer:
        writer.write_batch(first)
        for batch in batches:
            writer.write_batch(batch)
