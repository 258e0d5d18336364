"""`isr run` and `isr book`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from isrlib.errors import IsrError

Strict = Annotated[bool, Option("--strict", help="Fail where data or a model is missing, and show no box.")]
Rest = Annotated[list[str] | None, Argument(metavar="[-p NAME VALUE]...", help="Parameters. Write a list as '[a, b]'.")]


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
    has_tables = folder != Path(".") and folder.is_dir()
    print(f"Wrote {output}, and its tables in {folder}" if has_tables else f"Wrote {output}")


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
