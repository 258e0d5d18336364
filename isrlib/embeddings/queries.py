"""A file of queries: their texts, their vectors, or both."""

from dataclasses import dataclass
from pathlib import Path

from isrlib.core.vectors import Floats
from isrlib.embeddings.table import WRITERS, LabelTable, Table
from isrlib.errors import IsrError, listing
from isrlib.files import read_lines

_NAMES = ("query", "queries", "text")


@dataclass(frozen=True, kw_only=True)
class Queries:
    file: str
    texts: list[str] | None
    vectors: Floats | None = None


def read_queries(file: str, documents: Table) -> Queries:
    """A query on each line; or a table, which may have the same column of vectors as the documents."""
    vector = documents.reading.asked.vector_column
    if Path(file).suffix.lower() in WRITERS:
        table = LabelTable(file)
        named = [name for name in table.names if name.lower() in (*_NAMES, (documents.text or "").lower())]
        if vector and table.has(vector):
            texts = [str(text) for text in table.labels(named[0])] if len(named) == 1 else None
            return Queries(file=file, texts=texts, vectors=Table(file, vector).vectors())
        if len(named or table.names) != 1:
            raise IsrError(f"Which column of {file} ({listing(table.names)}) holds the queries? Call it query.")
        texts = [str(text) for text in table.labels((named or table.names)[0]).dropna()]
    else:
        texts = [line.strip() for line in read_lines(file) if line.strip()]
    if not documents.encoder:
        raise IsrError(f"{file} holds text, so it needs --model. Or give a table of queries with the column {vector}.")
    if not texts:
        raise IsrError(f"{file} holds no queries. Put one on each line.")
    return Queries(file=file, texts=texts)
