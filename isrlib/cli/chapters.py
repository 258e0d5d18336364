"""`isr report`, `isr run` and `isr book`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from isrlib.cli.options import AllowPickle, Concepts, Method, Seed, Vectors, Vocab
from isrlib.errors import IsrError

Strict = Annotated[bool, Option("--strict", help="Fail where data or a model is missing, and show no box.")]
Rest = Annotated[list[str] | None, Argument(metavar="[-p NAME VALUE]...", help="Parameters. Write a list as '[a, b]'.")]


def report(
    vectors: Vectors,
    concepts: Concepts,
    output: Annotated[str, Option("--output", "-o", help="Ends in .html.")],
    method: Method = "isr",
    iterations: int = 10,
    seed: Seed = 0,
    vocab: Vocab = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Write one self-contained page on the bias before and after debiasing."""
    from isrlib.book.runner.standalone import write_report
    from isrlib.concepts import concept_files
    from isrlib.files import refuse_overwrite

    if not output.lower().endswith((".html", ".htm")):
        raise IsrError(f"The output {output} must end in .html.")
    if len(concepts) < 2:
        raise IsrError("A report compares concepts. Give -c at least twice.")
    refuse_overwrite([output], [vectors, *(file for spec in concepts for file in concept_files(spec))])
    parameters = {
        "embedding": vectors,
        "concepts": [concepts],
        "methods": [method],
        "iterations": iterations,
        "seed": seed,
    }
    write_report(parameters | {"size": "paper", "vocab": vocab or "", "allow_pickle": int(allow_pickle)}, output)
    print(f"Wrote {output}")


def run(
    words: Annotated[
        list[str],
        Argument(
            metavar="CHAPTER|FILE.ipynb [-p NAME VALUE]...", help="Such as: weat -p seed 1 -p methods '[lp, isr]'."
        ),
    ],
    output: Annotated[str, Option("--output", "-o", help="Ends in .ipynb.")],
    strict: Strict = False,
) -> None:
    """Run one chapter, or a notebook of your own. Its tables go to results/NAME, where NAME is the output's."""
    from isrlib.book.runner.execute import run_chapter

    parameters, rest = _parameters(words)
    if len(rest) != 1:
        raise IsrError(f"Give one chapter, and each parameter as -p NAME VALUE; got: {' '.join(words)}")
    folder = run_chapter(rest[0], parameters, output, strict=strict)
    print(f"Wrote {output}" + f", and its tables in {folder}" * (folder != Path(".") and folder.is_dir()))


def book(
    output: Annotated[Path, Option("--output", "-o", help="A folder.")], words: Rest = None, strict: Strict = False
) -> None:
    """Rerun every chapter and build the website."""
    from isrlib.book.runner.site import build_book

    parameters, rest = _parameters(words or [])
    if rest:
        raise IsrError(f"Give each parameter as -p NAME VALUE; got: {' '.join(rest)}")
    print(f"Open {build_book(output.resolve(), parameters, strict=strict).as_uri()}")


def _parameters(words: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Typer has no repeated option of two values, so `-p NAME VALUE` arrives among the arguments."""
    parameters, rest, waiting = {}, [], list(words)
    while waiting:
        if waiting[0] in ("-p", "--parameter") and len(waiting) >= 3:
            parameters[waiting[1]], waiting = waiting[2], waiting[3:]
        else:
            rest.append(waiting.pop(0))
    return parameters, rest
