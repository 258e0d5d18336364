"""A table through a transform. The output has every row and column of it."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from isrlib.concepts.names import SLOT, is_a_few
from isrlib.concepts.swap_options import Swap
from isrlib.core.text_rule import SWAPPED, TextRule
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.cells import keeps_its_text
from isrlib.embeddings.formats.reading import FileOptions
from isrlib.embeddings.named import ENCODED_WORDS
from isrlib.embeddings.reader import read_batches
from isrlib.embeddings.source import Survey, ahead
from isrlib.embeddings.table import Table
from isrlib.embeddings.text_options import TextOptions
from isrlib.embeddings.twin_table import texts_in
from isrlib.embeddings.writers import format_of, write_table, writer_for
from isrlib.errors import AS_IS, IsrError, listing, progress, warn
from isrlib.files import PathLike

DEBIASED = b"isrlib.debiased"  # a key of a Parquet file's metadata
MADE = "embedding"  # the column for vectors that a model makes
Change = Callable[[Floats, pa.RecordBatch], Floats]
_OTHERS_SCHEMAS = (b"huggingface", b"org.apache.spark.sql.parquet.row.metadata")


@dataclass
class TableRewrite:
    path: PathLike
    output: PathLike
    options: FileOptions
    texts: TextOptions
    swap: Swap | None
    unit = "rows"

    def __post_init__(self) -> None:
        writer_for(self.output)  # refuse the name before a long read
        if self.swap and (not self.texts.column or self.texts.role == "query"):
            raise IsrError(
                "--swap makes documents from their texts, so it needs --text and --model, and no --role query."
            )

    def outputs(self) -> list[Path]:
        return [Path(self.output)]

    @cached_property
    def table(self) -> Table:
        text, encoder = self.texts.column, self.texts.encoder()
        role = "document" if self.swap else self.texts.role
        if text and encoder and not role and (encoder.query_prefix or encoder.document_prefix):
            raise IsrError("Queries and documents have different prefixes. Say which these are, with --role.")
        return Table(self.path, self.options.vector_column, text, encoder, role, as_is=self.options.as_is)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """Words to fit on: the model's, if there is one, and else those of the table itself."""
        model = self.texts.model
        name = f"hf:{model}" if model and ":" not in model else model or self.path
        return open_source(name, words, encode=min(ranked, ENCODED_WORDS), options=self.options).survey(words, ranked)

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        table = self.table
        self._check(transform)
        if not any_model:
            transform.check_model(table.made_by)
        marks = self._marks_after(transform, any_model)
        if transform.text_rule and self.swap:
            return self._write_documents(transform.text_rule, self.swap, marks)
        word_column = table.column(self.options.word_column) if self.options.word_column else "word"
        landmark = transform.landmark if table.columns and not any_model else None

        def change(rows: Floats, batch: pa.RecordBatch) -> Floats:
            words = batch[word_column].to_pylist() if word_column in table.names else None
            if words and landmark and landmark.word in words:
                transform.check_landmark(WordVectors([landmark.word], rows[[words.index(landmark.word)]]), self.path)
            return transform.apply(rows, words=words)

        return rewrite(table, change, self.output, marks)

    def write_unchanged(self) -> int:
        return rewrite(self.table, lambda rows, batch: rows, self.output, [])

    def _check(self, transform: Transform) -> None:
        table = self.table
        if transform.rule and not self.options.word_column:
            raise IsrError(f"{transform.method} treats words by name. Say which column has them, with --word-column.")
        if transform.text_rule and not self.swap and table.role != "query":
            raise IsrError(
                f"A map of {transform.method} has two sides. For documents give --swap, with their texts; for queries, "
                "give --role query."
            )
        if transform.keeps_length and table.text and table.encoder and table.encoder.has_roles and not table.role:
            raise IsrError(f"{table.encoder.label} encodes queries and documents differently. Say which, with --role.")
        transform.check_dim(table.dim)

    def _marks_after(self, transform: Transform, any_model: bool) -> list[str]:
        """What the vectors will have been through: each a method's name and, since release 0.4.0, the map's digest."""
        stored = self.table.metadata.get(DEBIASED) if self.table.columns else None
        marks = stored.decode().split(", ") if stored else []
        if transform.method.startswith("inverse "):
            return marks[:-1]
        mark = f"{transform.method} {transform.digest}"
        if mark in marks and not any_model:
            raise IsrError(f"{self.path} has been through this map already. To do so again, pass --any-model.")
        if marks:
            warn(f"{self.path} has been debiased already, by {listing(each.split()[0] for each in marks)}.")
        return [*marks, mark]

    def _write_documents(self, rule: TextRule, swap: Swap, marks: list[str]) -> int:
        table, maker, untouched, seen = self.table, None, 0, 0
        swaps_words = rule.companion == SWAPPED

        def change(rows: Floats, batch: pa.RecordBatch) -> Floats:
            nonlocal maker, untouched, seen
            given = texts_in(table, batch, str(table.text), swap)
            maker = maker or swap.maker(given)
            if maker.companion != rule.companion:
                kind = "swaps words, as gender does" if swaps_words else "is lists of names"
                raise IsrError(f"This map needs a --swap that {kind}. Give the one that it was fitted with.")
            companions = maker.companions(given)
            untouched += sum(map(str.__eq__, given.texts, companions))
            seen += len(companions)
            if not (swaps_words or is_a_few(untouched, seen) or self.options.as_is):
                raise IsrError(
                    f"No name was found in {untouched:,} of {seen:,} texts, so they would stay as they are. Give the "
                    f"name that each holds with --name, or a {SLOT} slot. If they hold none, {AS_IS}."
                )
            return rule.documents(rows, table.encoded(companions))

        count = rewrite(table, change, self.output, marks)
        if untouched and swaps_words:
            warn(f"{untouched:,} of {count:,} texts have no word to swap, and so no twin.")
        elif untouched:
            warn(f"No name was taken out of {untouched:,} of {count:,} texts: they have no {SLOT}, nor that of --name.")
        return count


def rewrite(table: Table, change: Change, output: PathLike, marks: list[str]) -> int:
    """Write every row and column, with `change(vectors, batch)` for the vectors. Return how many rows.

    Parquet has room for `marks`, which say what the vectors have now been through.
    """
    if table.columns is None and MADE in table.names:
        raise table.reading.error(f"it has a column {MADE} already. Rename that, or use --vector {MADE}.")
    # CSV has no types, so where the output has them, its numbers become numbers.
    gains_types = table.reading.delimited and format_of(output) not in (".csv", ".tsv")
    types = _numeric_columns(table) if gains_types else {}
    count = 0

    def changed() -> Iterator[pa.RecordBatch]:
        nonlocal count
        for batch, matrix in progress(ahead(table.batches()), desc=Path(output).name, unit=" batches"):
            moved = change(matrix, batch)
            count += len(batch)
            for at, kind in types.items():
                batch = batch.set_column(at, table.names[at], batch.column(at).cast(kind))
            if table.columns is None:
                batch = batch.append_column(MADE, pa.FixedSizeListArray.from_arrays(moved.ravel(), moved.shape[1]))
            else:
                batch = table.columns.replaced(batch, moved)
            yield batch.replace_schema_metadata(_metadata(table, batch.schema, marks))

    write_table(output, changed(), **table.reading.parquet_options)
    return count


def _numeric_columns(table: Table) -> dict[int, pa.DataType]:
    possible = {at: [pa.int64(), pa.float64()] for at, name in enumerate(table.names) if name not in table.dimensions}
    for batch, _ in read_batches(table.reading):
        for at, kinds in possible.items():
            possible[at] = [kind for kind in kinds if keeps_its_text(batch.column(at), kind)]
    return {at: kinds[0] for at, kinds in possible.items() if kinds}


def _metadata(table: Table, schema: pa.Schema, marks: list[str]) -> dict[bytes, bytes]:
    """Other programs keep their own account of a file's columns, and trust it over the file. None may be stale."""
    changed = [field.name for field in set(schema) - set(table.first.schema)]
    stale = (DEBIASED, *_OTHERS_SCHEMAS) if changed else (DEBIASED,)
    kept = {key: value for key, value in table.metadata.items() if key not in stale}
    if changed and b"pandas" in kept:
        account = json.loads(kept[b"pandas"])
        account["columns"] = [column for column in account["columns"] if column["field_name"] not in changed]
        kept[b"pandas"] = json.dumps(account).encode()
    if marks:
        kept[DEBIASED] = ", ".join(marks).encode()
    return kept
