"""word2vec's binary format: a header line, then each word, a space and its float32 values."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import LONGEST_LINE, Block, Reading
from isrlib.embeddings.formats.dialect import word2vec_header


def read_binary(stream: IO[bytes], reading: Reading) -> Iterator[Block]:
    promised, dim = word2vec_header(stream.readline(100)) or (0, 0)
    reading.check_header(promised, dim, least_bytes_per_value=4)
    data, found = b"", 0
    while more := stream.read(reading.block_bytes):
        data += more
        at, words, values = 0, [], []
        while 0 <= (space := data.find(b" ", at)) <= len(data) - 1 - 4 * dim:
            words.append(reading.word(data[at:space].lstrip(b"\n")))
            at = space + 1 + 4 * dim
            values.append(data[space + 1 : at])
        data = data[at:]
        if len(data) > LONGEST_LINE or "" in words:
            raise reading.error(
                f"row {found + [*words, ''].index('') + 1}",
                "no word where one belongs. The file is damaged; get it again.",
            )
        if words:
            yield reading.block(words, np.frombuffer(b"".join(values), "<f4").reshape(-1, dim), found)
        found += len(words)
    reading.check_count(promised, found)
    if data.strip():
        raise reading.error(f"row {found + 1}", "bytes follow the last row. The file is damaged; get it again.")


def binary_rows(matrix: Floats) -> Iterator[bytes]:
    return (b" " + row.tobytes() for row in matrix)
