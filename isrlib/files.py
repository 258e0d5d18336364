"""Finding, reading and safely writing files."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isrlib.errors import IsrError, first_line

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

PathLike = str | os.PathLike[str]


def bundled(folder: str) -> Path:
    """`wordlists`, `notebooks` or `book`: inside an installed wheel, else in the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / folder


def existing_file(path: PathLike) -> Path:
    file = Path(os.path.expanduser(path))
    if file.name.startswith(("~$", ".~lock")):
        raise IsrError(f"{file} is the lock that Office keeps while a file is open. Give that file itself.")
    if not os.path.exists(file):
        raise IsrError(f"{file} does not exist. Check the path.")
    if not file.is_file():
        raise IsrError(f"{file} is a folder, a pipe or a device. Give the path of a file.")
    if not os.access(file, os.R_OK):
        raise IsrError(f"{file} cannot be read. Check its permissions.")
    return file


@contextmanager
def parsing(file: PathLike, fix: str = "Get it again.") -> Iterator[None]:
    """Whatever a parser raises in the block becomes one error that names the file."""
    try:
        yield
    except (IsrError, ImportError):
        raise
    except Exception as error:  # parsers report damage by every kind, MemoryError and RecursionError among them
        raise IsrError(f"{file}: it is damaged or cut short ({first_line(error)}). {fix}") from error


def refuse_overwrite(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is, under any name, one of the inputs or an earlier output; or cannot be written."""
    taken = [Path(path).expanduser() for path in inputs]
    for output in (Path(path).expanduser() for path in outputs):
        for other in taken:
            both_exist = os.path.exists(output) and os.path.exists(other)
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise IsrError(f"The output {output} would replace {other}. Choose another name.")
        refuse_unwritable(output)
        taken.append(output)


def refuse_unwritable(path: PathLike) -> None:
    """Find out before the work that its output could not be written. Nothing is made."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    if os.path.exists(target) and not target.is_file():
        raise IsrError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise IsrError(f"Cannot write {path}: it is read-only. Choose another name.")
    try:
        with suppress(FileNotFoundError):
            target.stat()  # which refuses a name that is too long
        with tempfile.TemporaryFile(dir=next(folder for folder in target.parents if os.path.exists(folder))):
            pass
    except OSError as error:
        raise IsrError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


@contextmanager
def atomic(path: PathLike, *, folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends well."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file() and not folder:
        raise IsrError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    partial = target.with_name(f".isrlib-{uuid.uuid4().hex[:12]}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise IsrError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another place."
        ) from error
    finally:
        if os.path.exists(partial):
            (shutil.rmtree if folder else os.unlink)(partial)


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding=encoding, newline="")


def best_reading(data: bytes) -> "UnicodeDammit":
    """Text as editors and spreadsheets save it: by its byte-order mark, or else UTF-8, or else Windows-1252."""
    from bs4 import UnicodeDammit

    # UTF-16 with no mark is valid UTF-8 too, but full of NULs, whose place says which half of a pair comes first.
    is_wide = data.count(0) > len(data) / 20
    wide = ["utf-16le" if data.index(0) % 2 else "utf-16be"] if is_wide else []
    markup: Any = data or ""  # of no bytes it logs a complaint
    return UnicodeDammit(markup, user_encodings=[*wide, "utf-8", "windows-1252"])


def decode(data: bytes, file: PathLike) -> str:
    text = best_reading(data).unicode_markup
    if text is None or "\0" in text:
        raise IsrError(f"{file} is not readable text. Save it as UTF-8, with no NUL characters.")
    return re.sub("\r\n?", "\n", text)


def read_lines(path: PathLike) -> list[str]:
    return decode(existing_file(path).read_bytes(), path).split("\n")


def as_text(cell: Any) -> Any:
    """A cell of a CSV file, with an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + cell if isinstance(cell, str) and re.match(r"\s*[=+\-@]|['\t\r]", cell) else cell
