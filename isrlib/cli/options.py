"""Arguments that several subcommands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from isrlib.embeddings.formats.reading import FileOptions

Vectors = Annotated[
    str, Argument(metavar="VECTORS", help="A file, glove-6b-300d, spacy:MODEL, st:MODEL, hf:MODEL or auto.")
]
Concepts = Annotated[
    list[str] | None,
    Option(
        "--concept",
        "-c",
        metavar="CONCEPT",
        help=(
            "A bundled name such as gender, two list files joined by a comma, or a CSV, xlsx or JSON file of lists."
            " Repeat it; order matters."
        ),
    ),
]
Also = Annotated[
    list[str] | None,
    Option(metavar="CONCEPT", help="For gated: another sign of the first concept to remove, such as names-large."),
]
Output = Annotated[
    str,
    Option(
        "--output",
        "-o",
        help="Ends in .txt, .vec, .bin, .npy, .npz or .parquet; for a table, in .parquet, .csv, .tsv or .jsonl.",
    ),
]
Seed = Annotated[int, Option(help="For everything that is drawn at random.")]
Vocab = Annotated[str | None, Option(help="The words of a bare matrix, if they are not beside it.")]
AllowPickle = Annotated[bool, Option("--allow-pickle", help="Read gensim's own files, which can run any code.")]
ReplaceSpaces = Annotated[bool, Option("--replace-spaces", help="Write _ for white space inside a word.")]


NoHeader = Annotated[bool, Option("--no-header", help="The first row of a file of lists holds words, not names.")]
Paired = Annotated[bool, Option("--paired", help="The first concept's two lists match row by row.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
SaveTransform = Annotated[
    str | None, Option(metavar="MAP.npz", help="Save the transform, for isr apply and isr export.")
]
WordColumn = Annotated[str | None, Option(metavar="COLUMN", help="A table's column of words, where that is not plain.")]
Vector = Annotated[
    str | None, Option(metavar="COLUMN", help="A table's column of vectors, a pattern such as 'd*', or an .npy.")
]
Text = Annotated[str | None, Option(metavar="COLUMN", help="A table's column of texts, which --model encodes.")]
Model = Annotated[str | None, Option(metavar="st:NAME", help="A sentence-transformers model, by name or folder.")]
TablePath = Annotated[str, Argument(metavar="TABLE", help="CSV, JSON Lines, Arrow, Parquet or a folder of it.")]
Role = Annotated[str | None, Option(metavar="query|document", help="What the texts are, for the model's own prompts.")]
QueryPrefix = Annotated[str | None, Option(metavar="TEXT", help="Put this before each query. e5 needs 'query: '.")]
DocumentPrefix = Annotated[str | None, Option(metavar="TEXT", help="And this before each document, as 'passage: '.")]
AnyModel = Annotated[bool, Option("--any-model", help="Accept another model than the transform was fitted with.")]
SWAP = Option(metavar="CONCEPT", help="Make twins of the texts: gender, or your own pairs of words, or lists of names.")
SwapConcept = Annotated[str | None, SWAP]
NameColumn = Annotated[
    str | None, Option("--name", metavar="COLUMN", help="The name that each text holds, for --swap.")
]
Within = Annotated[str | None, Option(metavar="COLUMN", help="Measure the groups inside each level of this column.")]
Only = Annotated[
    str | None, Option(metavar="A,B", help="Take only these values of --group for groups; other rows are in none.")
]


def file_options(vocab: str | None, allow_pickle: bool, word_column: str | None, vector: str | None) -> "FileOptions":
    from isrlib.embeddings.formats.reading import FileOptions

    return FileOptions(vocab=vocab, allow_pickle=allow_pickle, word_column=word_column, vector_column=vector)


def check_outputs(
    outputs: Iterable[str | Path | None], inputs: Iterable[str | None], concepts: Iterable[str] | None = ()
) -> None:
    """Refuse an output that is an input, a concept's file or a matrix's words."""
    from isrlib.concepts import concept_files
    from isrlib.embeddings.streaming import input_files
    from isrlib.files import refuse_overwrite

    lists = [file for spec in concepts or () for file in concept_files(spec)]
    refuse_overwrite(filter(None, outputs), input_files([*inputs, *lists]))


def saved_map(method: str | None) -> str | None:
    """The file that --method names, if it names one. It is an input like any other."""
    return method if method and Path(method).is_file() else None


def vector_file(vector: str | None) -> str | None:
    """The file that --vector names, if it names one."""
    from isrlib.embeddings.vector_file import is_vector_file

    return vector if is_vector_file(vector) else None
