"""GloVe, word2vec and fastText text, and CSV or TSV with no column names, a block at a time.

NumPy checks the shape and characters of every line, and polars parses only the rows that are
asked for. A line that is in any way odd goes to `Dialect.parse`, which reads it or names it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import LONGEST_LINE, Block
from isrlib.embeddings.formats.dialect import Dialect, sniff
from isrlib.embeddings.formats.reading import Reading
from isrlib.embeddings.formats.vocabulary import check_length, read_vocabulary

FEW_ROWS = 64  # not worth importing polars for


def read_text(stream: IO[bytes], reading: Reading) -> Iterator[Block]:
    chunks = _lines(stream, reading)
    first: list[bytes] = []
    for lines in chunks:
        first += lines
        if len(first) > 100 and any(line.strip() for line in first):
            break
    sample = [line for line in first[:100_000] if line.strip()][:25]
    if not sample:
        raise reading.error("", "the file is empty. Get it again.")
    dialect = sniff(sample, reading)
    for heading in sample[: dialect.headings]:
        first[first.index(heading)] = b""
    done, found, last_word = 0, 0, ""
    vocabulary = read_vocabulary(reading) if dialect.wordless else None
    for lines in chain([first], chunks):
        if dialect.quoted:
            _join_quoted(lines, dialect)
        numbers = [done + at for at, line in enumerate(lines, 1) if line.strip(b" \t\r" + dialect.separator)]
        if numbers:
            block = _block([lines[number - done - 1] for number in numbers], numbers, dialect, reading)
            last_word = block.words[-1]
            if vocabulary is not None:
                block = block._replace(words=vocabulary[found : found + len(numbers)])
            if len(block.words) == len(numbers):
                yield block
        done, found = done + len(lines), found + len(numbers)
    if dialect.promised is not None:
        reading.check_count(dialect.promised, found, last_word)
    if vocabulary is not None:
        check_length(vocabulary, found, reading)


def _lines(stream: IO[bytes], reading: Reading) -> Iterator[list[bytes]]:
    data = stream.read(reading.block_bytes).removeprefix(b"\xef\xbb\xbf")
    end = b"\r" if b"\r" in data and b"\n" not in data[:-1] else b"\n"
    rest, count = b"", 0
    while data:
        lines = _split(data, end)
        lines[0] = rest + lines[0]
        if max(map(len, lines)) > LONGEST_LINE:
            at = next(at for at, line in enumerate(lines, count + 1) if len(line) > LONGEST_LINE)
            raise reading.error(
                f"line {at}", f"longer than the limit of {LONGEST_LINE >> 20} MB. Check that this is an embedding."
            )
        rest = lines.pop()
        data = stream.read(reading.block_bytes)
        # A line that opens a quote may belong with the next: keep the two in one block.
        if data and lines and lines[-1].startswith(b'"') and lines[-1].count(b'"') % 2:
            data, rest = lines.pop() + end + rest + data, b""
        count += len(lines)
        yield lines
    yield [rest]


def _split(data: bytes, end: bytes) -> list[bytes]:
    """`data.split(end)`, but `find` is three times as fast on long lines."""
    lines, start = [], 0
    while (stop := data.find(end, start)) >= 0:
        lines.append(data[start:stop])
        start = stop + 1
    return [*lines, data[start:]]


def _join_quoted(lines: list[bytes], dialect: Dialect) -> None:
    """Rejoin a quoted word that holds a line break, leaving a blank so that lines keep their numbers."""
    for at in range(len(lines) - 1):
        line = lines[at]
        if line.startswith(b'"') and line.count(b'"') % 2 and line.count(dialect.separator) < dialect.dim:
            lines[at : at + 2] = b"", line + b"\n" + lines[at + 1]


def _block(lines: list[bytes], numbers: list[int], dialect: Dialect, reading: Reading) -> Block:
    lines = list(map(dialect.straightened, lines))
    parts = [line.partition(dialect.after_word) for line in lines]
    bodies = [body.rstrip(b" \t\r") for _, _, body in parts]
    # Where every row is going to be parsed, that will find what is wrong inside it. Its shape is enough for now.
    plain = (
        [body.count(dialect.separator) == dialect.dim - 1 for body in bodies]
        if reading.all_parsed
        else _plain(bodies, dialect)
    )
    words, parsed = [], {}
    for at, (word, _, _) in enumerate(parts):
        if plain[at] and word and not (dialect.quoted and word.startswith(b'"')) and not word.endswith(b"\t"):
            words.append(reading.word(word))
        else:
            name, parsed[at] = dialect.parse(lines[at], numbers[at], reading)
            words.append(name)

    def slowly(at: int) -> Floats:
        row = parsed[at] if at in parsed else _numbers(bodies[at], dialect)
        return dialect.parse(lines[at], numbers[at], reading)[1] if row is None else row

    def rows(chosen: Sequence[int]) -> Floats:
        quick = [at for at in chosen if at not in parsed]
        matrix = _with_polars([bodies[at] for at in quick], dialect) if len(quick) > FEW_ROWS else None
        if matrix is None:
            return np.array([slowly(at) for at in chosen], np.float32).reshape(-1, dialect.dim)
        if len(quick) == len(chosen):
            return matrix
        ready = iter(matrix)
        return np.array([parsed[at] if at in parsed else next(ready) for at in chosen])

    return Block(words, rows)


def _plain(bodies: list[bytes], dialect: Dialect) -> np.ndarray:
    """Which lines are exactly `dim` fields, made only of the characters of numbers."""
    ends = np.cumsum([len(body) + 1 for body in bodies])
    data = np.frombuffer(dialect.separator.join([*bodies, b""]), np.uint8)
    gaps = data == dialect.separator[0]
    starts = [0, *ends.tolist()]
    plain = np.array([np.count_nonzero(gaps[a:b]) == dialect.dim for a, b in zip(starts, starts[1:], strict=False)])
    shifted = data - np.uint8(ord("-"))  # "-", ".", "/" and the digits become 0 to 12
    usual = shifted <= 12
    usual[1:] |= gaps[1:] & (shifted[:-1] > 2) & ~gaps[:-1]  # a field ends in a digit, so none is empty
    rare = np.flatnonzero(~usual)
    exponent = np.isin(data[rare], list(b"eE+")) & ~gaps[np.minimum(rare + 1, len(data) - 1)]
    plain[np.searchsorted(ends, rare[~exponent], side="right")] = False
    return plain


def _numbers(body: bytes, dialect: Dialect) -> Floats | None:
    """None if the careful reading is needed."""
    try:
        with np.errstate(over="raise"):
            row = np.array(body.split(dialect.separator), np.float64).astype(np.float32)
    except (ValueError, FloatingPointError):
        return None
    return row if np.isfinite(row).all() and b"_" not in body else None  # Python reads 1_0 as a number


def _with_polars(bodies: list[bytes], dialect: Dialect) -> Floats | None:
    """None if any number is bad, so that the slow reading can name its line."""
    import polars as pl

    schema = {str(column): pl.Float32 for column in range(dialect.dim)}
    try:
        frame = pl.read_csv(
            b"\n".join(bodies), has_header=False, separator=dialect.separator.decode(), quote_char=None, schema=schema
        )
    except pl.exceptions.PolarsError:
        return None
    matrix = frame.to_numpy(order="c", writable=True)
    return matrix if np.isfinite(matrix).all() else None


def text_rows(matrix: Floats) -> Iterator[bytes]:
    """Each row as " 1.0 2.0". orjson prints the fewest digits that give the same float32, and fast."""
    import orjson

    for at in range(0, len(matrix), 128):
        text = np.frombuffer(orjson.dumps(matrix[at : at + 128], option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
        spaced = text - (text == ord(",")).view(np.uint8) * np.uint8(ord(",") - ord(" "))
        for row in spaced[:-2].tobytes().split(b"]"):
            yield b" " + row[2:]
