"""The cache, and pinned downloads into it. A file whose checksum is wrong is refused, and never kept."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from isrlib import __version__
from isrlib.errors import IsrError, UnavailableError, progress
from isrlib.files import write_text

TIMEOUT = 5  # seconds of silence; short, so that a machine with no network moves on quickly
_unreachable: set[str] = set()


@cache
def manifest() -> dict[str, dict[str, Any]]:
    """Each data file's address, checksum, size, licence and credit."""
    return json.loads(Path(__file__).with_name("manifest.json").read_text(encoding="utf-8"))


def data_file(name: str) -> Path:
    """The file `name` of the manifest, from the folder in `ISRLIB_DATA` or from its address."""
    entry, folder = manifest().get(name), os.environ.get("ISRLIB_DATA")
    local = Path(folder or ".").expanduser() / name
    if folder and local.is_file():
        if entry and hashlib.sha256(local.read_bytes()).hexdigest() != entry["sha256"]:
            raise IsrError(f"{local} is cut short or altered: its sha256 is wrong. Replace it with {entry['url']}")
        return local
    place = f"as {name} in a folder, and set ISRLIB_DATA to that folder"
    if entry is None:
        raise UnavailableError(f"The data file {name} has no public address. If you have it, save it {place}.")
    try:
        return download(entry["url"], f"sha256:{entry['sha256']}", cache_dir("data") / name)
    except UnavailableError as error:
        raise UnavailableError(f"The data file {name} is missing. {error} Or save it {place}.") from error


def download(url: str, checksum: str, target: Path) -> Path:
    """Fetch `url` to `target` unless a whole copy is there. pooch renames it in only once checked."""
    import pooch
    import requests

    host = url.split("/")[2]
    failure = f"It could not be downloaded from {url}"
    if host in _unreachable and not target.exists():
        raise UnavailableError(f"{failure} (no connection). Try again when online.")
    pooch.get_logger().setLevel("WARNING")
    # pooch sets the real total, but ignores a bar whose total is 0.
    with progress(desc=target.name, unit="B", unit_scale=True, total=1) as bar:
        fetch = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT)
        try:
            return Path(pooch.retrieve(url, checksum, target.name, target.parent, downloader=fetch))
        except requests.RequestException as error:
            if isinstance(error, requests.ConnectionError | requests.Timeout):
                _unreachable.add(host)
            raise UnavailableError(f"{failure} ({type(error).__name__}). Try again when online.") from error
        except ValueError as error:
            raise UnavailableError(
                f"The download from {url} was cut short or altered, and was thrown away. Try again."
            ) from error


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


def remember(key: Iterable[object], compute: Callable[[], Any]) -> Any:
    """Compute a plain JSON value once, and keep it in the cache under `key` and the version."""
    file = cache_dir("results") / f"{fingerprint(__version__, *key)}.json"
    with suppress(OSError, ValueError):  # absent or damaged
        return json.loads(file.read_bytes())
    text = json.dumps(compute())
    write_text(file, text)
    return json.loads(text)


def entries(name: str) -> list[str]:
    """The non-blank lines of a data file."""
    return [line.strip() for line in data_file(name).read_text(encoding="utf-8-sig").split("\n") if line.strip()]
