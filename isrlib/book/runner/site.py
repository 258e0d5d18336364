"""Rerunning every chapter and building the website, in a folder of its own."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from isrlib.book.runner.execute import chapters, defaults_of, execute, save
from isrlib.book.runner.parameters import checked, refuse_unknown
from isrlib.embeddings import resolve
from isrlib.errors import IsrError, require
from isrlib.files import bundled

LAST = "reproduces"  # it reads the others' results
# These start first, so that no core waits at the end. `leaderboard` also encodes the words that the quick ones need.
SLOW = ("leaderboard", "tagging", "inference", "seat", "hiring", "search", "classifier", "sweep", "downstream")
MARK = ".isrlib-book"


def run_all(names: Sequence[str], run: Callable[[str, dict[str, str]], None]) -> None:
    """Call `run(chapter, environment)` for each, two at a time. One failure does not stop the others."""
    threads = str(max(1, (os.cpu_count() or 1) // 2))
    environment = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}

    def attempt(chapter: str) -> str | None:
        start = time.monotonic()
        try:
            run(chapter, environment)
        except IsrError as error:
            return str(error)
        print(f"{chapter}: {time.monotonic() - start:.0f} s", file=sys.stderr)
        return None

    order = sorted(set(names) - {LAST}, key=lambda name: (SLOW.index(name) if name in SLOW else len(SLOW), name))
    with ThreadPoolExecutor(2) as pool:
        failures = list(pool.map(attempt, order))
    if LAST in names:
        failures.append(attempt(LAST))
    if any(failures):
        raise IsrError("\n".join(filter(None, failures)))


def build_book(folder: Path, parameters: Mapping[str, Any], *, strict: bool = False) -> Path:
    """Give each chapter those of the parameters that it has, and return the site's first page."""
    require("jupyter_book", "book")
    known = {name: default for chapter in chapters() for name, default in defaults_of(chapter).items()}
    del known["output_dir"]
    refuse_unknown(parameters, known, "The book")
    values = {name: checked(name, value, known[name]) for name, value in parameters.items()}
    source = _stage(folder)

    # Settled once, so that a network that comes and goes cannot mix two embeddings in one book.
    auto = {"ISRLIB_AUTO": resolve("auto")} if values.get("embedding", "auto") == "auto" else {}

    def run(chapter: str, environment: dict[str, str]) -> None:
        own = {name: value for name, value in values.items() if name in defaults_of(chapter)}
        notebook = execute(
            chapter,
            own | {"output_dir": str(source / "book" / "results")},
            strict=strict,
            environment=environment | auto,
        )
        save(notebook, source / "notebooks" / f"{chapter}.ipynb", as_source=True)

    run_all(chapters(), run)
    command = [
        sys.executable,
        "-c",
        "from jupyter_book.cli.main import main; main()",
        "build",
        str(source),
        "--path-output",
        str(folder),
    ]
    built = subprocess.run(
        [*command, "--warningiserror", "--keep-going", "--quiet"], capture_output=True, text=True, check=False
    )
    if built.returncode:
        raise IsrError(f"The site did not build:\n{built.stderr[-3000:]}")
    return folder / "_build" / "html" / "index.html"


def _stage(folder: Path) -> Path:
    """Copy the book's text into `folder/source`, replacing only what an earlier build put there."""
    source, root = folder / "source", bundled("book").parent
    if folder.is_file() or (not (folder / MARK).exists() and (source.exists() or (folder / "_build").exists())):
        raise IsrError(f"{folder} holds files that isr book did not make, and would replace. Give another folder.")
    if folder.resolve().is_relative_to(root / "book"):
        raise IsrError(f"{folder} is inside the book's own text. Give another folder.")
    try:
        for old in (source, folder / "_build"):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARK).touch()
        shutil.copytree(root / "book", source / "book", ignore=shutil.ignore_patterns("results"))
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(root / name, source)
    except OSError as error:
        raise IsrError(f"Cannot write in {folder}: {error.strerror}. Give another folder.") from error
    return source
