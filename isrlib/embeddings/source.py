"""An embedding that can be gone through a block at a time, on disk or in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from isrlib.core.made_by import MadeBy
from isrlib.core.vectors import Floats, Vectors, WordVectors, loose, take
from isrlib.embeddings.formats.blocks import BLOCK_VALUES, Block
from isrlib.embeddings.formats.reading import FileOptions, Reading
from isrlib.embeddings.reader import read_blocks
from isrlib.files import PathLike, existing_file

NEAR_MATCH_WORDS = 500_000
Item = TypeVar("Item")


@dataclass(frozen=True)
class Survey:
    """What one pass finds: the rows asked for, the whole's shape, and words to suggest from."""

    rows: WordVectors
    shape: tuple[int, int]
    first_words: list[str]


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Make the next item on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


class Source(ABC):
    made_by: MadeBy | None = None

    @abstractmethod
    def blocks(self, *, parse_all: bool) -> Iterator[Block]: ...

    def survey(self, words: Iterable[str] = (), head: int | None = 0, limit: int | None = None) -> Survey:
        """Go through the first `limit` rows, keeping the first `head` (None: all) and any spelling of `words`."""
        wanted = set(map(loose, words))
        kept: list[str] = []
        first_words: list[str] = []
        values, count, dim = bytearray(), 0, 0
        for block in self.blocks(parse_all=head is None):
            listed = block.words if limit is None else block.words[: limit - count]
            front = len(listed) if head is None else min(len(listed), max(0, head - count))
            chosen = [
                *range(front),
                *(at for at in range(front, len(listed)) if wanted and loose(listed[at]) in wanted),
            ]
            if chosen or not dim:
                rows = np.ascontiguousarray(block.rows(chosen), np.float32)
                values += rows.tobytes()  # grows in place, where joining blocks would need the memory twice
                dim = rows.shape[1]
            kept += [listed[at] for at in chosen]
            first_words += listed[: NEAR_MATCH_WORDS - len(first_words)]
            count += len(listed)
            if count == limit:
                break
        self.surveyed()
        found = WordVectors(kept, np.frombuffer(values, np.float32).reshape(-1, dim))
        found.made_by = self.made_by
        return Survey(rows=found, shape=(count, dim), first_words=first_words)

    def surveyed(self) -> None:  # noqa: B027 (a hook that most sources do not need)
        """Warn of whatever was odd."""

    def load(self) -> WordVectors:
        return self.survey(head=None).rows

    def batches(self) -> Iterator[tuple[list[str], Floats]]:
        """Every word and row."""
        return ahead((block.words, block.rows(range(len(block.words)))) for block in self.blocks(parse_all=True))


class FileSource(Source):
    def __init__(self, path: PathLike, options: FileOptions | None = None, *, to_rewrite: bool = False) -> None:
        self.reading = Reading(existing_file(path), options or FileOptions())  # the latest pass
        self._to_rewrite = to_rewrite

    def blocks(self, *, parse_all: bool) -> Iterator[Block]:
        self.reading = Reading(self.reading.file, self.reading.asked, all_parsed=parse_all or self._to_rewrite)
        return read_blocks(self.reading)

    def surveyed(self) -> None:
        self.reading.found.report(self.reading.file)


class MemorySource(Source):
    """Keys that share a row each get their own, since files have no way to share one."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        self.made_by = getattr(vectors, "made_by", None)

    def blocks(self, *, parse_all: bool) -> Iterator[Block]:
        keys = list(self.vectors.key_to_index)
        step = max(1, BLOCK_VALUES // self.vectors.vectors.shape[1])
        for at in range(0, len(keys), step):
            yield Block(list(map(str, keys[at : at + step])), partial(self._rows, keys[at : at + step]))

    def _rows(self, keys: list[str], chosen: Iterable[int]) -> Floats:
        return take(self.vectors, [keys[at] for at in chosen]).vectors
