"""What every file format's reader shares: blocks of rows, limits, and repeated words."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from isrlib.core.vectors import Floats

MOST_DIMENSIONS = 65_536
LONGEST_LINE = 4 * 2**20  # bytes
BLOCK_VALUES = 2**21
WORD_NAMES = ("word", "words", "token", "term", "key")  # what a row of names calls the words


class Block(NamedTuple):
    """Some words, and a function that gives the float32 rows at chosen positions among them."""

    words: list[str]
    rows: Callable[[Sequence[int]], Floats]


class Seen:
    """The words met so far, as sorted 64-bit hashes: 8 bytes a word where a set would take 100."""

    def __init__(self) -> None:
        self._levels: list[np.ndarray] = []

    def new(self, words: Sequence[str]) -> list[int]:
        """Note these words, and return the positions of those not met before."""
        hashes, first = np.unique(np.fromiter(map(hash, words), np.int64, len(words)), return_index=True)
        for level in self._levels:
            fresh = level[np.minimum(np.searchsorted(level, hashes), len(level) - 1)] != hashes
            hashes, first = hashes[fresh], first[fresh]
        while self._levels and len(self._levels[-1]) <= 2 * len(hashes):
            hashes = np.concatenate([self._levels.pop(), hashes])
            hashes.sort(kind="stable")
        if len(hashes):
            self._levels.append(hashes)
        return np.sort(first).tolist()


Batches = Iterable[tuple[list[str], Floats]]
Shape = tuple[int, int]
