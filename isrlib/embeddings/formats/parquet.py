"""Parquet, a folder of its parts, and Arrow's own files, as batches. Pages that have a checksum are verified."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from isrlib.embeddings.formats.reading import Reading
from isrlib.files import as_input

BATCH_ROWS = 4096
_INT96_UNIT = "us"  # Spark's own. In Arrow's default, nanoseconds, the year 9999 overflows.
WHOLE_NUMBER = r"0|-?[1-9]\d{0,17}"
_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}
_CODECS = {"UNCOMPRESSED": "none", "GZIP": "gzip", "BROTLI": "brotli", "LZ4": "lz4", "ZSTD": "zstd"}


def read_parquet(path: Path, reading: Reading, columns: list[str] | None = None) -> Iterator[Any]:
    import pyarrow.parquet as pq

    settings = {"buffer_size": 2**20, "pre_buffer": False, "coerce_int96_timestamp_unit": _INT96_UNIT}
    with pq.ParquetFile(path, page_checksum_verification=True, **settings) as file:
        _note_how_written(file.metadata, reading)
        yield from file.iter_batches(BATCH_ROWS, columns=columns)


def read_parts(reading: Reading, columns: list[str] | None = None) -> Iterator[Any]:
    """A folder as Spark and Dask write it. A subfolder such as year=2024 gives its rows that column."""
    import pyarrow as pa
    import pyarrow.dataset as ds

    for folder in (reading.file, *reading.file.resolve().parents):
        for log, kind in _LOGS.items():
            if (folder / log).exists():
                raise reading.error(
                    "", f"this is a {kind} table, whose files also hold rows that were deleted. Export it as Parquet."
                )
    files = sorted(filter(Path.is_file, reading.file.rglob("*")), key=lambda file: in_number_order(str(file)))
    parts = [file for file in files if not any(name[0] in "._" for name in file.relative_to(reading.file).parts)]
    for part in parts or [reading.file]:
        if part.suffix.lower() not in (".parquet", ".parq", ".pq", "") or part.is_dir():
            raise reading.error("", f"a folder must hold Parquet parts alone, and {part.name} is none. Give one file.")
    parquet = ds.ParquetFileFormat(coerce_int96_timestamp_unit=_INT96_UNIT, page_checksum_verification=True)
    paths = [str(as_input(part)) for part in parts]
    fragments = list(ds.dataset(paths, format=parquet).get_fragments())
    _note_how_written(fragments[0].metadata, reading)
    stored = pa.unify_schemas([fragment.physical_schema for fragment in fragments], promote_options="permissive")
    keys = _partition_keys([part.relative_to(reading.file) for part in parts], stored.names)
    layout = {"partitioning": ds.partitioning(keys, flavor="hive"), "partition_base_dir": str(reading.file)}
    whole = ds.dataset(paths, pa.unify_schemas([stored, keys]), parquet, **layout)
    yield from whole.to_batches(columns, batch_size=BATCH_ROWS, batch_readahead=1, fragment_readahead=1)


def _partition_keys(parts: list[Path], stored: list[str]) -> Any:
    """The columns that only the folders' names hold. They are numbers only if that loses nothing, as 01234 would."""
    import pyarrow as pa

    kinds = {}
    for key, value in (found for part in parts for found in re.findall("([^/=]+)=([^/]*)/", part.as_posix())):
        if not re.fullmatch(f"{WHOLE_NUMBER}|__HIVE_DEFAULT_PARTITION__", value):
            kinds[key] = pa.string()
        kinds.setdefault(key, pa.int64())
    return pa.schema({key: kind for key, kind in kinds.items() if key not in stored})


def in_number_order(name: str) -> list[str | int]:
    """A key that sorts part.2 before part.10."""
    return [int(piece) if at % 2 else piece for at, piece in enumerate(re.split("([0-9]+)", name))]


def read_arrow(stream: IO[bytes], *, is_file: bool) -> Iterator[Any]:
    """Arrow's file format, which is also Feather; or its stream format, which Hugging Face's datasets use."""
    from pyarrow import ipc

    reader = ipc.open_file(stream) if is_file else ipc.open_stream(stream)
    for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
        for start in range(0, batch.num_rows, BATCH_ROWS):
            yield batch.slice(start, BATCH_ROWS)


def _note_how_written(metadata: Any, reading: Reading) -> None:
    if metadata.num_row_groups:
        group = metadata.row_group(0)
        columns = [group.column(at) for at in range(group.num_columns)]
        largest = max(columns, key=lambda column: column.total_uncompressed_size)
        reading.found.parquet_options = {
            "compression": _CODECS.get(largest.compression, "snappy"),
            "use_deprecated_int96_timestamps": any(column.physical_type == "INT96" for column in columns),
        }


def write_parquet(stream: IO[bytes], batches: Iterator[Any], **options: str | bool) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = next(batches)
    # Vectors never repeat, and looking for repeats in them takes longer than writing them.
    labels = [
        field.name for field in first.schema if not (pa.types.is_nested(field.type) or pa.types.is_floating(field.type))
    ]
    with pq.ParquetWriter(
        stream, first.schema, use_dictionary=labels, write_statistics=labels, write_page_checksum=True, **options
    ) as writer:
        writer.write_batch(first)
        for batch in batches:
            writer.write_batch(batch)
