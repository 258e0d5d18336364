"""How a text embedding is laid out, judged from its first lines, and how to read any one line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import WORD_NAMES
from isrlib.embeddings.formats.reading import Reading
from isrlib.errors import shown
from isrlib.text_files import separator_of

_NUMBER = re.compile(rb' *"?[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)"? *', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    dim: int
    separator: bytes  # between numbers
    after_word: bytes
    promised: int | None = None  # rows, if there is a word2vec header
    headings: int = 0  # lines before the first row, not counting blank ones
    quoted: bool = False  # as R writes the words
    wordless: bool = False  # the words are in another file

    def parse(self, line: bytes, number: int, reading: Reading) -> tuple[str, Floats]:
        """The slow, careful reading of one line. The word is all that precedes the last `dim` numbers."""
        place = f"line {number}"
        fields = line.rstrip(b" \t\r" + self.separator).rsplit(self.separator, self.dim)
        by_whitespace = self.separator == b" " or (self.separator == b"\t" and len(fields) <= self.dim)
        if by_whitespace:
            fields = line.strip().rsplit(None, self.dim)
            if len(fields) == self.dim and line[:1].isspace() and all(map(_NUMBER.fullmatch, fields)):
                fields.insert(0, line[: len(line) - len(line.lstrip()) - 1])  # a token of white space, or an empty one
        if len(fields) <= self.dim:
            found = numbers_at_end([b"", *fields])
            raise reading.error(
                place,
                f"{found} number{'s' * (found != 1)} where a word and {self.dim} belong. The row is short or the "
                "file is cut; repair it.",
            )
        word, values = fields[0], fields[1:]
        bad = [value for value in values if not _NUMBER.fullmatch(value)]
        if bad:
            raise reading.error(
                place,
                f"{shown(bad[0].decode(errors='replace'))} stands where a number belongs. Repair or remove that row.",
            )
        tail = word.rsplit(None if by_whitespace else self.separator, 1)
        if self.quoted:
            word = word[1:-1].replace(b'\\"', b'"')
        elif len(tail) == 2 and (_NUMBER.fullmatch(tail[1]) and not tail[1].isdigit() or _holds_a_row(word, self)):
            raise reading.error(
                place,
                f"more than the {self.dim} numbers that belong. Two rows may share the line. Repair it; if its word"
                " ends in a number, join the parts with _.",
            )
        if not word and not by_whitespace:
            raise reading.error(place, "the row has no word. Give it one, or remove it.")
        text = b" ".join(values).replace(b'"', b"").replace(b",", b".")
        with np.errstate(over="ignore"):
            row = np.array(text.split(), np.float64).astype(np.float32)
        name = reading.word(word)
        if not np.isfinite(row).all():
            raise reading.error(place, f"{shown(name)} has NaN or infinity. Remove or repair that row.")
        return name, row


def _holds_a_row(word: bytes, dialect: Dialect) -> bool:
    """Whether what precedes a line's numbers has numbers of its own, as when a line end is lost."""
    fields = word.split(None if dialect.separator in b" \t" else dialect.separator)[1:]
    decimals = sum(bool(re.match(rb"[-+]?\d*[.,]\d", field)) for field in fields)
    return decimals >= min(2, dialect.dim) or sum(bool(_NUMBER.fullmatch(field)) for field in fields) >= max(
        2, dialect.dim - 1
    )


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

    separator = separator_of([row.decode("latin-1") for row in rows])[0].encode()
    spaces_divide_more = width(b" ") >= max(width(separator), 1)
    if spaces_divide_more and (separator == b"," or width(separator) < 2):  # a tab or a semicolon is no accident
        separator = b" "
    dim = header[1] if header else width(separator)
    if header:
        reading.check_header(*header, least_bytes_per_value=2)
    elif not dim:
        raise reading.error("line 1", "not an embedding. Each line should hold one word and its numbers, and no more.")
    elif len(rows) > 2 and all(re.match(rb"\s*-?\d+\.\d+(e[-+]?\d+)?[\s,;]", row) for row in rows[1:]):
        if reading.asked.vocab is None:
            raise reading.error(
                "line 1", "it has numbers but no words. Put a word at the start of each line, or pass --vocab."
            )
        return Dialect(dim=dim + 1, separator=separator, after_word=separator, wordless=True)
    reading.check_dim(dim, "line 1")
    tab_first = separator == b" " and all(b"\t" in row.strip() for row in rows)
    dialect = Dialect(
        dim=dim,
        separator=separator,
        after_word=b"\t" if tab_first else separator,
        promised=header and header[0],
        headings=int(bool(header)),
    )
    return dialect if header else _with_column_names(dialect, lines)


def _with_column_names(dialect: Dialect, lines: Sequence[bytes]) -> Dialect:
    """Recognise a first line of names between spaces, as R writes. Other tables never come here."""
    cells = [cell.strip(b'"') for cell in lines[0].split()]
    names, counting = cells[-dialect.dim :], [[b"%d" % n for n in range(at, at + dialect.dim)] for at in (0, 1)]
    labelled = len(cells) == dialect.dim or cells[0].lower().decode("latin-1") in WORD_NAMES
    named = (names in counting and labelled) or (len(names) == dialect.dim and not any(map(_NUMBER.fullmatch, names)))
    if named and len(lines) > 1 and dialect.separator == b" ":
        return replace(dialect, headings=1, quoted=lines[0].startswith(b'"'))
    return dialect
