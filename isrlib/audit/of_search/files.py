"""A user's table as the arguments of an audit, for the commands and the chapters."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from isrlib.concepts.swap_options import Swap
from isrlib.core.vectors import Floats
from isrlib.embeddings.queries import Queries, read_queries
from isrlib.embeddings.table import LabelTable, Table
from isrlib.embeddings.twin_table import all_texts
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
    table.require_labels(*groups, task, ids)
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
    table.require_labels(*groups, within, ids, relevant)
    labels = table.groups(groups, only)
    listed = read_queries(queries, table)
    data = {"groups": labels, "within": table.labels(within) if within else None}
    data |= queries_data(table, listed, labels.dropna().unique(), ask)
    data["relevant"] = relevance(table.labels(relevant), listed) if relevant else None
    return data | {"ids": table.labels(ids) if ids else None, "documents": table.vectors()}


def swapped_data(
    table: Table,
    swap: Swap,
    groups: Sequence[str],
    queries: str,
    *,
    within: str | None,
    ids: str | None,
    only: str | None,
    relevant: str | None,
    ask: Sequence[str],
) -> Arguments:
    """The data that `texts.swapped_search` takes."""
    if not (table.text and table.encoder):
        raise IsrError("--swap makes twins of the documents' texts, so it needs --text and --model.")
    if only and not groups:
        raise IsrError("--only chooses among the values of --group. With --swap, give a concept of those groups alone.")
    table.require_labels(*groups, within, ids, relevant)
    given, listed = all_texts(table, table.text, swap), read_queries(queries, table)
    labels = {
        "groups": table.groups(groups, only) if groups else None,
        "within": table.labels(within) if within else None,
        "ids": table.labels(ids) if ids else None,
        "relevant": relevance(table.labels(relevant), listed) if relevant else None,
    }
    twins = {"maker": swap.maker(given), "name": swap.name, "encoder": table.encoder}
    return {"given": given, "queries": listed.texts, "labels": labels, "ask": parsed_ask(ask), **twins}


def queries_data(table: Table, queries: Queries, groups: Sequence[Hashable], ask: Sequence[str]) -> Arguments:
    """The queries' vectors, and where they can be reworded, theirs that ask for each group."""
    can_reword = queries.texts is not None and table.encoder is not None
    if ask and not can_reword:
        raise IsrError(
            f"--ask adds words to each query, so it needs --model, and the queries' texts in {queries.file}. Give "
            "those, or leave --ask out."
        )
    if queries.vectors is not None and not ask:
        return {"queries": queries.vectors, "asking": None}

    def encoded(ending: str = "") -> Floats:
        assert table.encoder is not None
        return table.encoder.encode([f"{text} {ending}".strip() for text in queries.texts or ()], "query")

    asking = {group: encoded(ending) for group, ending in endings_for(groups, parsed_ask(ask)).items()}
    return {"queries": encoded() if queries.vectors is None else queries.vectors, "asking": asking}


def parsed_ask(ask: Sequence[str]) -> dict[str, str]:
    return {name: ending for name, _, ending in (each.partition("=") for each in ask)}


def endings_for(groups: Sequence[Hashable], ask: Mapping[str, str]) -> dict[Hashable, str]:
    """For each group, the words that ask for it."""
    named = {str(group): group for group in groups}
    endings = {group: _ASKING.get(name.lower(), f"for {name}") for name, group in named.items()}
    for name, ending in ask.items():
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
