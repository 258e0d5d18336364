"""What every file format's reader shares: blocks of rows, limits, and repeated words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, shown, warn

MOST_DIMENSIONS = 65_536
LONGEST_LINE = 4 * 2**20  # bytes
BLOCK_VALUES = 2**21
WORD_NAMES = ("word", "words", "token", "term", "key")  # what a row of names calls the words


class Block(NamedTuple):
    """Some words, and a function that gives the float32 rows at chosen positions among them."""

    words: list[str]
    rows: Callable[[Sequence[int]], Floats]


@dataclass
class Reading:
    """One pass over a file: how to read it, and what was odd about it."""

    file: Path
    size: int | None = None  # in bytes, unless it is compressed
    vocab: Path | None = None
    allow_pickle: bool = False
    block_bytes: int = 2**23
    all_parsed: bool = False  # in this pass or a later one
    undecodable: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    delimited: bool = False  # found to be CSV or TSV
    words: str | None = None  # a table's column of words, if the user named it
    vector: str | None = None  # and that of its vectors
    unread: dict[str, str] = field(default_factory=dict)  # its other columns, with their kinds
    doubtful: bool = False  # whether a column of numbers among those might have been a dimension

    def error(self, place: str, cause: str) -> IsrError:
        return IsrError(f"{self.file}{', ' + place if place else ''}: {cause}")

    def word(self, raw: bytes) -> str:
        try:
            return raw.decode()
        except UnicodeDecodeError as error:
            # The word2vec tool cuts long words inside a character; otherwise suspect Windows.
            cut = error.reason == "unexpected end of data" and (
                error.start < len(raw) - 1 or raw[-1] < 0xE0 or not raw[:-1].isascii()
            )
            word = raw.decode("utf-8" if cut else "cp1252", errors="replace")
            self.undecodable.append(word)
            return word

    def check_dim(self, dim: int, place: str = "") -> None:
        if not 0 < dim <= MOST_DIMENSIONS:
            raise self.error(
                place, f"vectors of {dim:,} dimensions; isrlib takes 1 to {MOST_DIMENSIONS:,}. Check the file."
            )

    def check_header(self, rows: int, dim: int, least_bytes_per_value: int) -> None:
        """Refuse an impossible header at once. A small file is read instead, to count its rows."""
        self.check_dim(dim, "line 1")
        if self.size is not None and 2**20 < self.size < rows * dim * least_bytes_per_value:
            raise self.error(
                "line 1",
                f"{rows} rows promised, more than its {self.size:,} bytes can hold. It is cut short; get it again.",
            )

    def check_count(self, promised: int, found: int, last_word: str = "") -> None:
        if found != promised and (found, last_word) != (promised + 1, "<unk>"):  # GloVe's header leaves that out
            fix = "It is cut short; get it again" if found < promised else "Correct the header, or delete it"
            raise self.error("line 1", f"{promised} rows promised, {found} found. {fix}.")

    def block(self, words: list[str], values: np.ndarray, first_row: int) -> Block:
        """A block of rows that are already numbers."""
        with np.errstate(over="ignore"):
            matrix = np.asarray(values, np.float32)
        if not np.isfinite(matrix).all():
            at = int(np.isfinite(matrix).all(axis=1).argmin())
            raise self.error(
                f"row {first_row + at + 1}", f"{shown(words[at])} has NaN or infinity. Remove or repair that row."
            )
        return Block(words, lambda chosen: matrix if chosen == range(len(matrix)) else matrix[list(chosen)])

    def blocks(self, words: Sequence[str], matrix: np.ndarray) -> Iterator[Block]:
        self.check_dim(matrix.shape[1])
        step = BLOCK_VALUES // matrix.shape[1]
        for at in range(0, len(words), step):
            yield self.block(list(words[at : at + step]), matrix[at : at + step], at)

    def require_trust(self, cause: str) -> None:
        if not self.allow_pickle:
            fix = "If you trust it, pass --allow-pickle (allow_pickle=True)."
            raise self.error("", f"{cause}, and loading one can run any code. {fix}")

    def report(self) -> None:
        if self.undecodable:
            warn(f"{self.file} has undecodable words (not valid UTF-8), read as: {listing(self.undecodable)}.")
        if self.doubtful and (numbers := [name for name, kind in self.unread.items() if kind == "number"]):
            warn(
                f"In {self.file}, {listing(numbers)} is not taken for a dimension. To choose the columns, use --vector."
            )
        if self.repeated:
            warn(f"{self.file} repeats {listing(dict.fromkeys(self.repeated))}; the first row of each stands.")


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
