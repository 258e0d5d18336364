"""Arguments that several subcommands share."""

from typing import Annotated

from typer import Argument, Option

Vectors = Annotated[
    str, Argument(metavar="VECTORS", help="A file, glove-6b-300d, spacy:MODEL, st:MODEL, hf:MODEL or auto.")
]
Concepts = Annotated[
    list[str],
    Option(
        "--concept",
        "-c",
        metavar="CONCEPT",
        help="A bundled name such as gender, two list files joined by a comma, or a two-column CSV or xlsx. Repeat "
        "it; order matters.",
    ),
]
Output = Annotated[str, Option("--output", "-o", help="Ends in .txt or .vec, .bin, .npy, .npz or .parquet.")]
Method = Annotated[str, Option(help="isr, isr-cosine, isr-calibrated, lp, leace, ...; a wrong name lists them all.")]
Seed = Annotated[int, Option(help="For everything that is drawn at random.")]
Vocab = Annotated[str | None, Option(help="The words of a NumPy matrix, if they are not beside it.")]
AllowPickle = Annotated[bool, Option("--allow-pickle", help="Read gensim's own files, which can run any code.")]
ReplaceSpaces = Annotated[bool, Option("--replace-spaces", help="Write _ for white space inside a word.")]
