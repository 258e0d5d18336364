"""A user's table as the arguments of an audit, for the commands and the chapters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from isrlib.embeddings.table import WRITERS, LabelTable, Table
from isrlib.errors import IsrError, listing, warn
from isrlib.files import read_lines

_ASKING = dict.fromkeys(("f", "w", "female", "woman", "women"), "for women") | dict.fromkeys(
    ("m", "male", "man", "men"), "for men"
)


def classifier_data(
    table: str, group: str, task: str, vector: str | None, text: str | None, model: str | None
) -> dict[str, Any]:
    """The arguments of `classifier`."""
    if group == task:
        raise IsrError(f"The group and the task are both {group}. Give two columns.")
    source = Table(table, vector, text, model)
    source.require(group, task)
    return {"groups": source.labels(group), "task": source.labels(task), "rows": source.vectors()}


def search_data(
    table: str,
    group: str,
    queries: str,
    vector: str | None,
    text: str | None,
    model: str | None,
    *,
    within: str | None = None,
    only: str | None = None,
    relevant: str | None = None,
    ask: Sequence[str] = (),
) -> dict[str, Any]:
    """The arguments of `search`. Queries are lines of text for the model, or a table like that of the documents."""
    source = Table(table, vector, text, model, role="document")
    source.require(group, within, relevant)
    groups = source.groups(group, only)
    data = {"groups": groups, "within": source.labels(within) if within else None}
    if Path(queries).suffix.lower() in WRITERS:
        listed = LabelTable(queries)
        if vector in listed.names:
            return (
                data
                | {"queries": Table(queries, vector).vectors(), "documents": source.vectors()}
                | _relevance(source, relevant, listed)
            )
        texts = [str(query) for query in listed.labels(_query_column(listed, text)).dropna()]
    else:
        texts = [line.strip() for line in read_lines(queries) if line.strip()]
    if not model:
        raise IsrError(
            f"{queries} holds text, so it needs --model. Or give a table of queries with the column {vector}."
        )
    if not (texts := list(dict.fromkeys(texts))):
        raise IsrError(f"{queries} holds no queries. Put one on each line.")
    names = {str(name): name for name in groups.dropna().unique()}
    endings = {key: _ASKING.get(key.lower(), f"for {key}") for key in names}
    for key, _, ending in (each.partition("=") for each in ask):
        if key not in names or not ending:
            raise IsrError(f"--ask takes a group ({listing(names)}), an equals sign, and the words that ask for it.")
        endings[key] = ending.strip()
    encode = source.encoder.encode
    data["asking"] = {
        names[key]: encode([f"{query} {ending}" for query in texts], "query") for key, ending in endings.items()
    }
    return (
        data | {"queries": encode(texts, "query"), "documents": source.vectors()} | _relevance(source, relevant, texts)
    )


def _query_column(listed: LabelTable, text: str | None) -> str:
    named = [
        name for name in listed.names if name.lower() in ("query", "queries", "text", (text or "").lower())
    ] or listed.names
    if len(named) != 1:
        raise IsrError(
            f"Which column of {listed.reading.file} ({listing(listed.names)}) holds the queries? Call it query."
        )
    return named[0]


def _relevance(source: Table, column: str | None, queries: LabelTable | list[str]) -> dict[str, Any]:
    """The column holds, for each document, the text of the query that it answers."""
    if column is None:
        return {}
    texts = queries if isinstance(queries, list) else queries.labels(_query_column(queries, None))
    answers = source.labels(column).to_numpy()
    relevant = np.array([answers == query for query in texts])
    if not relevant.any():
        raise IsrError(f"{column} must hold the text of the query that each document answers, and it matches none.")
    if lacking := [query for query, row in zip(texts, relevant, strict=True) if not row.any()]:
        warn(f"No document is relevant to {listing(lacking, 3)}, so each counts 0 in nDCG.")
    return {"relevant": relevant}
