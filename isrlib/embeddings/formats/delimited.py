"""CSV and TSV with a row of column names, as batches of text. Text keeps a cell such as 007 as it is."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from isrlib.embeddings.formats.blocks import WORD_NAMES
from isrlib.files import best_reading

NUMBER = r"^\s*[-+]?((\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|(?i:nan|inf|infinity))\s*$"


@dataclass(frozen=True)
class Header:
    names: list[str]
    delimiter: str
    lines: int  # down to and including the names
    encoding: str


def header_of(head: bytes, *, certain: bool = False) -> Header | None:
    """The names in a file's first bytes, perhaps below a title; None if its first full row holds values.

    A table of nothing but text looks like any text, so it counts only if the caller is `certain` that it has one.
    """
    whole_lines = head[: head.rfind(b"\n") // 2 * 2] if b"\0" in head else head[: head.rfind(b"\n")]
    text = best_reading(whole_lines if len(head) >= 2**16 else head)
    if text is None:
        return None
    lines, found = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", str(text))[:200], []
    for delimiter in "\t;,":
        try:
            reader = csv.reader(lines, delimiter=delimiter)
            rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))][:40]
        except csv.Error:
            continue
        widths = Counter(len(row) for _, row in rows if len(row) > 1)
        if len(rows) > 1 and widths and 2 * widths.most_common(1)[0][1] >= len(rows):
            found.append((delimiter, widths.most_common(1)[0][0], rows))
    if not found:
        return (
            Header(names=[lines[0].strip().strip('"')], delimiter="\t", lines=1, encoding=_codec(text))
            if certain
            else None
        )
    # Commas may be decimal, so a tab or a semicolon that divides the first rows too comes before them.
    delimiter, width, rows = next((each for each in found if any(len(r) == each[1] for _, r in each[2][:4])), found[0])
    at = _row_of_names([row for _, row in rows], width)
    names, body = [cell.strip() for cell in rows[at][1]], [row for _, row in rows[at + 1 :]]
    names = [""] * (width - len(names)) + names  # R names no column of row names
    numbers = [name for name in names if re.match(NUMBER, name)]
    counting = any(numbers == [str(n) for n in range(first, first + len(numbers))] for first in (0, 1))
    counts = counting and (len(numbers) > 2 or len(numbers) > 1 and names[0].lower() in ("", *WORD_NAMES))
    valued = any(map(_has_values, body))
    if len(names) != width or (numbers and not counts) or any(name.startswith("[") for name in names):
        return None
    return (
        Header(names=names, delimiter=delimiter, lines=rows[at][0], encoding=_codec(text))
        if valued or certain
        else None
    )


def _row_of_names(rows: list[list[str]], width: int) -> int:
    """The first full row; or a later one, if that is all text and stands just above the values."""
    fewest = width - (width > 3)  # R names no column of row names
    full = [at for at, row in enumerate(rows) if len(row) >= fewest and sum(map(bool, row)) > min(1, width - 2)]
    names = [
        at for at in full[:6] if all(rows[at][1:]) and not _has_values(rows[at]) and not rows[at][0].startswith("sep=")
    ]
    above_values = (
        at for at in names if at + 2 < len(rows) and _has_values(rows[at + 1]) and _has_values(rows[at + 2])
    )
    first = next((at for at in full if not rows[at][0].startswith("sep=")), 0)
    return first if sum(map(bool, rows[first])) > 2 and _has_values(rows[first]) else next(above_values, first)


def _has_values(row: list[str]) -> bool:
    return any(re.match(NUMBER, cell) or cell.lstrip().startswith("[") for cell in row)


def _codec(text: Any) -> str:
    return "utf8" if text.encoding == "utf_8" else text.encoding


def read_delimited(stream: IO[bytes], header: Header) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv as arrow

    places = [str(at) for at in range(len(header.names))]  # a name may be blank, or stand twice
    with arrow.open_csv(
        stream,
        arrow.ReadOptions(
            use_threads=False,
            block_size=max(2**20, 64 * len(places)),
            skip_rows=header.lines,
            column_names=places,
            encoding=header.encoding,
        ),
        arrow.ParseOptions(delimiter=header.delimiter, newlines_in_values=True, invalid_row_handler=_skip_blank),
        arrow.ConvertOptions(
            column_types=dict.fromkeys(places, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    ) as reader:
        for batch in reader:
            filled = batch.column(0).is_valid()
            for column in batch.columns[1:] if filled.false_count else ():
                filled = pc.or_(filled, column.is_valid())
            yield batch.filter(filled).rename_columns(header.names)


def _skip_blank(row: Any) -> str:
    return "error" if row.text.strip(" \t,;") else "skip"


def write_delimited(stream: IO[bytes], batches: Iterator[Any], delimiter: str) -> None:
    """A list or a record goes in its cell as JSON."""
    import orjson
    import pyarrow as pa
    from pyarrow import csv as arrow

    def as_json(cell: Any) -> str | None:
        return None if cell is None else orjson.dumps(cell, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def flat(column: Any) -> Any:
        return pa.array(list(map(as_json, cells(column))), pa.string()) if pa.types.is_nested(column.type) else column

    for at, batch in enumerate(batches):
        options = arrow.WriteOptions(include_header=not at, delimiter=delimiter)
        arrow.write_csv(pa.record_batch(list(map(flat, batch.columns)), batch.schema.names), stream, options)


def cells(column: Any) -> list[Any]:
    """A column's values for JSON. Vectors stay arrays, which print with no more digits than their type has."""
    import pyarrow as pa

    if getattr(column.type, "value_type", None) in (pa.float32(), pa.float64()) and not column.null_count:
        return list(column.to_numpy(zero_copy_only=False))
    return column.to_pylist()
