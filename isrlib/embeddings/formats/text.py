"""GloVe, word2vec and fastText text, a block at a time.

NumPy checks the shape and characters of every line, and Arrow parses only the rows that are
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


def _block(lines: list[bytes], numbers: list[int], dialect: Dialect, reading: Reading) -> Block:
    if dialect.wordless:
        lines = [b"_" + dialect.separator + line.lstrip(b" ") for line in lines]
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
        if plain[at] and word and not dialect.quoted and not word.endswith(b"\t"):
            words.append(reading.word(word))
        else:
            name, parsed[at] = dialect.parse(lines[at], numbers[at], reading)
            words.append(name)

    def rows(chosen: Sequence[int]) -> Floats:
        all_plain = parsed.keys().isdisjoint(chosen)
        matrix = _numbers([bodies[at] for at in chosen], dialect) if all_plain and chosen else None
        return np.array([one(at) for at in chosen], np.float32).reshape(-1, dialect.dim) if matrix is None else matrix

    def one(at: int) -> Floats:
        row = parsed[at][None] if at in parsed else _numbers([bodies[at]], dialect)
        return dialect.parse(lines[at], numbers[at], reading)[1] if row is None else row[0]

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


def _numbers(bodies: list[bytes], dialect: Dialect) -> Floats | None:
    """None if any number is bad, so that the careful reading can name its line."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # By buffers, in and out: Arrow's own conversions import pandas, which takes longer than a small file.
    text = dialect.separator.join(bodies)
    ends = np.array([0, len(text)], np.int32)
    whole = pa.Array.from_buffers(pa.binary(), 1, [None, pa.py_buffer(ends), pa.py_buffer(text)])
    try:
        numbers = pc.split_pattern(whole, dialect.separator).values.cast(pa.float32())
    except pa.ArrowInvalid:
        return None
    matrix = np.frombuffer(numbers.buffers()[1], np.float32, len(numbers)).reshape(-1, dialect.dim)
    return matrix if np.isfinite(matrix).all() else None


def text_rows(matrix: Floats) -> Iterator[bytes]:
    """Each row as " 1.0 2.0". orjson prints the fewest digits that give the same float32, and fast."""
    import orjson

    for at in range(0, len(matrix), 128):
        text = np.frombuffer(orjson.dumps(matrix[at : at + 128], option=orjson.OPT_SERIALIZE_NUMPY), np.uint8)
        spaced = text - (text == ord(",")).view(np.uint8) * np.uint8(ord(",") - ord(" "))
        for row in spaced[:-2].tobytes().split(b"]"):
            yield b" " + row[2:]
