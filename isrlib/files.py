"""Where files live, how they are written, and progress on long work."""

import codecs
import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isrlib import __version__
from isrlib.errors import IsrError

PathLike = str | os.PathLike[str]


def bundled(folder: str) -> Path:
    """`wordlists`, `notebooks` or `book`: inside an installed wheel, else in the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / folder


def cache_dir(*parts: str) -> Path:
    """A folder under `ISRLIB_CACHE`, or under the user's cache folder."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isrlib"
    folder = Path(os.environ.get("ISRLIB_CACHE") or default).joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise IsrError(
            f"Cannot make the cache folder {folder}: {error.strerror}. Set ISRLIB_CACHE to another."
        ) from error
    return folder


def fingerprint(*parts: object) -> str:
    """A short, stable name for a cache entry that depends on `parts` (plain JSON values)."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def existing_file(path: PathLike) -> Path:
    file = Path(path).expanduser()
    if not os.path.exists(file):
        raise IsrError(f"{file} does not exist. Check the path.")
    if not file.is_file():
        raise IsrError(f"{file} is a folder, a pipe or a device. Give the path of a file.")
    if not os.access(file, os.R_OK):
        raise IsrError(f"{file} cannot be read. Check its permissions.")
    return file


def refuse_overwrite(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is, under any name, one of the inputs or an earlier output."""
    taken = [Path(path).expanduser() for path in inputs]
    for output in (Path(path).expanduser() for path in outputs):
        for other in taken:
            both_exist = os.path.exists(output) and os.path.exists(other)
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise IsrError(f"The output {output} would replace {other}. Choose another name.")
        taken.append(output)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block ends well."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise IsrError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    partial = target.with_name(f".isrlib-{uuid.uuid4().hex[:12]}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(target)
    except OSError as error:
        raise IsrError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another place."
        ) from error
    finally:
        if os.path.exists(partial):
            partial.unlink()


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding=encoding, newline="")


def progress(items: Iterable[Any] | None = None, **settings: Any) -> Any:
    """A bar on standard error that appears only once the work has taken two seconds."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, file=sys.stderr, delay=2, mininterval=interval, leave=False, **settings)


def remember(key: Iterable[object], compute: Callable[[], Any]) -> Any:
    """Compute a plain JSON value once, and keep it in the cache under `key` and the version."""
    file = cache_dir("results") / f"{fingerprint(__version__, *key)}.json"
    if not file.exists():
        write_text(file, json.dumps(compute()))
    return json.loads(file.read_text(encoding="utf-8"))


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252, any line end."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data.count(0) > len(data) // 8:
        encoding = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    else:
        encoding = "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: PathLike) -> list[str]:
    return decode(existing_file(path).read_bytes()).split("\n")
