"""How a text embedding is laid out, judged from its first lines, and how to read any one line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import Reading
from isrlib.errors import shown

_NUMBER = re.compile(rb' *"?[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)"? *', re.IGNORECASE)
_QUOTED = re.compile(rb'"(?:[^"]|"")*"', re.DOTALL)


@dataclass(frozen=True)
class Dialect:
    dim: int
    separator: bytes  # between numbers
    after_word: bytes
    promised: int | None = None  # rows, if there is a word2vec header
    headings: int = 0  # lines before the first row, not counting blank ones
    quoted: bool = False  # words follow CSV quoting
    numbered: bool = False  # a column of row numbers comes first
    word_last: bool = False

    def straightened(self, line: bytes) -> bytes:
        """The line as a word and then its numbers."""
        if self.numbered:
            line = line.partition(self.separator)[2]
        if self.word_last:
            *numbers, word = line.rstrip(b"\r").split(self.separator, self.dim)
            line = self.separator.join([word, *numbers])
        return line

    def parse(self, line: bytes, number: int, reading: Reading) -> tuple[str, Floats]:
        """The slow, careful reading of one line. The word is all that precedes the last `dim` numbers."""
        place = f"line {number}"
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
        usual = [count for count in counts if count and 4 * counts[count] >= len(rows)]
        return max(usual, key=lambda count: (counts[count], count), default=0)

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
        return _with_word_last(lines, reading)
    elif len(rows) > 2 and all(re.match(rb"\s*-?\d+\.\d+(e[-+]?\d+)?[\s,;]", row) for row in rows[1:]):
        raise reading.error("line 1", "it has numbers but no words. Put a word at the start of each line.")
    reading.check_dim(dim, "line 1")
    tab_first = separator == b" " and all(b"\t" in row.strip() for row in rows)
    dialect = Dialect(
        dim, separator, b"\t" if tab_first else separator, header and header[0], int(bool(header)), separator in b",;"
    )
    return dialect if header else _with_column_names(dialect, lines)


def _with_word_last(lines: Sequence[bytes], reading: Reading) -> Dialect:
    for separator in (b"\t", b";", b","):
        dim = Counter(numbers_at_end([b"", *line.split(separator)[::-1]]) for line in lines).most_common(1)[0][0]
        if dim > 1 and lines[-1].count(separator) == dim:
            dialect = Dialect(dim, separator, separator, quoted=separator != b"\t", word_last=True)
            return _with_column_names(dialect, list(map(dialect.straightened, lines)))
    raise reading.error("line 1", "not an embedding. Each line should hold one word and its numbers, and no more.")


def _with_column_names(dialect: Dialect, lines: Sequence[bytes]) -> Dialect:
    """Recognise a line of column names, perhaps below a title: all words, or 0, 1, 2, ... as pandas writes."""
    separator, dim = dialect.separator, dialect.dim
    counting = [[b"%d" % n for n in range(first, first + dim)] for first in (0, 1)]
    for at, line in enumerate(lines[:-1]):
        cells = [cell.strip().strip(b'"') for cell in line.split(separator)]
        names, is_table = cells[-dim:], separator != b" "
        labelled = cells[0].lower() in (b"", b"word", b"words", b"token", b"term", b"key") or len(cells) == dim
        counts = names in counting and (labelled or (is_table and dim > 2))
        if counts or (len(names) == dim and all(names) and not any(map(_NUMBER.fullmatch, names))):
            firsts = [row.split(separator)[0].strip(b'"') for row in lines[at + 1 : at + 3]]
            numbered = len(cells) == dim + 2 and all(first.isdigit() for first in firsts)
            return replace(dialect, headings=at + 1, quoted=is_table or line.startswith(b'"'), numbered=numbered)
        if not is_table or sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > min(1, dim - 1):
            break  # a row, so nothing above it was a title
    return dialect
