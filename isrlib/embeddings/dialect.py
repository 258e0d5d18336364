"""How a text embedding is laid out, judged from its first lines, and how to read any one line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isrlib.embeddings.blocks import Reading
from isrlib.errors import shown
from isrlib.rows import Floats

_NUMBER = re.compile(rb' *"?[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)"? *', re.IGNORECASE)
_QUOTED = re.compile(rb'"(?:[^"]|"")*"', re.DOTALL)


@dataclass(frozen=True)
class Dialect:
    dim: int
    separator: bytes  # between numbers
    after_word: bytes
    promised: int | None = None  # rows, if there is a word2vec header
    has_header: bool = False  # of either kind
    quoted: bool = False  # words follow CSV quoting
    numbered: bool = False  # a column of row numbers comes first

    def parse(self, line: bytes, number: int, reading: Reading) -> tuple[str, Floats]:
        """The slow, careful reading of one line. The word is all that precedes the last `dim` numbers."""
        place = f"line {number}"
        if self.numbered:
            line = line.partition(self.separator)[2]
        fields = line.rstrip(b" \t\r" + self.separator).rsplit(self.separator, self.dim)
        by_whitespace = self.separator == b" " or (self.separator == b"\t" and len(fields) <= self.dim)
        if by_whitespace:
            fields = line.strip().rsplit(None, self.dim)
        if len(fields) <= self.dim:
            found = numbers_at_end([b"", *fields])
            raise reading.error(
                place,
                f"{found} number{'s' * (found != 1)} where a word and {self.dim} belong. The row is short or the "
                "file is cut; repair it.",
            )
        word, values = fields[0], fields[1:]
        if bad := [value for value in values if not _NUMBER.fullmatch(value)]:
            raise reading.error(
                place,
                f"{shown(bad[0].decode(errors='replace'))} stands where a number belongs. Repair or remove that row.",
            )
        tail = word.rsplit(None if by_whitespace else self.separator, 1)
        if self.quoted and _QUOTED.fullmatch(word):
            word = word[1:-1].replace(b'""', b'"')
        elif len(tail) == 2 and _NUMBER.fullmatch(tail[1]) and not tail[1].isdigit():
            raise reading.error(
                place,
                f"more than the {self.dim} numbers that belong. Repair the row; if its word ends in a number, join "
                "the parts with _.",
            )
        if not word:
            raise reading.error(place, "the row has no word. Give it one, or remove it.")
        text = b" ".join(values).replace(b'"', b"").replace(b",", b".")
        with np.errstate(over="ignore"):
            row = np.array(text.split(), np.float64).astype(np.float32)
        name = reading.word(word)
        if not np.isfinite(row).all():
            raise reading.error(place, f"{shown(name)} has NaN or infinity. Remove or repair that row.")
        return name, row


def numbers_at_end(fields: Sequence[bytes]) -> int:
    """How many of the last fields are numbers. The first field is the word, whatever it looks like."""
    return next(
        (count for count, field in enumerate(reversed(fields[1:])) if not _NUMBER.fullmatch(field)),
        max(len(fields) - 1, 0),
    )


def word2vec_header(line: bytes) -> tuple[int, int] | None:
    match = re.fullmatch(rb"\s*(\d{1,30})[ \t]+(\d{1,30})\s*", line)
    return (int(match[1]), int(match[2])) if match else None


def sniff(lines: Sequence[bytes], reading: Reading) -> Dialect:
    """Take the separator that gives most rows the most numbers. `lines` are the first that are not blank."""
    header = word2vec_header(lines[0])
    rows = lines[1:] if header else lines

    def width(separator: bytes) -> int:
        split = (
            row.split() if separator == b" " else row.rstrip(b" \t\r" + separator).split(separator) for row in rows
        )
        counts = Counter(map(numbers_at_end, split))
        return max(counts, key=lambda count: (counts[count] * bool(count), count), default=0)

    # On a tie the earlier wins: tabs and semicolons allow decimal commas, and words with spaces.
    widths = {separator: width(separator) for separator in (b"\t", b";", b" ", b",")}
    separator = max(widths, key=lambda separator: widths[separator])
    for exact in (b"\t", b";"):
        if widths[exact] > 1:
            separator = exact
    dim = header[1] if header else widths[separator]
    if header:
        reading.check_header(*header, least_bytes_per_value=2)
    elif not dim:
        raise reading.error("line 1", "not an embedding. Each line should hold a word and then its numbers.")
    reading.check_dim(dim, "line 1")
    tab_first = separator == b" " and all(b"\t" in row.strip() for row in rows)
    dialect = Dialect(
        dim, separator, b"\t" if tab_first else separator, header and header[0], bool(header), separator in b",;"
    )
    return dialect if header else _with_column_names(dialect, lines)


def _with_column_names(dialect: Dialect, lines: Sequence[bytes]) -> Dialect:
    """Recognise a first line of column names: all words, or the numbers 0, 1, 2, ... as pandas writes."""
    cells = [cell.strip().strip(b'"') for cell in lines[0].rstrip(b"\r").split(dialect.separator)]
    names = cells[-dialect.dim :]
    counting = [[b"%d" % n for n in range(first, first + dialect.dim)] for first in (0, 1)]
    labelled = cells[0].lower() in (b"", b"word", b"words", b"token", b"term", b"key") or len(cells) == dialect.dim
    is_names = not any(map(_NUMBER.fullmatch, names)) or (
        names in counting and (labelled or (dialect.separator != b" " and dialect.dim > 2))
    )
    if not is_names or len(cells) < dialect.dim or len(lines) == 1:
        return dialect
    numbered = len(cells) == dialect.dim + 2 and all(
        line.split(dialect.separator)[0].strip(b'"').isdigit() for line in lines[1:3]
    )
    return replace(
        dialect, has_header=True, quoted=dialect.separator != b" " or lines[0].startswith(b'"'), numbered=numbered
    )
