"""From file to file through a transform, holding only a block of vectors at a time."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from isrlib.concepts.names import SLOT, is_a_few
from isrlib.concepts.swap_options import Swap, swap_of
from isrlib.core.made_by import MadeBy
from isrlib.core.text_rule import SWAPPED, TextRule
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.formats.reading import FileOptions, Reading
from isrlib.embeddings.named import ENCODED_WORDS
from isrlib.embeddings.source import Source, Survey
from isrlib.embeddings.text_options import TextOptions
from isrlib.embeddings.writers import output_files, write_embedding
from isrlib.errors import AS_IS, IsrError, listing, warn
from isrlib.files import PathLike, writing

if TYPE_CHECKING:
    import pyarrow as pa

    from isrlib.embeddings.table import Table


def apply_to_file(
    transform: Transform,
    source: PathLike,
    output: PathLike,
    *,
    vector_column: str | None = None,
    text_column: str | None = None,
    model: str | None = None,
    role: str | None = None,
    swap: PathLike | None = None,
    name_column: str | None = None,
    any_model: bool = False,
    as_is: bool = False,
    word_column: str | None = None,
    vocab: PathLike | None = None,
    allow_pickle: bool = False,
    replace_spaces: bool = False,
) -> int:
    """Put a file of any size through a transform, as `isr apply` does.

    Args:
        transform: from `fit`, an audit or `load_transform`.
        source: an embedding, as for `load_embedding`; or a table, all of whose rows and columns are kept.
        output: for an embedding, a name as for `save_embedding`; for a table, one that ends in `.parquet`, `.csv`,
            `.tsv` or `.jsonl`. It is never the input, and gets its name only once it is whole.
        vector_column: a table's column of vectors, or a pattern such as `d*`.
        text_column: or its column of texts. The output then gains a column `embedding`.
        model: `st:NAME`, which encodes those texts.
        role: `query` or `document`, so that each text gets the model's own prompt.
        swap: for a transform of `twins` or `blind`, the concept that it was fitted with. The texts are then documents.
        name_column: for `blind`, the column of the names to take out.
        any_model: accept other vectors than the transform was fitted on, or ones that have been through it already.
        as_is: for `blind`, go on though many texts hold no name.
        word_column: as for `load_embedding`.
        vocab: likewise.
        allow_pickle: likewise.
        replace_spaces: as for `save_embedding`.

    Returns:
        How many words or rows were written.

    >>> import isrlib
    >>> example = isrlib.example()
    >>> isrlib.save_embedding(example, "vectors.txt")
    >>> isrlib.apply_to_file(isrlib.fit(example, ["gender"], "lp"), "vectors.txt", "debiased.bin")
    34
    """
    options = FileOptions(
        vocab=vocab, allow_pickle=allow_pickle, word_column=word_column, vector_column=vector_column, as_is=as_is
    )
    texts = TextOptions(column=text_column, model=model, role=role)
    how = swap_of(swap, name_column)
    job = rewrite_of(
        source, output, options, texts, swap=how, remembered=transform.made_by, replace_spaces=replace_spaces
    )
    with writing(*job.outputs):
        return job.write(transform, any_model=any_model)


class EmbeddingRewrite:
    """An embedding and its output. It takes one pass to count the words, and one to rewrite them."""

    unit = "words"

    def __init__(self, path: PathLike, output: PathLike, options: FileOptions, replace_spaces: bool) -> None:
        self._path, self._output = path, output
        self._options, self._replace_spaces = options, replace_spaces
        self._surveyed: tuple[Source, Survey] | None = None
        self.outputs = output_files(output)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """The first `ranked` rows and those of `words`, which a fit may have from the first pass."""
        return self._first_pass(words, ranked)[1]

    def _first_pass(self, words: Sequence[str] = (), ranked: int = 0) -> tuple[Source, Survey]:
        source = open_source(self._path, words, options=self._options)
        self._surveyed = source, source.survey(words, ranked)
        return self._surveyed

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        source, survey = self._surveyed or self._first_pass([transform.landmark.word] if transform.landmark else [])
        count, dim = survey.shape
        transform.check_dim(dim)
        if survey.rows.made_by and transform.made_by and not any_model:
            transform.check_model(survey.rows.made_by)
        elif not any_model:
            transform.check_landmark(survey.rows, self._path)
        if isinstance(source.origin, Reading) and source.origin.unread_columns:
            lost = listing(source.origin.unread_columns)
            warn(f"{self._output} will lack the columns {lost}. To keep them, pass --vector.")
        moved = ((words, transform.apply(WordVectors(words, rows)).vectors) for words, rows in source.batches())
        shape = (count, dim - len(transform.dropped))
        write_embedding(self._output, moved, shape, replace_spaces=self._replace_spaces)
        return count


class TableRewrite:
    """A table and its output, which has every row and column of it."""

    unit = "rows"

    def __init__(
        self,
        path: PathLike,
        output: PathLike,
        options: FileOptions,
        texts: TextOptions,
        swap: Swap | None,
        remembered: MadeBy | None,
    ) -> None:
        if swap and (not texts.column or texts.role == "query"):
            raise IsrError(
                "--swap makes documents from their texts, so it needs --text and --model, and no --role query."
            )
        self._path, self._output = path, output
        self._options, self._texts, self._remembered = options, texts, remembered
        self.swap = swap
        self.outputs = [Path(output)]

    @cached_property
    def table(self) -> "Table":
        from isrlib.embeddings.table import Table

        texts, encoder = self._texts, self._texts.encoder(self._remembered)
        role = "document" if self.swap else texts.role
        if texts.column and encoder and not role and (encoder.query_prefix or encoder.document_prefix):
            raise IsrError("Queries and documents have different prefixes. Say which these are, with --role.")
        options = self._options
        return Table(self._path, options.vector_column, texts.column, encoder, role, as_is=options.as_is)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """Words to fit on: the model's, if there is one, and else those of the table itself."""
        model = self._texts.model
        if model:
            source = open_source(model if ":" in model else f"hf:{model}", words, encode=min(ranked, ENCODED_WORDS))
        else:
            source = open_source(self._path, words, options=self._options)
        return source.survey(words, ranked)

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        from isrlib.embeddings.table_writers import marks_on, rewrite

        table, marks = self.table, marks_on(self.table)
        self._check(transform)
        if not any_model:
            transform.check_model(table.made_by)
        mark = f"{transform.method} {transform.digest}"
        if transform.method.startswith("inverse "):
            marks = marks[:-1]
        elif mark in marks and not any_model:
            raise IsrError(f"{self._path} has been through this map already. To do so again, pass --any-model.")
        else:
            if marks:
                warn(f"{self._path} has been debiased already, by {listing(each.split()[0] for each in marks)}.")
            marks.append(mark)
        if transform.text_rule and self.swap:
            return self._write_documents(transform.text_rule, self.swap, marks)
        word_column = table.column(self._options.word_column) if self._options.word_column else None
        landmark = transform.landmark if table.columns and not any_model else None

        def change(rows: Floats, batch: "pa.RecordBatch") -> Floats:
            words = batch[word_column or "word"].to_pylist() if word_column or "word" in table.names else None
            if words and landmark and landmark.word in words:
                transform.check_landmark(WordVectors([landmark.word], rows[[words.index(landmark.word)]]), self._path)
            return transform.apply(rows, words=words)

        return rewrite(table, change, self._output, marks)

    def _check(self, transform: Transform) -> None:
        if transform.rule and not self._options.word_column:
            raise IsrError(f"{transform.method} treats words by name. Say which column has them, with --word-column.")
        if transform.text_rule and not self.swap and self._texts.role != "query":
            raise IsrError(
                f"A map of {transform.method} has two sides. For documents give --swap, with their texts; for queries, "
                "give --role query."
            )
        table = self.table
        if transform.keeps_length and table.text and table.encoder and table.encoder.has_roles and not table.role:
            raise IsrError(f"{table.encoder.label} encodes queries and documents differently. Say which, with --role.")
        transform.check_dim(table.dim)

    def write_unchanged(self) -> int:
        from isrlib.embeddings.table_writers import rewrite

        return rewrite(self.table, lambda rows, batch: rows, self._output, [])

    def _write_documents(self, rule: TextRule, swap: Swap, marks: list[str]) -> int:
        from isrlib.embeddings.table_writers import rewrite
        from isrlib.embeddings.twin_table import texts_in

        table, encoder, column = self.table, self.table.encoder, self.table.text
        assert encoder and column
        maker, untouched, seen = None, 0, 0

        def change(rows: Floats, batch: "pa.RecordBatch") -> Floats:
            nonlocal maker, untouched, seen
            given = texts_in(table, batch, column, swap)
            maker = maker or swap.maker(given)
            if maker.companion != rule.companion:
                kind = "swaps words, as gender does" if rule.companion == SWAPPED else "is lists of names"
                raise IsrError(f"This map needs a --swap that {kind}. Give the one that it was fitted with.")
            companions = maker.companions(given)
            untouched += sum(own == other for own, other in zip(given.texts, companions, strict=True))
            seen += len(companions)
            if rule.companion != SWAPPED and not is_a_few(untouched, seen) and not self._options.as_is:
                raise IsrError(
                    f"No name was found in {untouched:,} of {seen:,} texts, so they would stay as they are. Give the "
                    f"name that each holds with --name, or a {SLOT} slot. If they hold none, {AS_IS}."
                )
            return rule.documents(rows, encoder.encode(companions, "document"))

        count = rewrite(table, change, self._output, marks)
        if untouched and rule.companion == SWAPPED:
            warn(f"{untouched:,} of {count:,} texts have no word to swap, and so no twin.")
        elif untouched:
            warn(f"No name was taken out of {untouched:,} of {count:,} texts: they have no {SLOT}, nor that of --name.")
        return count


def rewrite_of(
    path: PathLike,
    output: PathLike,
    options: FileOptions,
    texts: TextOptions,
    *,
    swap: Swap | None = None,
    remembered: MadeBy | None = None,
    replace_spaces: bool = False,
    labelled: bool = False,
) -> EmbeddingRewrite | TableRewrite:
    """An input with labels or texts is a table. With a column of vectors alone, it is one if the output is."""
    if labelled or swap or texts.column or (options.vector_column and _names_a_table(output)):
        from isrlib.embeddings.table_writers import writer_for

        writer_for(output)  # refuse the name before a long read
        return TableRewrite(path, output, options, texts, swap, remembered)
    return EmbeddingRewrite(path, output, options, replace_spaces)


def _names_a_table(output: PathLike) -> bool:
    from isrlib.embeddings.table_writers import WRITERS, format_of

    return format_of(output) in WRITERS
