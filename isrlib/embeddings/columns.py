"""Which of a table's columns hold the vectors and the words, and getting vectors out of a batch and back in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.blocks import Block
from isrlib.embeddings.formats.delimited import NUMBER
from isrlib.embeddings.formats.reading import Reading
from isrlib.errors import IsrError, listing, shown, unknown

_WORDS = r"(?i)(word|token|term|key|text)s?"
_ROW_NUMBERS = r"|Unnamed: \d+|__index_level_\d+__"
_NO_DIMENSION = r"(?i).*(count|freq|index|rank|label|score|weight).*|(.*_)?(id|idx|n|tf|df|idf|row)"


def place_of(batch: Any, name: str, reading: Reading) -> int:
    names = batch.schema.names
    if names.count(name) > 1:
        raise reading.error("", f"two columns are called {shown(name)}. Rename one.")
    if name not in names:
        raise unknown(f"{reading.file} has no column {name!r}.", name, names, "columns")
    return names.index(name)


def kind_of(column: Any) -> str:
    """`vector`, `number`, `text` or `other`. Text is judged by most of its cells, so that a bad one is named later."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_struct(kind):
        return "vector" if "values" in kind.names else "other"
    if pa.types.is_nested(kind):
        return "vector" if _is_number(getattr(kind, "value_type", pa.null())) else "other"
    if _is_number(kind) or "string" not in str(kind):
        return "number" if _is_number(kind) else "other"
    cells = [cell for cell in column[:100].to_pylist() if cell]
    for name, pattern in (("number", NUMBER), ("vector", r"\s*[\[({]\s*[-+.\d][^\])}]*[\d.][\s,]+[-+.\d]")):
        if 2 * sum(bool(re.match(pattern, cell)) for cell in cells) > len(cells):
            return name
    return "text" if cells else "other"


def _is_number(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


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
        names, kinds, wanted = batch.schema.names, list(map(kind_of, batch.columns)), reading.asked.vector_column
        if wanted is None:
            places = _guessed(batch, kinds, reading, words)
        else:
            matching = [at for at, name in enumerate(names) if fnmatchcase(name, wanted) and at != words]
            places = matching if matching and wanted not in names else [place_of(batch, wanted, reading)]
        in_cells = len(places) == 1 and kinds[places[0]] == "vector"
        if not in_cells and sum(kinds[at] == "number" for at in places) < 2:
            raise reading.error(
                "", f"{listing(names[at] for at in places)} holds no vectors. Name their column with --vector."
            )
        dim = int(np.median(_lengths(_lists(batch.column(places[0]))))) if in_cells else len(places)
        reading.check_dim(dim)
        return cls(places=places, in_cells=in_cells, dim=dim, reading=reading)

    def matrix(self, batch: Any, done: int) -> Floats:
        """The batch's vectors, which follow `done` rows."""
        if self.in_cells:
            lists = _lists(batch.column(self.places[0]))
            self._refuse(_lengths(lists) != self.dim, done)
            matrix = _numbers(lists.flatten()).reshape(-1, self.dim)
        else:
            matrix = np.column_stack([_numbers(batch.column(at)) for at in self.places])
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
            columns[at] = _like(fields[at].type, values)
            fields[at] = fields[at].with_type(columns[at].type)
        return pa.record_batch(columns, pa.schema(fields, batch.schema.metadata))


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
            families.setdefault(re.sub(r"\d+", "0", name), []).append(at)
    choices = [[at] for at, kind in enumerate(kinds) if kind == "vector"] or [
        f for f in families.values() if len({*f} & {*numbers}) > 1
    ]
    if not choices and len(numbers) > 1:  # such as x, y and z
        doubtful = (
            re.fullmatch(_NO_DIMENSION, names[at]) or not (_numbers(batch.column(at)) % 1).any() for at in numbers
        )
        choices = [] if any(doubtful) else [numbers]
    if len(choices) != 1:
        raise reading.error(
            "",
            f"which of its columns ({listing(names, 20)}) hold the vectors? Say so with --vector NAME, or 'PREFIX*'.",
        )
    return choices[0]


def _lists(column: Any) -> Any:
    if pa.types.is_struct(column.type):  # Spark's vector; a sparse one has too few values, and is refused
        return pc.struct_field(column, "values")
    if pa.types.is_nested(column.type):
        return column
    bare = pc.utf8_trim(pc.replace_substring(column.cast(pa.string()), ",", " "), " \t\r\n[](){}")
    return pc.ascii_split_whitespace(bare)


def _lengths(lists: Any) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _numbers(values: Any) -> Floats:
    """NaN for a cell that is empty or is no number."""
    if not _is_number(values.type):
        try:
            values = values.cast(pa.float64())
        except pa.ArrowInvalid:
            text = pc.utf8_trim_whitespace(pc.replace_substring(values.cast(pa.string()), ",", "."))
            values = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    return (values if pa.types.is_floating(values.type) else values.cast(pa.float64(), safe=False)).to_numpy(
        zero_copy_only=False
    )


def _like(kind: Any, values: Floats) -> Any:
    if pa.types.is_struct(kind):
        dense = {"type": pa.repeat(1, len(values)), "values": _like(kind["values"].type, values)}
        parts = [dense.get(field.name, pa.nulls(len(values))).cast(field.type) for field in kind]
        return pa.StructArray.from_arrays(parts, fields=list(kind))
    own = getattr(kind, "value_type", kind)
    flat = pa.array(
        np.ravel(values).astype(own.to_pandas_dtype() if pa.types.is_floating(own) else np.float32, copy=False)
    )
    if values.ndim == 1:
        return flat
    lists = pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    same_size = getattr(kind, "list_size", values.shape[1]) == values.shape[1]
    return lists.cast(kind) if pa.types.is_floating(own) and same_size else lists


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
    for batch in (batch for batch in batches if batch.num_rows):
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
