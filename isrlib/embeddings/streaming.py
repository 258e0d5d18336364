"""From file to file through a transform, holding only a block of vectors at a time."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.formats.reading import FileOptions
from isrlib.embeddings.formats.vocabulary import vocabulary_file
from isrlib.embeddings.named import ENCODED_WORDS
from isrlib.embeddings.source import FileSource, Source, Survey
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
    job = rewrite_of(source, output, options, text=text_column, model=model, replace_spaces=replace_spaces)
    return job.write(transform)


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

    def write(self, transform: Transform) -> int:
        source, survey = self._surveyed or self._first_pass()
        count, dim = survey.shape
        transform.check_dim(dim)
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
        self, path: PathLike, output: PathLike, options: FileOptions, text: str | None, model: str | None
    ) -> None:
        self._path, self._output = path, output
        self._options, self._text, self._model = options, text, model
        self.outputs = [Path(output)]

    @cached_property
    def table(self) -> "Table":
        from isrlib.embeddings.table import Table

        return Table(self._path, self._options.vector_column, self._text, self._model)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """Words to fit on: the model's, if there is one, and else those of the table itself."""
        if self._model:
            name = self._model if ":" in self._model else f"hf:{self._model}"
            source = open_source(name, words, encode=min(ranked, ENCODED_WORDS))
        else:
            source = open_source(self._path, words, options=self._options, to_rewrite=True)
        return source.survey(words, ranked)

    def write(self, transform: Transform) -> int:
        word_column = self._options.word_column
        if transform.rule and not word_column:
            raise IsrError(f"{transform.method} treats words by name. Say which column has them, with --word-column.")
        self.table.require(word_column)

        def change(rows: Floats, batch: "pa.RecordBatch") -> Floats:
            return transform.apply(rows, words=batch[word_column].to_pylist() if word_column else None)

        return self.table.rewrite(change, self._output)


def rewrite_of(
    path: PathLike,
    output: PathLike,
    options: FileOptions,
    *,
    text: str | None = None,
    model: str | None = None,
    replace_spaces: bool = False,
    labelled: bool = False,
) -> EmbeddingRewrite | TableRewrite:
    """An input with labels or texts is a table. With a column of vectors alone, it is one if the output is."""
    job: EmbeddingRewrite | TableRewrite
    if labelled or text or (options.vector_column and _names_a_table(output)):
        from isrlib.embeddings.table import writer_for

        writer_for(output)  # refuse the name before a long read
        job = TableRewrite(path, output, options, text, model)
    else:
        job = EmbeddingRewrite(path, output, options, replace_spaces)
    refuse_overwrite(job.outputs, input_files([path, options.vocab]))
    return job


def _names_a_table(output: PathLike) -> bool:
    from isrlib.embeddings.table import WRITERS

    return Path(output).suffix.lower() in WRITERS


def input_files(paths: Sequence[PathLike | None]) -> list[Path]:
    """These files, and the words beside any of them that is a bare matrix."""
    files = [Path(path) for path in paths if path]
    beside = [vocabulary_file(file) for file in files if ".np" in file.name and file.is_file()]
    return [*files, *filter(None, beside)]
