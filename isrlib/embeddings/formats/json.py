"""JSON Lines, a JSON list of records, and a JSON object from word to vector, as batches."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.json

from isrlib.embeddings.formats.delimited import cells
from isrlib.embeddings.formats.reading import Reading
from isrlib.files import parsing
from isrlib.text_files import decode

BATCH_ROWS = 1024


def read_json(stream: IO[bytes], reading: Reading) -> Iterator[pa.RecordBatch]:
    """A first pass finds every key and its type."""
    schemas = dict.fromkeys(batch.schema for batch in _batches(stream, reading, None))
    return _batches(stream, reading, pa.struct(pa.unify_schemas(list(schemas), promote_options="permissive")))


def _batches(stream: IO[bytes], reading: Reading, kind: pa.StructType | None) -> Iterator[pa.RecordBatch]:
    records, done = _records(stream, reading), 0
    while batch := list(islice(records, BATCH_ROWS)):
        with parsing(f"{reading.file}, records {done + 1} to {done + len(batch)}", "Give each key one type."):
            try:
                columns = pa.RecordBatch.from_struct_array(pa.array(batch, kind))
            except pa.ArrowException:
                pyarrow.json.read_json(io.BytesIO(b"\n".join(map(orjson.dumps, batch))))  # its error names the key
                raise
        yield columns if kind else columns.select(list(dict.fromkeys(chain(*batch))))  # an older Arrow sorts the keys
        done += len(batch)


def _records(stream: IO[bytes], reading: Reading) -> Iterator[Any]:
    def parsed(text: bytes | str, line: int = 0) -> Any:
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError as error:
            at_nan = error.doc[error.pos :].startswith(("NaN", "Infinity", "-Infinity"))
            fix = "JSON has no NaN or Infinity: write null in their place" if at_nan else "Repair it"
            raise reading.error(f"not valid JSON ({error.msg}). {fix}.", f"line {line or error.lineno}") from error

    stream.seek(0)
    lines = ((line, at) for at, raw in enumerate(stream, 1) if (line := raw.removeprefix(codecs.BOM_UTF8).strip()))
    first = list(islice(lines, 2))
    if len(first) == 2 and first[0][0].startswith(b"{") and first[0][0].endswith(b"}"):
        return (parsed(*line) for line in chain(first, lines))
    stream.seek(0)
    whole = parsed(decode(stream.read(), reading.file))
    if isinstance(whole, dict) and all(isinstance(value, list) for value in whole.values()):
        return ({"word": word, "vector": vector} for word, vector in whole.items())
    return iter(whole if isinstance(whole, list) else [whole])


def write_json_lines(stream: IO[bytes], batches: Iterator[pa.RecordBatch]) -> None:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    for batch in batches:
        names = batch.schema.names
        records = (dict(zip(names, row, strict=True)) for row in zip(*map(cells, batch.columns), strict=True))
        stream.write(b"".join(orjson.dumps(record, default=str, option=options) for record in records))
