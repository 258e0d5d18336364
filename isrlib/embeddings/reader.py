"""Any embedding file, known by its content, as a stream of blocks."""

import bz2
import codecs
import gzip
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from isrlib.embeddings.formats.binary import read_binary
from isrlib.embeddings.formats.blocks import Block, Seen
from isrlib.embeddings.formats.delimited import header_of, read_delimited
from isrlib.embeddings.formats.dialect import numbers_at_end, word2vec_header
from isrlib.embeddings.formats.gensim import read_fasttext, read_pickle
from isrlib.embeddings.formats.json import read_json
from isrlib.embeddings.formats.numpy import read_npy, read_npz
from isrlib.embeddings.formats.parquet import read_arrow, read_parquet, read_parts
from isrlib.embeddings.formats.reading import Reading
from isrlib.embeddings.formats.text import read_text
from isrlib.errors import listing, progress
from isrlib.files import parsing
from isrlib.text_files import lines_of

_IMPOSTORS = {
    rb"version https://git-lfs": "a Git LFS pointer, not the embedding. Fetch the real file with `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html[ >]+[a-z<\s]|html>\s*<|head>\s*<|\?xml)": "a web page, not the "
    "embedding. Download the raw file",
    rb"(?s).{257}ustar": "a tar archive. Unpack it, and give the embedding inside",
    rb"\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a": "compressed in a way that isrlib does not read. Unpack it first",
}
_PARQUET, _ARROW = rb"PAR1\x15", rb"ARROW1\x00|\xff{4}"
_RECORDS = rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"(\\.|[^"\\])*"\s*:'
_NEED_A_PATH = {
    rb"PK\x03\x04": read_npz,
    rb"\xba\x16\x4f\x2f": read_fasttext,
    rb"\x80[\x02-\x05]": read_pickle,
}


def read_blocks(reading: Reading) -> Iterator[Block]:
    """The file's rows, less the later rows of a repeated word."""
    seen, total = Seen(), 0
    with parsing(reading.file), ExitStack() as stack:
        raw = stack.enter_context(reading.file.open("rb"))
        size = reading.file.stat().st_size
        bar = stack.enter_context(progress(total=size, desc=reading.file.name, unit="B", unit_scale=True))
        for block in _blocks(raw, reading, stack):
            fresh = seen.new(block.words)
            total += len(fresh)
            bar.update(0 if raw.closed else raw.tell() - bar.n)
            yield block if len(fresh) == len(block.words) else _without_repeats(block, fresh, reading)
    if not total:
        raise reading.error("", "it holds no vectors. Get it again.")


def read_batches(reading: Reading, columns: list[str] | None = None) -> Iterator[Any]:
    """A table's rows as Arrow batches. They have at least these `columns`."""
    with parsing(reading.file), ExitStack() as stack:
        if reading.file.is_dir():
            batches: Iterator[Any] | None = read_parts(reading, columns)
        else:
            raw = stack.enter_context(reading.file.open("rb"))
            batches = _table(_unpacked(raw, reading, stack), raw, reading, stack, columns, certain=True)
        if batches is None:
            raise reading.error("", "it is not a table. Give Parquet, JSON Lines, or CSV with a row of column names.")
        yield from _usable(batches)


def _usable(batches: Iterator[Any]) -> Iterator[Any]:
    from isrlib.embeddings.cells import without_views

    return (without_views(batch) for batch in batches if batch.num_rows)


def plain_lines(reading: Reading) -> list[str] | None:
    """A file's lines; or None for Parquet, Arrow and JSON records, which can only be tables."""
    if reading.file.is_dir():
        return None
    with parsing(reading.file), ExitStack() as stack:
        data = _unpacked(stack.enter_context(reading.file.open("rb")), reading, stack).read()
    return None if any(re.match(mark, data) for mark in (_PARQUET, _ARROW, _RECORDS)) else lines_of(data, reading.file)


def _table(
    stream: IO[bytes], raw: IO[bytes], reading: Reading, stack: ExitStack, columns: Any = None, *, certain: bool = False
) -> Iterator[Any] | None:
    head = _peek(stream, 2**20)
    if not head:
        raise reading.error("", "the file is empty. Get it again.")
    if re.match(_PARQUET, head):
        return read_parquet(reading.file if stream is raw else _spooled(stream, stack), reading, columns)
    if re.match(_ARROW, head):
        return read_arrow(stream, is_file=head.startswith(b"ARROW"))
    if re.match(_RECORDS, head):
        import pyarrow as pa

        schemas = list({batch.schema: None for batch in read_json(stream, reading)})
        stream.seek(0)
        return read_json(stream, reading, pa.unify_schemas(schemas, promote_options="permissive"))
    plainly_word2vec = re.match(rb"\s*\d+ \d+\s*[\r\n]|[^\t,;\n]*( [-.\de]+){3}\s*\n", head[: 2**16])
    header = None if plainly_word2vec else header_of(head, certain=certain)
    reading.found.delimited = header is not None
    return read_delimited(stream, header, reading) if header else None


def _without_repeats(block: Block, fresh: Sequence[int], reading: Reading) -> Block:
    repeats = sorted(set(range(len(block.words))) - set(fresh))
    reading.found.repeated.extend(block.words[at] for at in repeats)
    return Block([block.words[at] for at in fresh], lambda chosen: block.rows([fresh[at] for at in chosen]))


def _blocks(raw: IO[bytes], reading: Reading, stack: ExitStack) -> Iterator[Block]:
    stream = _unpacked(raw, reading, stack)
    reading.found.size = reading.file.stat().st_size if stream is raw else None
    head = _peek(stream, 2**20)
    for mark, what in _IMPOSTORS.items():
        if re.match(mark, head):
            raise reading.error("line 1", f"this is {what}.")
    for mark, read in _NEED_A_PATH.items():
        if re.match(mark, head):
            # gensim unpacks by suffix, and needs the real name to find the arrays saved beside it.
            in_place = stream is raw or (read is read_pickle and reading.file.suffix in (".gz", ".bz2"))
            return read(reading.file if in_place else _spooled(stream, stack), reading)
    if head.startswith(b"\x93NUMPY"):
        return read_npy(stream, reading)
    batches = _table(stream, raw, reading, stack)
    if batches is not None:
        from isrlib.embeddings.columns import as_blocks

        return as_blocks(_usable(batches), reading)
    if reading.asked.word_column or reading.asked.vector_column:
        raise reading.error("", "it has no named columns. Leave out --vector and --word-column, or add a row of names.")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        recoded: Any = codecs.EncodedFile(stream, "utf-8", "utf-16")
        return read_text(recoded, reading)
    return (read_binary if _is_binary(head) else read_text)(stream, reading)


def _is_binary(head: bytes) -> bool:
    """A word2vec header, followed by lines none of which ends in numbers."""
    first, *rest = head.split(b"\n", 50)[:50]
    header, rows = word2vec_header(first), [line for line in rest if line.strip()]
    if header is None or not rows:
        return False
    return not any(numbers_at_end(line.split()[-3:]) >= min(2, header[1]) for line in rows)


def _peek(stream: IO[bytes], count: int) -> bytes:
    head = stream.read(count)
    stream.seek(0)
    return head


def _unpacked(stream: IO[bytes], reading: Reading, stack: ExitStack) -> IO[bytes]:
    openers: dict[bytes, Callable[..., Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open}
    for _ in range(2):  # a browser may compress a compressed file again
        head = _peek(stream, 8)
        opener = next((opener for mark, opener in openers.items() if re.match(mark, head)), None)
        if opener:
            stream = stack.enter_context(opener(stream))
        elif head.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(stream))
            names = [
                name
                for name in archive.namelist()
                if not re.search(r"(?i)/$|(^|/)(__MACOSX|\.|readme|licen[cs]e)", name)
            ]
            if names and all(name.endswith(".npy") for name in names):
                stream.seek(0)
                break
            if "[Content_Types].xml" in names or "mimetype" in names:
                raise reading.error("", "this is a workbook, whose cells may cut a vector short. Save it as CSV.")
            if len(names) != 1:
                raise reading.error(
                    "", f"the archive holds {len(names)} files ({listing(names)}). Unpack the one you want."
                )
            stream = stack.enter_context(archive.open(names[0]))
    return stream


def _spooled(stream: IO[bytes], stack: ExitStack) -> Path:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "unpacked"
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path
