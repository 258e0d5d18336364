"""Which of a table's columns hold the vectors, the words and a label."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pyarrow as pa

from isrlib.core.vectors import Floats
from isrlib.embeddings.cells import kind_of, lengths, like, lists_of, numbers_of, unreadable
from isrlib.embeddings.formats.blocks import Block
from isrlib.embeddings.formats.parquet import in_number_order
from isrlib.embeddings.formats.reading import Reading
from isrlib.errors import AS_IS, IsrError, listing, shown, unknown

_WORDS = r"(?i)(word|token|term|key|text)s?"
_ROW_NUMBERS = r"|Unnamed: \d+|__index_level_\d+__"
_NO_DIMENSION = r"(?i).*(count|freq|index|rank|label|score|weight).*|(.*_)?(id|idx|n|tf|df|idf|row)"


def place_of(batch: Any, name: str, reading: Reading) -> int:
    names = batch.schema.names
    fitting = [at for at, each in enumerate(names) if each == name]
    fitting = fitting or [at for at, each in enumerate(names) if each.casefold() == name.casefold()]
    if len(fitting) > 1:
        raise reading.error("", f"two columns are called {shown(name)}. Rename one.")
    if not fitting:
        raise unknown(f"{reading.file} has no column {name!r}.", name, names, "columns")
    return fitting[0]


def matching(names: list[str], pattern: str) -> list[int]:
    """The columns of this name or pattern; or if there are none, those that differ from it only in case."""
    exactly = [at for at, name in enumerate(names) if name == pattern or fnmatchcase(name, pattern)]
    return exactly or [at for at, name in enumerate(names) if fnmatchcase(name.casefold(), pattern.casefold())]


def with_fields(batch: pa.RecordBatch) -> pa.Table:
    """The batch with each field of a record as a column of its own, such as payload.gender."""
    table = pa.table(batch)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


@dataclass(frozen=True)
class VectorColumns:
    """One column with a vector in each cell, or a column for each dimension."""

    places: list[int]
    in_cells: bool
    dim: int
    reading: Reading

    @classmethod
    def of(cls, batch: Any, reading: Reading, words: int | None = None) -> "VectorColumns":
        """Those that the user named, with * for any letters; or else the only ones that can be meant."""
        names, kinds = batch.schema.names, list(map(kind_of, batch.columns))
        if reading.asked.vector_column is None:
            places = _guessed(batch, kinds, reading, words)
        else:
            places = _matching(batch, reading.asked.vector_column, reading, words)
        first, name = batch.column(places[0]), listing(names[at] for at in places)
        if len(places) == 1:
            _refuse_unreadable(first, name, reading)
        in_cells = len(places) == 1 and kinds[places[0]] == "vector"
        if not in_cells and sum(kinds[at] == "number" for at in places) < 2:
            if len(places) > 1:
                fix = "Write them like -1.5, with a hyphen for the minus, or name other columns with --vector."
                raise reading.error("", f"most cells of {name} are not plain numbers. {fix}")
            raise reading.error("", f"{name} holds no vectors. Name their column with --vector.")
        dim = int(np.median(lengths(lists_of(first)))) if in_cells else len(places)
        if not dim:
            raise reading.error("", f"most cells of {name} are empty, or hold several vectors. Give each row one.")
        reading.check_dim(dim)
        return cls(places=_in_order(places, names), in_cells=in_cells, dim=dim, reading=reading)

    def matrix(self, batch: Any, done: int) -> Floats:
        """The batch's vectors, which follow `done` rows."""
        if self.in_cells:
            column = batch.column(self.places[0])
            _refuse_unreadable(column, batch.schema.names[self.places[0]], self.reading)
            lists = lists_of(column)
            self._refuse(lengths(lists) != self.dim, done)
            matrix = numbers_of(lists.flatten()).reshape(-1, self.dim)
        else:
            matrix = np.column_stack([numbers_of(batch.column(at)) for at in self.places])
        self._refuse(~np.isfinite(matrix).all(axis=1), done)
        return matrix

    def _refuse(self, wrong: Any, done: int) -> None:
        if wrong.any():
            place = f"row {done + wrong.argmax() + 1}"
            raise self.reading.error(place, f"its vector needs {self.dim} finite numbers. Repair or remove that row.")

    def replaced(self, batch: Any, matrix: Floats) -> Any:
        """The batch with these vectors, in their columns' own types but that integers and text become floats."""
        if not self.in_cells and matrix.shape[1] != self.dim:
            raise IsrError("A table with a column for each dimension cannot lose one. Put each vector in one cell.")
        columns, fields = batch.columns, list(batch.schema)
        for at, values in zip(self.places, [matrix] if self.in_cells else matrix.T, strict=True):
            columns[at] = like(fields[at].type, values)
            fields[at] = fields[at].with_type(columns[at].type)
        return pa.record_batch(columns, pa.schema(fields, batch.schema.metadata))


def _refuse_unreadable(column: pa.Array, name: str, reading: Reading) -> None:
    cause = unreadable(column)
    if cause:
        raise reading.error("", f"{name} holds {cause}.")


def _family(name: str) -> str:
    """What d0, d1 and d2 share."""
    return re.sub(r"\d+", "0", name)


def _matching(batch: Any, wanted: str, reading: Reading, words: int | None) -> list[int]:
    """A pattern must not take a stray, such as doc_id among d0, d1 and d2."""
    names = batch.schema.names
    places = [at for at in matching(names, wanted) if at != words]
    if not (places and re.search(r"[*?[]", wanted)) or wanted in names:
        return [place_of(batch, wanted, reading)]
    sizes = Counter(_family(names[at]) for at in places)
    largest, size = sizes.most_common(1)[0]
    others = [names[at] for at in places if _family(names[at]) != largest]
    if size > 1 and others and not reading.asked.as_is:
        narrower = largest.replace("0", "[0-9]*")
        doubt = f"--vector {wanted!r} also takes {listing(others)} for a dimension. If that is none, give {narrower!r}."
        raise reading.error("", f"{doubt} If it is one, number it like the rest, or {AS_IS}.")
    return places


def _in_order(places: list[int], names: list[str]) -> list[int]:
    """Numbered columns go by their numbers, so that d0, d1, d10 meet the right dimensions of a map."""
    one_family = len({_family(names[at]) for at in places}) == 1
    return sorted(places, key=lambda at: in_number_order(names[at])) if one_family else places


def _guessed(batch: Any, kinds: list[str], reading: Reading, words: int | None) -> list[int]:
    names = batch.schema.names
    numbers = [
        at
        for at, kind in enumerate(kinds)
        if kind == "number" and at != words and not re.fullmatch(_ROW_NUMBERS, names[at])
    ]
    families: dict[str, list[int]] = {}
    for at, name in enumerate(names):  # of any kind, so that a damaged dimension is refused and not left out
        if re.search(r"\d", name) and at != words and not re.fullmatch(_ROW_NUMBERS, name):
            families.setdefault(_family(name), []).append(at)
    choices = [[at] for at, kind in enumerate(kinds) if kind == "vector"] or [
        f for f in families.values() if len({*f} & {*numbers}) > 1
    ]
    if not choices and len(numbers) > 1:  # such as x, y and z
        doubtful = (
            re.fullmatch(_NO_DIMENSION, names[at]) or not (numbers_of(batch.column(at)) % 1).any() for at in numbers
        )
        choices = [] if any(doubtful) else [numbers]
    if len(choices) != 1:
        raise reading.error(
            "",
            f"which of its columns ({listing(names, 20)}) hold the vectors? Say so with --vector NAME, or 'PREFIX*'.",
        )
    return choices[0]


def word_column(batch: Any, reading: Reading) -> int:
    """The one that the user named; or else the only one that can be meant."""
    if reading.asked.word_column is not None:
        return place_of(batch, reading.asked.word_column, reading)
    names, kinds = batch.schema.names, list(map(kind_of, batch.columns))
    named = [at for at, name in enumerate(names) if re.fullmatch(_WORDS, name) and kinds[at] in ("text", "number")]
    texts = [at for at, kind in enumerate(kinds) if kind == "text"]
    ids = [
        at
        for at, name in enumerate(names)
        if re.fullmatch(f"(?i)id|node|{_ROW_NUMBERS}", name) and kinds[at] == "number"
    ]
    choices = [at for at in named if names[at].lower() in ("word", "token", "term")] or named or texts or ids
    fix = "Name the words' column with --word-column; to keep every row and column of a table, use --vector."
    if len(choices) != 1:
        raise reading.error("", f"which of its columns ({listing(names, 20)}) holds the words? {fix}")
    if 2 * len(batch.column(choices[0]).unique()) <= batch.num_rows > 3:
        cause = f"{shown(names[choices[0]])} repeats its values, as a label does. Its columns are {listing(names, 20)}."
        raise reading.error("", f"{cause} {fix}")
    return choices[0]


def as_blocks(batches: Iterator[Any], reading: Reading) -> Iterator[Block]:
    """A table as an embedding: each row's word and its vector."""
    done, vectors, words_at = 0, None, 0
    for batch in batches:
        if vectors is None:
            words_at = word_column(batch, reading)
            vectors = VectorColumns.of(batch, reading, words_at)
            _note_other_columns(batch, words_at, vectors, reading)
        words = batch.column(words_at).cast(pa.string()).to_pylist()
        blank = [at for at, word in enumerate(words) if not word]
        if blank:
            raise reading.error(f"row {done + blank[0] + 1}", "it has no word. Give it one, or remove it.")
        yield reading.block(words, vectors.matrix(batch, done), done)
        done += len(words)


def _note_other_columns(batch: Any, words_at: int, vectors: VectorColumns, reading: Reading) -> None:
    guessed = not vectors.in_cells and reading.asked.vector_column is None
    for at, name in enumerate(batch.schema.names):
        if at not in (words_at, *vectors.places) and not re.fullmatch(_ROW_NUMBERS, name):
            reading.found.unread_columns.append(name)
            if guessed and kind_of(batch.column(at)) == "number":
                reading.found.doubtful_columns.append(name)
