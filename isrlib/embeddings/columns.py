"""Which of a table's columns hold the vectors, the words and a label."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from isrlib.core.vectors import Floats
from isrlib.embeddings.cells import kind_of, lengths, like, lists_of, numbers_of, unreadable
from isrlib.embeddings.formats.parquet import in_number_order
from isrlib.embeddings.formats.reading import Block, Reading, finite_rows
from isrlib.errors import AS_IS, IsrError, listing, shown, unknown

_ROW_NUMBERS = r"|Unnamed: \d+|__index_level_\d+__"
_WORDS = {  # the names and the kinds of column that may hold the words, the likeliest first
    "(?i)word|token|term": ("text", "number"),
    "(?i)(word|token|term|key|text)s?": ("text", "number"),
    "(?s).*": ("text",),
    f"(?i)id|node|{_ROW_NUMBERS}": ("number",),
}


def matching(names: list[str], pattern: str) -> list[int]:
    """The columns that fit this pattern; or if there are none, those that differ from it only in case."""
    exactly = [at for at, name in enumerate(names) if fnmatchcase(name, pattern)]
    return exactly or [at for at, name in enumerate(names) if fnmatchcase(name.casefold(), pattern.casefold())]


def place_of(names: list[str], name: str, reading: Reading) -> int:
    fitting = matching(names, glob.escape(name))
    if len(fitting) > 1:
        raise reading.error(f"two columns are called {shown(name)}. Rename one.")
    if not fitting:
        raise unknown(f"{reading.file} has no column {name!r}.", name, names, "columns")
    return fitting[0]


def with_fields(batch: pa.RecordBatch) -> pa.Table:
    """The batch with each field of a record as a column of its own, such as payload.gender."""
    table = pa.table(batch)
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


class VectorColumns:
    """One column with a vector in each cell, or a column for each dimension.

    They are those that the user named, with * for any letters; or else the only ones that can be meant.
    """

    def __init__(self, batch: pa.RecordBatch, reading: Reading, words: int | None = None) -> None:
        names, kinds = batch.schema.names, list(map(kind_of, batch.columns))
        wanted = reading.asked.vector
        self.reading = reading
        self.places = (
            _guessed(names, kinds, reading, words) if wanted is None else _named(names, wanted, reading, words)
        )
        self.names = [names[at] for at in self.places]
        self.in_cells = len(self.places) == 1
        self.dim = len(self.places)
        if self.in_cells:
            column = self._column(batch)
            if kind_of(column) != "vector":
                raise reading.error(f"{listing(self.names)} holds no vectors. Name their column with --vector.")
            self.dim = int(np.median(lengths(lists_of(column))))
            if not self.dim:
                cause = f"most cells of {listing(self.names)} are empty, or hold several vectors."
                raise reading.error(f"{cause} Give each row one.")
        elif sum(kinds[at] == "number" for at in self.places) < 2:
            raise reading.error(
                f"most cells of {listing(self.names)} are not plain numbers. Write them like -1.5, with a hyphen for "
                "the minus, or name other columns with --vector."
            )
        reading.check_dim(self.dim)

    def _column(self, batch: pa.RecordBatch) -> pa.Array:
        column = batch.column(self.places[0])
        cause = unreadable(column)
        if cause:
            raise self.reading.error(f"{listing(self.names)} holds {cause}.")
        return column

    def matrix(self, batch: pa.RecordBatch, done: int) -> Floats:
        """The batch's vectors, which follow `done` rows."""
        cause = f"its vector needs {self.dim} finite numbers. Repair or remove that row."
        if self.in_cells:
            lists = lists_of(self._column(batch))
            self.reading.check_rows(lengths(lists) == self.dim, done, cause)
            matrix = numbers_of(lists.flatten()).reshape(-1, self.dim)
        else:
            matrix = np.column_stack([numbers_of(batch.column(at)) for at in self.places])
        self.reading.check_rows(finite_rows(matrix), done, cause)
        return matrix

    def replaced(self, batch: pa.RecordBatch, matrix: Floats) -> pa.RecordBatch:
        """The batch with these vectors, in their columns' own types but that integers and text become floats."""
        if not self.in_cells and matrix.shape[1] != self.dim:
            raise IsrError("A table with a column for each dimension cannot lose one. Put each vector in one cell.")
        columns, fields = batch.columns, list(batch.schema)
        for at, values in zip(self.places, [matrix] if self.in_cells else matrix.T, strict=True):
            columns[at] = like(fields[at].type, values)
            fields[at] = fields[at].with_type(columns[at].type)
        return pa.record_batch(columns, pa.schema(fields))


def _families(names: list[str], places: Iterable[int]) -> dict[str, list[int]]:
    """Columns by the pattern that they share, as d0, d1 and d10 do. They go by their numbers, as a map's do."""
    families = defaultdict(list)
    for at in sorted(places, key=lambda at: in_number_order(names[at])):
        families[re.sub(r"\d+", "[0-9]*", names[at])].append(at)
    return families


def _named(names: list[str], wanted: str, reading: Reading, words: int | None) -> list[int]:
    """A pattern must not take a stray, such as doc_id among d0, d1 and d2."""
    places = [at for at in matching(names, wanted) if at != words]
    if not (places and re.search(r"[*?[]", wanted)) or wanted in names:
        return [place_of(names, wanted, reading)]
    narrower, family = max(_families(names, places).items(), key=lambda item: len(item[1]))
    strays = [names[at] for at in sorted(set(places) - set(family))]
    if strays and len(family) > 1 and not reading.asked.as_is:
        raise reading.error(
            f"--vector {wanted!r} also takes {listing(strays)} for a dimension. If that is none, give {narrower!r}. If "
            f"it is one, number it like the rest, or {AS_IS}."
        )
    return places if strays else family


def _guessed(names: list[str], kinds: list[str], reading: Reading, words: int | None) -> list[int]:
    """A family keeps its columns of every kind, so that a damaged dimension is refused and not left out."""
    free = (at for at, name in enumerate(names) if at != words and not re.fullmatch(_ROW_NUMBERS, name))
    numbered = [each for each in _families(names, free).values() if sum(kinds[at] == "number" for at in each) > 1]
    choices = [[at] for at, kind in enumerate(kinds) if kind == "vector"] or numbered
    if len(choices) != 1:
        raise reading.error(
            f"which of its columns ({listing(names, 20)}) hold the vectors? Say so with --vector NAME, or a pattern "
            "such as 'PREFIX*' or '[xyz]'."
        )
    return choices[0]


def _word_column(batch: pa.RecordBatch, reading: Reading) -> int:
    """The one that the user named; or else the only one that can be meant."""
    names, kinds = batch.schema.names, list(map(kind_of, batch.columns))
    if reading.asked.word_column is not None:
        return place_of(names, reading.asked.word_column, reading)
    for pattern, allowed in _WORDS.items():
        choices = [at for at, name in enumerate(names) if re.fullmatch(pattern, name) and kinds[at] in allowed]
        if choices:
            break
    fix = "Name the words' column with --word-column; to keep every row and column of a table, use --vector."
    if len(choices) != 1:
        raise reading.error(f"which of its columns ({listing(names, 20)}) holds the words? {fix}")
    (at,) = choices
    if len(batch) > 3 and 2 * len(batch.column(at).unique()) <= len(batch):
        raise reading.error(
            f"{shown(names[at])} repeats its values, as a label does. Its columns are {listing(names, 20)}. {fix}"
        )
    return at


def as_blocks(batches: Iterator[tuple[pa.RecordBatch, int]], reading: Reading) -> Iterator[Block]:
    """A table as an embedding: each row's word and its vector."""
    for batch, done in batches:
        if not done:
            words_at = _word_column(batch, reading)
            vectors = VectorColumns(batch, reading, words_at)
            _note_other_columns(batch, words_at, vectors, reading)
        words = batch.column(words_at).cast(pa.string()).to_pylist()
        reading.check_rows(np.fromiter(map(bool, words), bool), done, "it has no word. Give it one, or remove it.")
        yield reading.block(words, vectors.matrix(batch, done), done)


def _note_other_columns(batch: pa.RecordBatch, words_at: int, vectors: VectorColumns, reading: Reading) -> None:
    guessed = not vectors.in_cells and reading.asked.vector is None
    for at, name in enumerate(batch.schema.names):
        if at not in (words_at, *vectors.places) and not re.fullmatch(_ROW_NUMBERS, name):
            reading.unread_columns[name] = None
            if guessed and kind_of(batch.column(at)) == "number":
                reading.note("has other numbers: {} is not taken for a dimension. To choose, use --vector.", name)
