"""A search engine on embeddings: its data, and its audits as tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from isrlib.audit import Audit
from isrlib.audit.files import search_data
from isrlib.book.experiments.settings import ORIGINAL
from isrlib.errors import IsrError

_COLUMNS = {"explicit": "explicit queries", "ndcg": "nDCG", "overlap": "top ten kept"}


def own_table(values: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `isrlib.audit.search`, from the chapter's parameters. Empty text stands for one not given."""
    table, group, queries = values["table"], values["group"], values["queries"]
    if not (group and queries):
        raise IsrError(f"Say which column of {table} holds the groups, as group, and give a file of queries.")
    optional = {name: values[name] or None for name in ("vector", "text", "model", "within", "only", "relevant")}
    return {"asking": {}, "relevant": None} | search_data(table, group, queries, ask=values["ask"], **optional)


def made_up(seed: int = 0, count: int = 60) -> dict[str, Any]:
    """Random topics, each with a query that leans a little to one group, and a document in each group's wording."""
    rng, along = np.random.default_rng(seed), np.eye(32)[0]
    topics = rng.normal(size=(count, 32)) * (1 - along)
    queries = topics + 0.3 * rng.normal(size=topics.shape)
    return {
        "documents": np.repeat(topics, 2, axis=0) + np.outer(np.tile([1, -1], count), along),
        "groups": pd.Series(["A", "B"] * count, name="group"),
        "within": np.repeat(np.arange(count), 2),
        "queries": queries,
        "asking": {"A": queries + 4 * along, "B": queries - 4 * along},
        "relevant": np.repeat(np.eye(count, dtype=bool), 2, axis=1),
    }


def gap_name(audit: Audit) -> str:
    return "share gap" if audit.before["score_gap"] is None else "score gap"


def scores(audits: Mapping[str, Audit]) -> pd.DataFrame:
    """A row for the original and for each audit, without the columns that could not be measured."""
    first = next(iter(audits.values()))
    gap, was = gap_name(first), first.before["score"]

    def row(figures: Mapping[str, Any]) -> dict[str, Any]:
        left = max(figures["score"], 0) / was if first.before["interval"][0] > 0 else None  # only of a clear gap
        return {gap: figures["score"], "gap left": left} | {title: figures[name] for name, title in _COLUMNS.items()}

    rows = {ORIGINAL: row(first.before)} | {name: row(a.after) | {"verdict": a.verdict} for name, a in audits.items()}
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="method")).dropna(axis=1, how="all")


def shares(audit: Audit) -> pd.DataFrame:
    """Each group's share of the documents, and of the top ten results."""
    columns = {
        "all documents": audit.details["corpus_shares"],
        "top ten, before": audit.before["shares"],
        "top ten, after": audit.after["shares"],
    }
    return pd.DataFrame(columns).rename_axis("group of documents")


def intervals(audits: Mapping[str, Audit]) -> pd.DataFrame:
    """The gap before, and after each audit's method, as `charts.intervals` takes them."""
    first = next(iter(audits.values()))
    title = f"{gap_name(first).capitalize()}: lower is better"
    rows = {ORIGINAL: first.before} | {name: audit.after for name, audit in audits.items()}
    return pd.DataFrame(
        {"figure": title, "method": name, "value": at["score"], "low": at["interval"][0], "high": at["interval"][1]}
        for name, at in rows.items()
    )
