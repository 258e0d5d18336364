"""A user's table as the arguments of an audit, for the commands and the chapters."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from isrlib.core.vectors import Floats
from isrlib.embeddings.queries import Queries, read_queries
from isrlib.embeddings.table import LabelTable, Table
from isrlib.errors import IsrError, listing, warn

_WOMEN, _MEN = ("f", "w", "female", "woman", "women"), ("m", "male", "man", "men")
_ASKING = dict.fromkeys(_WOMEN, "for women") | dict.fromkeys(_MEN, "for men")
Arguments = dict[str, Any]


def labels_data(
    table: LabelTable, groups: Sequence[str], task: str, *, ids: str | None = None, only: str | None = None
) -> Arguments:
    """What `classifier` and `predictions` both take."""
    if task in groups:
        raise IsrError(f"The group and the task are both {task}. Give two columns.")
    table.require(*groups, task, ids)
    columns = [table.group_labels(name, listed=only is not None) for name in groups]
    data = {"groups": columns[0] if len(columns) == 1 else pd.concat(columns, axis=1), "task": table.labels(task)}
    return data | {"ids": table.labels(ids) if ids else None, "only": only}


def search_data(
    table: Table,
    groups: Sequence[str],
    queries: str,
    *,
    within: str | None = None,
    ids: str | None = None,
    only: str | None = None,
    relevant: str | None = None,
    ask: Sequence[str] = (),
) -> Arguments:
    """The arguments of `search`. Queries are texts for the model, or a table with the documents' column of vectors."""
    table.require(*groups, within, ids, relevant)
    labels = table.groups(groups, only)
    listed = read_queries(queries, table)
    data = {"groups": labels, "within": table.labels(within) if within else None}
    data |= queries_data(table, listed, labels.dropna().unique(), ask)
    data["relevant"] = relevance(table.labels(relevant), listed) if relevant else None
    return data | {"ids": table.labels(ids) if ids else None, "documents": table.vectors()}


def queries_data(table: Table, queries: Queries, groups: Sequence[Hashable], ask: Sequence[str]) -> Arguments:
    """The queries' vectors, and where they can be reworded, theirs that ask for each group."""
    can_reword = queries.texts is not None and table.model is not None
    if ask and not can_reword:
        raise IsrError(
            f"--ask adds words to each query, so it needs --model, and the queries' texts in {queries.file}. Give "
            "those, or leave --ask out."
        )
    if queries.vectors is not None and not ask:
        return {"queries": queries.vectors, "asking": None}

    def encoded(ending: str = "") -> Floats:
        return table.encoder.encode([f"{text} {ending}".strip() for text in queries.texts or ()], "query")

    asking = {group: encoded(ending) for group, ending in _endings(groups, ask).items()}
    return {"queries": encoded() if queries.vectors is None else queries.vectors, "asking": asking}


def _endings(groups: Sequence[Hashable], ask: Sequence[str]) -> dict[Hashable, str]:
    named = {str(group): group for group in groups}
    endings = {group: _ASKING.get(name.lower(), f"for {name}") for name, group in named.items()}
    for each in ask:
        name, _, ending = each.partition("=")
        if name not in named or not ending:
            raise IsrError(f"--ask takes a group ({listing(named)}), an equals sign, and the words that ask for it.")
        endings[named[name]] = ending.strip()
    return endings


def relevance(answers: pd.Series, queries: Queries) -> csr_array:
    """`answers` holds, for each document, the text of the query that it answers."""
    if queries.texts is None:
        raise IsrError(f"--relevant needs the queries' texts. Put them in {queries.file}, in a column called query.")
    asked = pd.DataFrame({"text": queries.texts, "query": range(len(queries.texts))})
    answered = pd.DataFrame({"text": answers.dropna().map(str)}).reset_index(names="document")
    matches = asked.merge(answered)
    if matches.empty:
        raise IsrError(
            f"{answers.name} must hold the text of the query that each document answers, and it matches none."
        )
    lacking = asked["text"][~asked["query"].isin(matches["query"])]
    if len(lacking):
        warn(f"No document is relevant to {listing(lacking, 3)}, so each counts 0 in nDCG.")
    entries = (np.ones(len(matches), bool), (matches["query"], matches["document"]))
    return coo_array(entries, shape=(len(asked), len(answers))).tocsr()
