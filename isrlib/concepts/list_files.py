"""Word lists as people save or type them."""

import csv
import io
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isrlib.concepts.concept import MOST_WORDS
from isrlib.errors import IsrError, listing, warn
from isrlib.files import PathLike, decode, existing_file

LARGEST = 16 * 2**20  # bytes
_SPACE = " \t\n\xa0\u200b\u2009\u202f\u3000\ufeff"
_QUOTES = {'"': '"', "'": "'", "\u201c": "\u201d", "\u2018": "\u2019", "\xab": "\xbb", "\u201e": "\u201c"}
_ENTRY = re.compile(r'[ ]*"((?:[^"\n]|"")*)"[ ]*(?=[,;\t\n]|$)|([^,;\t\n\uff0c\u3001]+)')
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "an old Office file",
    b"{\\rtf": "rich text",
    b"%PDF": "a PDF",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
}


@dataclass(frozen=True)
class Columns:
    """The one or two lists in a file, with their headings if it has any."""

    lists: list[list[str]]
    headings: tuple[str, ...] = ()
    paired: bool = False


def read_list(path: PathLike) -> list[str]:
    """The words of a file that holds one list."""
    lists = read_columns(path).lists
    if len(lists) > 1:
        raise IsrError(f"{path} holds two lists where one is expected. Give it alone, as a whole concept.")
    return lists[0]


def read_columns(path: PathLike) -> Columns:
    file = existing_file(path)
    if file.stat().st_size > LARGEST:
        raise IsrError(f"{file} is over {LARGEST >> 20} MB, too large for a word list. Is it the embedding?")
    data = file.read_bytes()
    for mark, kind in _NOT_TEXT.items():
        if data[:100].lstrip().lower().startswith(mark.lower()):
            raise IsrError(f"{file} is {kind}, not a word list. Save the words as plain text, CSV or xlsx.")
    columns = _table(file, _sheet(file)) if data.startswith(b"PK\x03\x04") else _text(file, decode(data, file))
    for words in columns.lists:
        if not words:
            raise IsrError(f"{file} has an empty list. Put words in it, one on each line.")
        if len(words) > MOST_WORDS:
            raise IsrError(f"{file} lists {len(words):,} words; the limit is {MOST_WORDS:,}. Shorten it.")
    return columns


def _text(file: Path, text: str) -> Columns:
    if bad := re.search("[\x00-\x08\ufffd]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise IsrError(f"{file}, line {line}: this is not readable text. Save the list as UTF-8.")
    suffix = file.suffix.lower()
    if suffix == ".json" or re.match(r'\s*[\[{]\s*[\["]', text):
        try:
            return _json(file, json.loads(text))
        except json.JSONDecodeError as error:
            raise IsrError(f"{file}, line {error.lineno}: not valid JSON ({error.msg}). Repair it.") from error
        except RecursionError as error:
            raise IsrError(f"{file} is nested too deeply. Give a list of words.") from error
    if suffix in (".csv", ".tsv"):
        text = re.sub(r"\Asep=.\n", "", text)  # Excel's hint line
        try:
            tables = [list(csv.reader(io.StringIO(text), delimiter=d, skipinitialspace=True)) for d in "\t;,"]
        except csv.Error as error:
            raise IsrError(f"{file} is not valid CSV ({error}). Look for a quote that never closes.") from error
        return _table(file, max(tables, key=lambda rows: sum(len(row) > 1 for row in rows)))
    text = re.sub(r"\A\s*\[(\s*'.*',?\s*)\]\s*\Z", r"\1", text, flags=re.DOTALL)  # a pasted Python list
    entries = (quoted.replace('""', '"') or bare for quoted, bare in _ENTRY.findall(text))
    return Columns([[word for word in map(_tidy, entries) if word]])


def _tidy(entry: str) -> str:
    word = entry.strip(_SPACE)
    if len(word) > 2 and _QUOTES.get(word[0]) == word[-1]:
        return word[1:-1].strip(_SPACE)
    return word.strip('"\u201c\u201d').strip(_SPACE) or word


def _json(file: Path, value: Any) -> Columns:
    def words(items: Any) -> list[str]:
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise IsrError(f"{file} must hold a list of words, two such lists, or a list of word pairs.")
        return [word for word in map(_tidy, items) if word]

    if isinstance(value, dict):
        named = {key: item for key, item in value.items() if isinstance(item, list)}
        if len(named) not in (1, 2):
            raise IsrError(f"{file} holds {len(named)} lists ({listing(named)}). Keep one or two.")
        return Columns([words(item) for item in named.values()], tuple(named))
    if isinstance(value, list) and value and all(isinstance(item, list) for item in value):
        if len(value) <= 2:
            return Columns([words(item) for item in value])
        if all(len(item) == 2 for item in value):
            return Columns([words(list(side)) for side in zip(*value, strict=True)], paired=True)
    return Columns([words(value)])


def _table(file: Path, raw: list[list[str]]) -> Columns:
    """One row or one column is a list. Two columns have a header, perhaps below a title."""
    cells = [{at: word for at, word in enumerate(map(_tidy, row)) if word} for row in raw]
    for number, row in enumerate(cells, 1):
        if any("\n" in word for word in row.values()):
            raise IsrError(f"{file}, row {number}: a cell runs over several lines. Close its quote, or split it.")
    rows = [row for row in cells if row]
    top = next((at for at, row in enumerate(rows) if len(row) > 1), None)
    if top is None or len(rows) == 1:
        return Columns([[word for row in rows for word in row.values()]])
    header, body = rows[top], rows[top + 1 :]
    extra = {at for row in body for at, word in row.items() if at not in header and not word.isdigit()}
    if len(header) != 2 or extra:
        raise IsrError(
            f"{file} has {len(header) + len(extra)} columns of words, under {listing(header.values())}. "
            "Keep two, each with a heading, or save one list as plain text."
        )
    return Columns([[row[at] for row in body if at in row] for at in header], tuple(header.values()))


def _sheet(file: Path) -> list[list[str]]:
    from openpyxl import load_workbook

    def cells(*, results: bool) -> dict[str, list[Any]]:
        book = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
        return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book.worksheets}

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > 4 * LARGEST:
                raise ValueError("it is too large once unpacked")
        results, typed = cells(results=True), cells(results=False)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise IsrError(f"{file} is not a readable xlsx workbook ({error}). Save it as xlsx or CSV.") from error
    used = [name for name, rows in typed.items() if any(cell is not None for row in rows for cell in row)]
    if not used:
        return []
    if len(used) > 1:
        warn(f"{file} has several sheets; reading {used[0]} and not {listing(used[1:])}.")
    # A cell that looks like a formula but has no result was typed as a word.
    return [
        [str(next((v for v in pair if v is not None), "")) for pair in zip(*rows, strict=False)]
        for rows in zip(results[used[0]], typed[used[0]], strict=False)
    ]
