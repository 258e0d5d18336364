"""Running one chapter through papermill."""

import json
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isrlib.book.runner.parameters import assigned, checked, refuse_unknown
from isrlib.errors import IsrError, require, unknown
from isrlib.files import PathLike, as_input, atomic, bundled, existing_file, parsing, will_write, write_text, writing

OWN_FILE, GIVEN = "ISRLIB_NOTEBOOK", "ISRLIB_GIVEN"  # tell a kernel which file it runs, and which parameters were set


def chapters() -> list[str]:
    return sorted(file.stem for file in bundled("notebooks").glob("*.ipynb"))


def notebook_of(chapter: str) -> Path:
    """A chapter's notebook, or a reader's own by its path."""
    if chapter.endswith(".ipynb"):
        return existing_file(chapter)
    if chapter not in chapters():
        raise unknown(f"There is no chapter {chapter!r}, nor does it end in .ipynb.", chapter, chapters(), "chapters")
    return bundled("notebooks") / f"{chapter}.ipynb"


def defaults_of(chapter: str) -> dict[str, Any]:
    file = notebook_of(chapter)
    try:
        cells = [
            cell for cell in json.loads(file.read_bytes())["cells"] if "parameters" in cell["metadata"].get("tags", ())
        ]
        return assigned(re.sub(r"(?m)^[%!].*", "", "".join(cells[0]["source"]))) if cells else {}
    except (ValueError, KeyError, TypeError, SyntaxError) as error:
        raise IsrError(f"{file} is no notebook, or its parameters are not Python ({error}). Repair it.") from error


def execute(
    chapter: str,
    parameters: Mapping[str, Any],
    *,
    strict: bool = False,
    environment: Mapping[str, str] | None = None,
    bar: bool = False,
) -> Any:
    """Run a chapter in the current folder and return the notebook, without what it wrote to standard error."""
    defaults = defaults_of(chapter)
    refuse_unknown(parameters, defaults, f"The chapter {chapter}")
    values = {name: checked(name, value, defaults[name]) for name, value in parameters.items()}
    papermill = require("papermill", "book")
    # This environment's kernel, even if the user has another called python3.
    os.environ["JUPYTER_PATH"] = str(Path(sys.prefix, "share", "jupyter"))
    # These are set in the kernel alone, so that they end with the run.
    settings = {OWN_FILE: chapter if chapter.endswith(".ipynb") else "", GIVEN: " ".join(values), **(environment or {})}
    if strict:
        settings["ISRLIB_STRICT"] = "1"
    prelude = f"--IPKernelApp.exec_lines=__import__('os').environ.update({settings!r})"
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with parsing(notebook_of(chapter), "Save it again in Jupyter."):
        source = require("nbformat", "book").read(notebook_of(chapter), 4)
    with tempfile.TemporaryDirectory() as folder:
        save(source, Path(folder, "source.ipynb"))
        try:
            notebook = papermill.execute_notebook(
                Path(folder, "source.ipynb"),
                Path(folder, "run.ipynb"),
                values,
                kernel_name="python3",
                language="python",
                progress_bar=bar and sys.stderr.isatty(),
                request_save_on_cell_execute=False,
                log_output=True,
                stderr_file=sys.stderr,
                start_timeout=180,
                extra_arguments=["--log-level=CRITICAL", "--HistoryManager.enabled=False", prelude],
            )
        except papermill.PapermillExecutionError as error:
            cause = (
                error.evalue if error.ename in ("IsrError", "UnavailableError") else f"{error.ename}: {error.evalue}"
            )
            raise IsrError(f"The chapter {chapter} failed in cell {error.exec_count}: {cause}") from error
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


def run_chapter(chapter: str, parameters: Mapping[str, Any], output: PathLike, *, strict: bool = False) -> Path:
    """Run a chapter or a notebook of your own, as `isr run` does.

    Args:
        chapter: a chapter's name, or the path of an `.ipynb`.
        parameters: values for its cell of parameters.
        output: the `.ipynb` to write.
        strict: fail where data or a model is missing.

    Returns:
        The folder with its tables. That is `output_dir` if given, and else one in `results` named after `output`.
    """
    if not str(output).endswith(".ipynb"):
        raise IsrError(f"The output {output} must end in .ipynb.")
    with writing():
        will_write(output)
        as_input(notebook_of(chapter))
    default = defaults_of(chapter).get("output_dir")
    own_folder = default == "results" and "output_dir" not in parameters
    if own_folder:
        parameters = {**parameters, "output_dir": str(Path(output).parent / "results" / Path(output).stem)}
    save(execute(chapter, parameters, strict=strict, bar=True), output)
    folder = Path(parameters.get("output_dir", default) or ".")
    if own_folder:  # the latest run's tables also stand in `results` itself
        for file in filter(Path.is_file, folder.glob("*")):
            with atomic(Path("results", file.name)) as partial:
                shutil.copy(file, partial)
    return folder
