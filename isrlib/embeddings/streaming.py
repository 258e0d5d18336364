"""From file to file through a transform, holding only a block of vectors at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from isrlib.concepts.swap_options import Swap, swap_of
from isrlib.core.transform import Transform
from isrlib.core.vectors import WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.formats.reading import FileOptions, Reading
from isrlib.embeddings.source import Survey, ahead
from isrlib.embeddings.text_options import TextOptions
from isrlib.embeddings.writers import WRITERS, format_of, output_files, write_embedding
from isrlib.errors import listing, warn
from isrlib.files import PathLike, writing

if TYPE_CHECKING:
    from isrlib.embeddings.table_rewrite import TableRewrite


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
        vocab=vocab,
        allow_pickle=allow_pickle,
        word_column=word_column,
        vector_column=vector_column,
        as_is=as_is,
        replace_spaces=replace_spaces,
    )
    texts = TextOptions(column=text_column, model=model, role=role, remembered=transform.made_by)
    job = rewrite_of(source, output, options, texts, swap_of(swap, name_column))
    with writing(*job.outputs()):
        return job.write(transform, any_model=any_model)


def rewrite_of(
    path: PathLike,
    output: PathLike,
    options: FileOptions,
    texts: TextOptions,
    swap: Swap | None,
    *,
    labelled: bool = False,
) -> "EmbeddingRewrite | TableRewrite":
    """An input with labels or texts is a table. With a column of vectors alone, it is one if the output is."""
    if labelled or swap or texts.column or (options.vector_column and format_of(output) in WRITERS):
        from isrlib.embeddings.table_rewrite import TableRewrite  # which imports pandas

        return TableRewrite(path, output, options, texts, swap)
    return EmbeddingRewrite(path, output, options)


@dataclass
class EmbeddingRewrite:
    """An embedding and its output. It takes one pass to count the words, and one to rewrite them."""

    path: PathLike
    output: PathLike
    options: FileOptions
    _survey: Survey | None = None
    unit = "words"

    def outputs(self) -> list[Path]:
        return output_files(self.output)

    def survey(self, words: Sequence[str], ranked: int) -> Survey:
        """The first `ranked` rows and those of `words`, which a fit may have from the first pass."""
        self._source = open_source(self.path, words, options=self.options)
        self._survey = self._source.survey(words, ranked)
        self._parsed = self._survey.rows.vectors[:ranked]
        return self._survey

    def write(self, transform: Transform, *, any_model: bool = False) -> int:
        survey = self._survey or self.survey([transform.landmark.word] if transform.landmark else [], 0)
        source = self._source
        count, dim = survey.shape
        transform.check_dim(dim)
        if survey.rows.made_by and transform.made_by and not any_model:
            transform.check_model(survey.rows.made_by)
        elif not any_model:
            transform.check_landmark(survey.rows, self.path)
        if isinstance(source.origin, Reading) and source.origin.unread_columns:
            lost = listing(source.origin.unread_columns)
            warn(f"{self.output} will lack the columns {lost}. To keep them, pass --vector.")
        moved = (
            (words, transform.apply(WordVectors(words, rows)).vectors)
            for words, rows in ahead(source.batches(self._parsed))
        )
        shape = (count, dim - len(transform.dropped))
        write_embedding(self.output, moved, shape, replace_spaces=self.options.replace_spaces)
        return count
