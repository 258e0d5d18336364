"""The file of words that goes with a bare matrix."""

import json
import re
from pathlib import Path

from isrlib.embeddings.formats.reading import Reading
from isrlib.errors import IsrError
from isrlib.files import parsing
from isrlib.text_files import read_lines

SUFFIXES = (".vocab.json", ".vocab", ".vocab.txt", ".words.txt", ".words", ".json", ".txt")
NAMES = ("vocab.json", "vocab.txt", "words.txt")
_EMBEDDING = rb"\s*\d+ \d+\s*\n|[^\n]*([ \t,]-?\d*\.\d+(e[-+]?\d+)?){2}"


def vocabulary_file(file: Path) -> Path | None:
    """The first of the usual names that exists, and is not an embedding itself."""
    stem = re.sub(r"(\.np[yz])?(\.(gz|bz2|zip))?$", "", file.name, count=1)
    for place in filter(Path.is_file, [*(file.with_name(stem + end) for end in SUFFIXES), *map(file.with_name, NAMES)]):
        with place.open("rb") as stream:
            if place.suffix == ".json" or not re.match(_EMBEDDING, stream.read(1000)):
                return place
    return None


def read_vocabulary(reading: Reading) -> list[str]:
    """One word a line, perhaps with its count or its row; a JSON list; or a JSON object from word to row."""
    file = Path(reading.asked.vocab) if reading.asked.vocab else vocabulary_file(reading.file)
    if file is None:
        raise reading.error(
            f"it has no words. Put them, one a line, in {reading.file.stem}.vocab.txt beside it, or pass --vocab."
        )
    if file.suffix.lower() != ".json":
        return _from_lines([word for line in read_lines(file) if (word := line.strip(" \t"))], file)
    with parsing(file):
        words = json.loads("\n".join(read_lines(file)))
    if isinstance(words, dict) and all(isinstance(row, int) for row in words.values()):
        words = _by_row(list(words), list(words.values()))
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise IsrError(f"{file} must be a JSON list of words, or map each word to its row.")
    return words


def _from_lines(lines: list[str], file: Path) -> list[str]:
    for skip in (0, 1):  # the first line may be a count, as OpenKE writes, or the columns' names
        for pattern in (r"(?P<word>.+?)[ \t,;]+(?P<number>\d+)", r"(?P<number>\d+)[ \t,;]+(?P<word>.+)"):
            matches = [match for line in lines[skip:] if (match := re.fullmatch(pattern, line))]
            if len(matches) == len(lines) - skip > skip:
                words, numbers = [match["word"] for match in matches], [int(match["number"]) for match in matches]
                if 10 * len(set(words)) > 9 * len(words):  # or else the numbers are parts of them, as in Route 2
                    return _numbered(words, numbers, file, is_plain="\t" in lines[-1])
    # TensorBoard's metadata has names if it has columns.
    if len(lines) > 1 and all("\t" in line for line in lines):
        names = lines[0].lower().split("\t")
        at = next((at for at, name in enumerate(names) if name in ("word", "token", "term", "label", "name")), 0)
        return [[*line.split("\t"), *[""] * at][at] for line in lines[1:]]
    return lines


def _numbered(words: list[str], numbers: list[int], file: Path, *, is_plain: bool) -> list[str]:
    """Words with their counts, which fall or repeat, or with their rows."""
    if numbers == sorted(numbers, reverse=True) and min(numbers) > 0 or len(set(numbers)) < len(numbers):
        return words
    ordered = _by_row(words, numbers)
    if ordered is None and min(numbers) == 0:
        raise IsrError(f"{file} numbers its words from 0, but skips some. Give each row one word.")
    if ordered is None and not is_plain:
        raise IsrError(f"In {file}, are the numbers parts of the words? Save the words alone, as a JSON list.")
    return ordered or words


def _by_row(words: list[str], rows: list[int]) -> list[str] | None:
    in_order = sorted(zip(rows, words, strict=True))
    is_whole = any(sorted(rows) == list(range(first, first + len(rows))) for first in (0, 1))
    return [word for _, word in in_order] if is_whole else None


def check_length(words: list[str], rows: int, reading: Reading) -> None:
    if len(words) != rows:
        raise reading.error(f"{rows} rows, but {len(words)} words in its vocabulary. Give one word for each row.")
