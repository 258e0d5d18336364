"""JSON Lines, a JSON list of records, and a JSON object from word to vector, as batches."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from isrlib.embeddings.formats.delimited import cells
from isrlib.embeddings.formats.reading import Reading
from isrlib.errors import first_line, shown
from isrlib.text_files import decode

BATCH_ROWS = 1024


def read_json(stream: IO[bytes], reading: Reading, schema: Any = None) -> Iterator[Any]:
    """Without a `schema`, each batch has the columns and types of its own records."""
    import pyarrow as pa

    records, done = _records(stream, reading), 0
    while batch := list(islice(records, BATCH_ROWS)):
        try:
            columns = pa.RecordBatch.from_struct_array(pa.array(batch, schema and pa.struct(schema)))
            keys = dict.fromkeys(key for record in batch for key in record)  # an older Arrow sorts them
            yield columns if schema else columns.select(list(keys))
        except (pa.ArrowException, TypeError, OverflowError) as error:
            place = f"records {done + 1} to {done + len(batch)}"
            raise reading.error(
                place, f"they are not rows of one table ({_mixed(batch) or first_line(error)}). Give each key one type."
            ) from error
        done += len(batch)


def _mixed(records: list[Any], within: str = "") -> str:
    """Which key has values of two kinds, as a number in one record and text in another."""
    objects = [record for record in records if isinstance(record, dict)]
    for key in dict.fromkeys(key for record in objects for key in record):
        values = [record[key] for record in objects if record.get(key) is not None]
        kinds = {type(value).__name__.replace("float", "int") for value in values}
        if len(kinds) > 1:
            return f"{shown(within + key)} is {' and '.join(sorted(kinds))}"
        deeper = _mixed(values, f"{within}{key}.")
        if deeper:
            return deeper
    return ""


def _records(stream: IO[bytes], reading: Reading) -> Iterator[Any]:
    import orjson

    def parsed(text: bytes | str, line: int = 0) -> Any:
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError as error:
            at_nan = error.doc[error.pos :].startswith(("NaN", "Infinity", "-Infinity"))
            fix = "JSON has no NaN or Infinity: write null in their place" if at_nan else "Repair it"
            raise reading.error(f"line {line or error.lineno}", f"not valid JSON ({error.msg}). {fix}.") from error

    lines = (
        (number, line) for number, raw in enumerate(stream, 1) if (line := raw.removeprefix(b"\xef\xbb\xbf").strip())
    )
    first = list(islice(lines, 2))
    if len(first) == 2 and all(line.startswith(b"{") for _, line in first) and first[0][1].endswith(b"}"):
        yield from (parsed(line, number) for part in (first, lines) for number, line in part)
        return
    stream.seek(0)
    whole = parsed(decode(stream.read(), reading.file))
    if isinstance(whole, dict) and all(isinstance(value, list) for value in whole.values()):
        whole = [{"word": word, "vector": vector} for word, vector in whole.items()]
    yield from whole if isinstance(whole, list) else [whole]


def write_json_lines(stream: IO[bytes], batches: Iterator[Any]) -> None:
    import orjson

    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    for batch in batches:
        records = (
            dict(zip(batch.schema.names, row, strict=True)) for row in zip(*map(cells, batch.columns), strict=True)
        )
        stream.write(b"".join(orjson.dumps(record, default=str, option=options) for record in records))
