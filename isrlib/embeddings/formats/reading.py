"""One pass over a file: what the user asked for, what was found on the way, and the checks that all formats share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from isrlib.embeddings.formats.blocks import BLOCK_VALUES, MOST_DIMENSIONS, Block
from isrlib.errors import IsrError, listing, shown, warn
from isrlib.files import PathLike
from isrlib.text_files import best_reading


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What the user said about a file. `load_embedding` describes each."""

    vocab: PathLike | None = None
    allow_pickle: bool = False
    word_column: str | None = None
    vector_column: str | None = None
    as_is: bool = False


@dataclass
class Observations:
    """What a pass has found out about its file so far."""

    size: int | None = None  # in bytes, unless it is compressed
    delimited: bool = False  # it is CSV or TSV
    parquet_options: dict[str, str | bool] = field(default_factory=dict)  # that write a file as this one was
    undecodable: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)  # neither the words nor the vectors
    doubtful_columns: list[str] = field(default_factory=list)  # those of them that might have been dimensions

    def report(self, file: Path) -> None:
        if self.undecodable:
            warn(f"{file} has undecodable words (not valid UTF-8), read as: {listing(self.undecodable)}.")
        if self.doubtful_columns:
            names = listing(self.doubtful_columns)
            warn(f"In {file}, {names} is not taken for a dimension. To choose the columns, use --vector.")
        if self.repeated:
            warn(f"{file} repeats {listing(dict.fromkeys(self.repeated))}; the first row of each stands.")


@dataclass(frozen=True)
class Reading:
    file: Path
    asked: FileOptions = FileOptions()
    block_bytes: int = 2**20  # which fits the processor's cache
    all_parsed: bool = False  # every number will be, in this pass or a later one
    found: Observations = field(default_factory=Observations)

    def error(self, place: str, cause: str) -> IsrError:
        return IsrError(f"{self.file}{', ' + place if place else ''}: {cause}")

    def word(self, raw: bytes) -> str:
        try:
            return raw.decode()
        except UnicodeDecodeError:  # saved on Windows, or cut inside a character, as the word2vec tool cuts long words
            word = best_reading(raw).unicode_markup or ""
            self.found.undecodable.append(word)
            return word

    def check_dim(self, dim: int, place: str = "") -> None:
        if not 0 < dim <= MOST_DIMENSIONS:
            raise self.error(
                place, f"vectors of {dim:,} dimensions; isrlib takes 1 to {MOST_DIMENSIONS:,}. Check the file."
            )

    def check_header(self, rows: int, dim: int, least_bytes_per_value: int) -> None:
        """Refuse an impossible header at once. A small file is read instead, to count its rows."""
        self.check_dim(dim, "line 1")
        size = self.found.size
        if size is not None and 2**20 < size < rows * dim * least_bytes_per_value:
            raise self.error(
                "line 1",
                f"{rows} rows promised, more than its {size:,} bytes can hold. It is cut short; get it again.",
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
        if not self.asked.allow_pickle:
            fix = "If you trust it, pass --allow-pickle (allow_pickle=True)."
            raise self.error("", f"{cause}, and loading one can run any code. {fix}")
