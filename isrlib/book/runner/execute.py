"""Running one chapter through papermill."""

import difflib
import json
import logging
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isrlib.book.runner.parameters import assigned, checked, refuse_unknown
from isrlib.errors import IsrError, require
from isrlib.files import PathLike, bundled, refuse_overwrite, write_text


def chapters() -> list[str]:
    return sorted(file.stem for file in bundled("notebooks").glob("*.ipynb"))


def notebook_of(chapter: str) -> Path:
    if chapter not in chapters():
        near = difflib.get_close_matches(chapter, chapters(), n=1)
        hint = f"Did you mean {near[0]}? " if near else ""
        raise IsrError(f"There is no chapter {chapter!r}. {hint}The chapters are: {', '.join(chapters())}.")
    return bundled("notebooks") / f"{chapter}.ipynb"


def defaults_of(chapter: str) -> dict[str, Any]:
    cells = json.loads(notebook_of(chapter).read_bytes())["cells"]
    return next(assigned("".join(cell["source"])) for cell in cells if "parameters" in cell["metadata"].get("tags", ()))


def execute(
    chapter: str, parameters: Mapping[str, Any], *, strict: bool = False, threads: int | None = None, bar: bool = False
) -> Any:
    """Run a chapter in the current folder and return the notebook, without what it wrote to standard error."""
    defaults = defaults_of(chapter)
    refuse_unknown(parameters, defaults, f"The chapter {chapter}")
    values = {name: checked(name, value, defaults[name]) for name, value in parameters.items()}
    papermill = require("papermill", "book")
    # This environment's kernel, even if the user has another called python3.
    os.environ["JUPYTER_PATH"] = str(Path(sys.prefix, "share", "jupyter"))
    if strict:
        os.environ["ISRLIB_STRICT"] = "1"
    if threads:
        os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        try:
            notebook = papermill.execute_notebook(
                notebook_of(chapter),
                Path(folder, "run.ipynb"),
                values,
                progress_bar=bar and sys.stderr.isatty(),
                request_save_on_cell_execute=False,
                log_output=True,
                stderr_file=sys.stderr,
                start_timeout=180,
                extra_arguments=["--log-level=CRITICAL", "--HistoryManager.enabled=False"],
            )
        except papermill.PapermillExecutionError as error:
            cause = (
                error.evalue if error.ename in ("IsrError", "UnavailableError") else f"{error.ename}: {error.evalue}"
            )
            first_line = error.source.strip().splitlines()[0]
            raise IsrError(
                f"The chapter {chapter} failed in cell {error.exec_count} ({first_line}): {cause}"
            ) from error
        except RuntimeError as error:
            raise IsrError(f"The chapter {chapter} stopped ({error}). It may have run out of memory.") from error
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def save(notebook: Any, path: PathLike, *, as_source: bool = False) -> None:
    """With `as_source`, leave out papermill's record and its injected cell, which would override later parameters."""
    if as_source:
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
        for part in (notebook, *notebook.cells):
            part.metadata.pop("execution", None)
            part.metadata.pop("papermill", None)
    write_text(path, require("nbformat", "book").writes(notebook) + "\n")


def run_chapter(chapter: str, parameters: Mapping[str, Any], output: PathLike, *, strict: bool = False) -> None:
    if not str(output).endswith(".ipynb"):
        raise IsrError(f"The output {output} must end in .ipynb.")
    refuse_overwrite([output], [notebook_of(chapter)])
    save(execute(chapter, parameters, strict=strict, bar=True), output)
