"""A file of queries: their texts, their vectors, or both."""

import json
import re
from dataclasses import dataclass

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.reading import Reading
from isrlib.embeddings.reader import plain_text
from isrlib.embeddings.table import LabelTable, Table, existing_table
from isrlib.embeddings.table_writers import format_of
from isrlib.embeddings.vector_file import VectorFile, is_vector_file
from isrlib.errors import IsrError, listing, shown, warn
from isrlib.files import parsing

_NAMES = ("query", "queries", "text")


@dataclass(frozen=True, kw_only=True)
class Queries:
    file: str
    texts: list[str] | None
    vectors: Floats | None = None


def read_queries(file: str, documents: Table) -> Queries:
    """A query on each line, perhaps after an id and a tab; a JSON list; a table; or a matrix."""
    if is_vector_file(file):
        return Queries(file=file, texts=None, vectors=np.array(VectorFile(file).rows))
    names = (*_NAMES, documents.text.lower()) if documents.text else _NAMES
    vector = documents.reading.asked.vector_column
    text = plain_text(Reading(existing_table(file)))
    texts = None if text is None else _listed(text, file, names)
    if texts is None:
        table = LabelTable(file)
        named = [name for name in table.names if name.lower() in names]
        if vector and table.has(vector):
            texts = [str(text) for text in table.labels(named[0])] if len(named) == 1 else None
            return Queries(file=file, texts=texts, vectors=Table(file, vector).vectors())
        texts = _in_column(table, named)
    if not documents.encoder:
        wanted = "as an .npy" if is_vector_file(vector) else f"in a table with the column {vector}"
        raise IsrError(f"{file} holds text, so it needs --model. Or give the queries' vectors, {wanted}.")
    if not texts:
        raise IsrError(f"{file} holds no queries. Put one on each line.")
    return Queries(file=file, texts=texts)


def _listed(text: str, file: str, names: tuple[str, ...]) -> list[str] | None:
    """The queries of a file that has no row of names; or None if it is a table."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if re.match(r'\s*\[\s*"', text):
        with parsing(file, "Give a JSON list of texts."):
            return [query.strip() for query in json.loads(text)]
    if re.match(r"\s*<(top|\?xml|topics)\b", text):
        raise IsrError(f"{file} holds topics in tags. Save the queries alone, one on each line.")
    first_cells = re.split("[\t,;]", "".join(lines[:1]).lower().replace('"', ""))
    if len(first_cells) > 1 and any(cell.strip() in names for cell in first_cells):
        return None
    after_an_id = [re.fullmatch(r"\S*\d\S*\t([^\t]+)", line) for line in lines]
    if lines and all(after_an_id):
        return [found[1].strip() for found in after_an_id if found]
    if format_of(file) in (".csv", ".tsv"):
        return None
    if lines and all("\t" in line for line in lines):
        raise IsrError(f"{file} has columns. Which holds the queries? Add a row of names, and call that one query.")
    return lines


def _in_column(table: LabelTable, named: list[str]) -> list[str]:
    file = table.reading.file
    if len(named or table.names) != 1:
        raise IsrError(f"Which column of {file} ({listing(table.names)}) holds the queries? Call it query.")
    if not named and table.reading.found.delimited:
        warn(f"In {file}, {shown(table.names[0])} is taken for a heading. If it is a query, put query above it.")
    return [str(text) for text in table.labels((named or table.names)[0]).dropna()]
