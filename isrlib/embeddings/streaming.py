"""From file to file through a transform, holding only a block of vectors at a time."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from isrlib.concepts.swap_options import Swap, swap_of
from isrlib.concepts.twins import SLOT, Texts
from isrlib.core.made_by import MadeBy
from isrlib.core.text_rule import SWAPPED, TextRule
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.formats.reading import FileOptions
from isrlib.embeddings.formats.vocabulary import vocabulary_file
from isrlib.embeddings.named import ENCODED_WORDS
from isrlib.embeddings.source import FileSource, Source, Survey
from isrlib.embeddings.text_options import TextOptions
from isrlib.embeddings.writers import output_files, write_embedding
from isrlib.errors import IsrError, listing, warn
from isrlib.files import PathLike, refuse_overwrite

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
        any_model: accept another model than the transform was fitted with.
        word_column: as for `load_embedding`.
        vocab: likewise.
        allow_pickle: likewise.
        replace_spaces: as for `save_embedding`.

    Returns:
        How many words or rows were written.

    >>> isrlib.save_embedding(example, folder / "vectors.txt")
    >>> apply_to_file(isrlib.fit(example, ["gender"], "lp"), folder / "vectors.txt", folder / "debiased.bin")
    34
    """
    options = FileOptions(vocab=vocab, allow_pickle=allow_pickle, word_column=word_column, vector_column=vector_column)
    texts = TextOptions(column=text_column, model=model, role=role)
    how = swap_of(swap, name_column)
    job = rewrite_of(
        source, output, options, texts, swap=how, remembered=transform.made_by, replace_spaces=replace_spaces
    )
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
        source = open_source(self._path, words, options=self._options, to_rewrite=True)
        self._surveyed = source, source.survey(words, ranked)
        return self._surveyed

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        source, survey = self._surveyed or self._first_pass()
        count, dim = survey.shape
        transform.check_dim(dim)
        _check_model(transform, source.made_by, any_model)
        if isinstance(source, FileSource) and source.reading.found.unread_columns:
            lost = listing(source.reading.found.unread_columns)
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
        if texts.column and encoder and not role:
            if encoder.query_prefix or encoder.document_prefix:
                raise IsrError("Queries and documents have different prefixes. Say which these are, with --role.")
            if encoder.has_roles:
                warn(f"{encoder.label} encodes queries and documents differently. For a search, say which with --role.")
        return Table(self._path, self._options.vector_column, texts.column, encoder, role)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """Words to fit on: the model's, if there is one, and else those of the table itself."""
        model = self._texts.model
        if model:
            source = open_source(model if ":" in model else f"hf:{model}", words, encode=min(ranked, ENCODED_WORDS))
        else:
            source = open_source(self._path, words, options=self._options, to_rewrite=True)
        return source.survey(words, ranked)

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        word_column = self._options.word_column
        if transform.rule and not word_column:
            raise IsrError(f"{transform.method} treats words by name. Say which column has them, with --word-column.")
        if transform.text_rule and not self.swap and self._texts.role != "query":
            raise IsrError(
                f"A map of {transform.method} has two sides. For documents give --swap, with their texts; for queries, "
                "give --role query."
            )
        self.table.require(word_column)
        transform.check_dim(self.table.dim)
        _check_model(transform, self.table.made_by, any_model)
        if transform.text_rule and self.swap:
            return self._write_documents(transform.text_rule, self.swap, transform.method)

        def change(rows: Floats, batch: "pa.RecordBatch") -> Floats:
            return transform.apply(rows, words=batch[word_column].to_pylist() if word_column else None)

        undoes = transform.method.startswith("inverse ")
        return self.table.rewrite(change, self._output, None if undoes else transform.method)

    def write_unchanged(self) -> int:
        return self.table.rewrite(lambda rows, batch: rows, self._output, None)

    def _write_documents(self, rule: TextRule, swap: Swap, method: str) -> int:
        table, encoder = self.table, self.table.encoder
        assert encoder is not None
        table.require(swap.name_column)
        maker, untouched = None, 0

        def change(rows: Floats, batch: "pa.RecordBatch") -> Floats:
            nonlocal maker, untouched
            given = Texts.of(batch[table.text].cast("string").to_pylist(), swap.names_in(batch))
            maker = maker or swap.maker(given)
            if maker.companion != rule.companion:
                kind = "swaps words, as gender does" if rule.companion == SWAPPED else "is lists of names"
                raise IsrError(f"A map of {method} needs a --swap that {kind}. Give the one that it was fitted with.")
            companions = maker.companions(given)
            untouched += sum(own == other for own, other in zip(given.texts, companions, strict=True))
            return rule.documents(rows, encoder.encode(companions, "document"))

        count = table.rewrite(change, self._output, method)
        if untouched and rule.companion == SWAPPED:
            warn(f"{untouched:,} of {count:,} texts have no word to swap, and so no twin.")
        elif untouched:
            warn(f"No name was taken out of {untouched:,} of {count:,} texts: they have no {SLOT}, nor that of --name.")
        return count


def _check_model(transform: Transform, made_by: MadeBy | None, any_model: bool) -> None:
    if transform.made_by and made_by and not any_model:
        transform.made_by.refuse_another(made_by)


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
    job: EmbeddingRewrite | TableRewrite
    if labelled or swap or texts.column or (options.vector_column and _names_a_table(output)):
        from isrlib.embeddings.table_writers import writer_for

        writer_for(output)  # refuse the name before a long read
        job = TableRewrite(path, output, options, texts, swap, remembered)
    else:
        job = EmbeddingRewrite(path, output, options, replace_spaces)
    refuse_overwrite(job.outputs, input_files([path, options.vocab]))
    return job


def _names_a_table(output: PathLike) -> bool:
    from isrlib.embeddings.table_writers import WRITERS, format_of

    return format_of(output) in WRITERS


def input_files(paths: Sequence[PathLike | None]) -> list[Path]:
    """These files, and the words beside any of them that is a bare matrix."""
    files = [Path(path) for path in paths if path]
    beside = [vocabulary_file(file) for file in files if ".np" in file.name and file.is_file()]
    return [*files, *filter(None, beside)]
