"""A table of items with their vectors and labels: Parquet, Arrow, CSV or JSON Lines, a batch at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isrlib.concepts.concept import MOST_GROUPS
from isrlib.concepts.label_checks import oddities
from isrlib.concepts.labels import Labels, crossed, only_these, refuse_measurements
from isrlib.core.made_by import MadeBy
from isrlib.core.vectors import Floats
from isrlib.embeddings.cells import kind_of
from isrlib.embeddings.columns import VectorColumns, place_of, with_fields
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.formats.reading import FileOptions, Reading
from isrlib.embeddings.reader import read_batches
from isrlib.embeddings.source import ahead
from isrlib.embeddings.table_writers import format_of, without_stale, write_table
from isrlib.embeddings.vector_file import VectorFile, is_vector_file
from isrlib.errors import IsrError, listing, progress, warn
from isrlib.files import PathLike, existing_file

DEBIASED = b"isrlib.debiased"  # in a Parquet file's metadata: the method that its vectors have been through
MADE = "embedding"  # the column for vectors that a model makes


def existing_table(path: PathLike) -> Path:
    """A file, or a folder of parts."""
    folder = Path(path).expanduser()
    return folder if os.path.isdir(folder) else existing_file(path)


class LabelTable:
    """A table's columns of labels."""

    def __init__(self, path: PathLike, vector: str | None = None) -> None:
        self.reading = Reading(existing_table(path), FileOptions(vector_column=vector))
        first = next(read_batches(self.reading), None)
        if first is None:
            raise self.reading.error("", "it has no rows.")
        self._first, self.names = first, first.schema.names

    def has(self, pattern: str) -> bool:
        return any(name == pattern or fnmatchcase(name, pattern) for name in self.names)

    def require(self, *names: str | None) -> None:
        for name in filter(None, names):
            place_of(self._first, name, self.reading)

    def require_labels(self, *names: str | None) -> None:
        """Each is a column, or a field of one, as payload.gender is."""
        for name in filter(None, names):
            place_of(self._first if name in self.names else with_fields(self._first), name, self.reading)

    def labels(self, name: str) -> pd.Series:
        """A column or a field as a pandas Series. Spaces round a label do not count."""
        self.require_labels(name)
        holders = [name] if name in self.names else [each for each in self.names if name.startswith(f"{each}.")]
        labels = []
        cleaned: dict[Any, Any] = {}  # one object for each value keeps a long column small
        for batch in read_batches(self.reading, holders):
            column = batch[name] if name in self.names else with_fields(batch)[name]
            if pa.types.is_nested(column.type):
                raise self.reading.error("", f"{name} holds lists or records. Give a column of labels, or NAME.FIELD.")
            for cell in column.to_pylist():
                if cell not in cleaned:
                    cleaned[cell] = (cell.strip() or None) if isinstance(cell, str) else cell
                labels.append(cleaned[cell])
        return pd.Series(labels, name=name, dtype=object)

    def text_batches(self, name: str, columns: list[str] | None = None) -> Iterator[tuple[pa.RecordBatch, list[str]]]:
        """Each batch, with at least these `columns`; and its texts."""
        done = 0
        for batch in read_batches(self.reading, columns):
            yield batch, self._texts(batch, name, np.arange(batch.num_rows), done)
            done += batch.num_rows

    def _texts(self, batch: pa.RecordBatch, name: str, rows: np.ndarray, done: int) -> list[str]:
        texts = batch[name].take(rows).cast(pa.string()).to_pylist()
        for row, text in zip(rows, texts, strict=True):
            if not (text or "").strip():
                raise self.reading.error(
                    f"row {done + row + 1}", f"{name} is empty. Give it a text, or remove the row."
                )
        return texts

    def group_labels(self, name: str, *, listed: bool) -> pd.Series:
        """A column of groups. Many numbers are measurements, unless the user has `listed` the groups."""
        labels = self.labels(name)
        if not listed:
            numbers = pd.to_numeric(pd.Series(labels.dropna().unique()), errors="coerce")
            if numbers.notna().all():
                refuse_measurements(Labels.of(numbers, name))
        return labels

    def groups(self, names: Sequence[str], only: str | None = None) -> pd.Series:
        """The groups of one column, or of several crossed. `only` lists the values that count, with commas between."""
        columns = [Labels.of(self.group_labels(name, listed=only is not None), name) for name in names]
        labels = crossed(columns if only is None else only_these(columns, only))
        for oddity in oddities(*columns) if only is None else ():
            warn(oddity)
        empty = np.flatnonzero(~labels.known) + 1
        if only is None and len(empty):
            warn(f"{labels.name} is empty in row {listing(empty, 5)}, so those rows are in no group.")
        counts = zip(labels.names, labels.counts(), strict=True)
        small = [f"{name} ({count})" for name, count in counts if count < 10]
        if small and len(labels.values) <= MOST_GROUPS:
            warn(f"In {labels.name}, these groups have very few rows: {listing(small)}. To leave them out, use --only.")
        return pd.Series(np.array([*labels.values, None], object)[labels.codes], name=labels.name, dtype=object)

    def other_labels(self, taken: Sequence[str]) -> dict[str, list[Any]]:
        """The first rows of each other column that might be a task's classes."""
        columns = zip(self.names, self._first.columns, strict=True)
        plain = {name: column for name, column in columns if name not in taken and _may_be_labels(column)}
        return {name: column.to_pylist() for name, column in plain.items() if len(column.unique()) <= MOST_GROUPS}


def _may_be_labels(column: pa.Array) -> bool:
    is_plain = not isinstance(column, pa.ExtensionArray)
    return is_plain and (kind_of(column) in ("text", "number") or pa.types.is_boolean(column.type))


class Table(LabelTable):
    """A table whose vectors are in `vector`, a column or an `.npy`; or are made by `model` from the column `text`."""

    def __init__(
        self,
        path: PathLike,
        vector: str | None = None,
        text: str | None = None,
        model: Encoder | str | None = None,
        role: str | None = None,
    ) -> None:
        if (vector is None) == (text is None) or (text and not model):
            raise IsrError(f"Say where the vectors of {path} are: --vector COLUMN, or --text COLUMN --model st:NAME.")
        super().__init__(path, vector)
        self.require(text)
        self.text, self.role = text, role
        self.encoder = Encoder(model) if isinstance(model, str) else model
        self._columns: VectorColumns | None = None
        self._stored: VectorColumns | VectorFile | None = None
        if vector and is_vector_file(vector) and vector not in self.names:
            self._stored = self._beside(VectorFile(vector))
        elif vector:
            self._stored = self._columns = VectorColumns.of(self._first, self.reading)
        if self._stored:
            _warn_if_packed(self._stored.matrix(self._first, 0), path)

    def _beside(self, file: VectorFile) -> VectorFile:
        count = sum(batch.num_rows for batch in read_batches(self.reading, self.names[:1]))
        if count != len(file.rows):
            counts = f"it has {count:,} rows, and {file.reading.file} has {len(file.rows):,}"
            raise self.reading.error("", f"{counts}. Give a vector for each row, in the same order.")
        return file

    def require_labels(self, *names: str | None) -> None:
        super().require_labels(*names)
        for at in self._columns.places if self._columns else ():
            if self.names[at] in names:
                raise self.reading.error("", f"{self.names[at]} is a label, and --vector takes it too. Narrow that.")

    @property
    def dim(self) -> int:
        return self._stored.dim if self._stored else self._encoded(["a"]).shape[1]

    @property
    def made_by(self) -> MadeBy | None:
        return self.encoder.made_by if self.encoder else None

    def _encoded(self, texts: list[str]) -> Floats:
        assert self.encoder is not None
        return self.encoder.encode(texts, self.role)

    def vectors(self, chosen: np.ndarray | None = None) -> Floats:
        """The rows that the mask `chosen` picks, or all."""
        values, dtype = bytearray(), np.dtype(np.float32)  # which grows in place, where joining needs the memory twice
        for _, matrix in progress(self._batches(chosen), desc=self.reading.file.name, unit=" batches"):
            dtype = np.result_type(matrix, np.float32)
            values += matrix.astype(dtype, copy=False).tobytes()
        return np.frombuffer(values, dtype).reshape(-1, self.dim)

    def rewrite(self, change: Callable[[Floats, pa.RecordBatch], Floats], output: PathLike, method: str | None) -> int:
        """Write every row and column, with `change(vectors, batch)` for the vectors. Return how many rows.

        Parquet has room to say which `method` that was. None is for a change that undoes one.
        """
        if self._columns is None and MADE in self.names:
            raise self.reading.error("", f"it has a column {MADE} already. Rename that, or use --vector {MADE}.")
        metadata = dict(self._first.schema.metadata or {})
        earlier = metadata.pop(DEBIASED, None)
        if earlier and method and self._columns:
            warn(f"{self.reading.file} has been debiased already, by {earlier.decode()}. Now that is done twice.")
        if method:
            metadata[DEBIASED] = method.encode()
        # CSV has no types, so where the output has them, its numbers become numbers.
        gains_types = self.reading.found.delimited and format_of(output) not in (".csv", ".tsv")
        types = self._types() if gains_types else {}
        own_types = {field.name: field.type for field in self._first.schema}
        count = 0

        def changed() -> Iterator[pa.RecordBatch]:
            nonlocal count
            for batch, matrix in progress(ahead(self._batches()), desc=Path(output).name, unit=" batches"):
                moved = change(matrix, batch)
                count += batch.num_rows
                for at, kind in types.items():
                    batch = batch.set_column(at, self.names[at], batch.column(at).cast(kind))
                if self._columns is None:
                    batch = batch.append_column(MADE, pa.FixedSizeListArray.from_arrays(moved.ravel(), moved.shape[1]))
                else:
                    batch = self._columns.replaced(batch, moved)
                retyped = [field.name for field in batch.schema if own_types.get(field.name) != field.type]
                yield batch.replace_schema_metadata(without_stale(metadata, retyped))

        write_table(output, changed(), **self.reading.found.parquet_options)
        return count

    def _batches(self, chosen: np.ndarray | None = None) -> Iterator[tuple[pa.RecordBatch, Floats]]:
        done = too_long = 0
        for batch in read_batches(self.reading):
            rows = np.arange(batch.num_rows) if chosen is None else np.flatnonzero(chosen[done : done + batch.num_rows])
            if self._stored:
                matrix = self._stored.matrix(batch, done)
                yield batch, matrix if chosen is None else matrix[rows]
            elif len(rows) and self.text and self.encoder:
                texts = self._texts(batch, self.text, rows, done)
                yield batch, self._encoded(texts)
                too_long += self.encoder.count_too_long(texts) if self.encoder.served else 0  # any other warns itself
            done += batch.num_rows
        if too_long and chosen is None:
            warn(f"{too_long:,} of {done:,} texts are longer than the model reads, so their ends take no part.")

    def _types(self) -> dict[int, Any]:
        """The columns whose every cell is a number in its plain form, so that 007 stays text."""
        forms = {pa.int64(): r"^(0|-?[1-9]\d{0,17})$", pa.float64(): r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?$"}
        vectors: Sequence[int] = self._columns.places if self._columns else ()
        possible = {at: list(forms) for at in range(len(self.names)) if at not in vectors}
        for batch in read_batches(self.reading):
            for at, kinds in possible.items():
                possible[at] = [
                    k for k in kinds if not pc.match_substring_regex(batch.column(at), forms[k]).false_count
                ]
        return {at: kinds[0] for at, kinds in possible.items() if kinds}


def _warn_if_packed(rows: Floats, path: PathLike) -> None:
    are_bytes = not (rows % 1).any() and -128 <= rows.min() and rows.max() <= 255
    if are_bytes and np.ptp(rows) > 200:
        warn(
            f"The vectors of {path} are bytes, as int8 or uint8, and each is read as one dimension. If each holds "
            "eight bits, as binary embeddings do, unpack them first, with numpy.unpackbits."
        )
