"""Bytes into text, and text into cells: the one decoder, and the one guess at a table's separator."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from isrlib.errors import IsrError
from isrlib.files import PathLike, existing_file

if TYPE_CHECKING:
    from bs4 import UnicodeDammit


def best_reading(data: bytes) -> "UnicodeDammit":
    """Text as editors and spreadsheets save it: by its byte-order mark, or else UTF-8, or else Windows-1252."""
    from bs4 import UnicodeDammit

    markup: Any = data or ""  # of no bytes it logs a complaint
    return UnicodeDammit(markup, user_encodings=["utf-8", "windows-1252"])


def decode(data: bytes, file: PathLike) -> str:
    """The text of a file or of one of its cells, with its line ends as they are."""
    reading = best_reading(data)
    if reading.unicode_markup is None or "\0" in reading.unicode_markup:
        raise IsrError(f"{file} is not readable text. Save it as UTF-8, with no NUL characters.")
    if not (reading.original_encoding or "utf").startswith("utf"):
        _refuse_a_mixture(data.decode(errors="replace"), file)
    return reading.unicode_markup


def _refuse_a_mixture(as_utf8: str, file: PathLike) -> None:
    """Windows-1252 is hardly ever valid UTF-8 by chance. If much of a text is, either reading would garble it."""
    stray = as_utf8.count("\ufffd")
    if 10 * len(re.findall("[^\0-\x7f\ufffd]", as_utf8)) >= stray > 0:
        line = as_utf8.count("\n", 0, as_utf8.index("\ufffd")) + 1
        raise IsrError(f"{file}, line {line}: this is not UTF-8, though other parts are. Retype it, and save as UTF-8.")


def lines_of(data: bytes, file: PathLike) -> list[str]:
    return re.split("\r\n?|\n", decode(data, file))


def read_lines(path: PathLike) -> list[str]:
    return lines_of(existing_file(path).read_bytes(), path)


def separator_of(lines: Sequence[str]) -> tuple[str, int]:
    """The separator that cuts the most of these lines into one number of cells, and that number; or a comma, and 1.

    Commas may be decimal, so on a tie a tab or a semicolon comes before them.
    """
    best, width, most = ",", 1, 0
    for separator in "\t;,":
        with suppress(csv.Error):
            rows = csv.reader(lines, delimiter=separator)
            widths = Counter(len(row) for row in rows if len(row) > 1 and any(map(str.strip, row)))
            for commonest, count in widths.most_common(1):
                if count > most:
                    best, width, most = separator, commonest, count
    return best, width


def as_text(cell: Any) -> Any:
    """A cell of a CSV file, with an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + cell if isinstance(cell, str) and re.match(r"\s*[=+\-@]|['\t\r]", cell) else cell
