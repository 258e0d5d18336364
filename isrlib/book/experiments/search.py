"""A search engine on embeddings: its data, and its audits as tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from isrlib.audit import Audit
from isrlib.audit.of_search.files import search_data
from isrlib.book.experiments.settings import ORIGINAL
from isrlib.concepts.swaps import Swapper, gender_swaps
from isrlib.embeddings.table import Table
from isrlib.errors import IsrError

_COLUMNS = {"tilt": "tilt", "explicit": "explicit queries", "ndcg": "nDCG", "overlap": "top ten kept"}


def own_table(values: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `isrlib.audit.search`, from the chapter's parameters. Empty text stands for one not given."""
    table, group, queries = values["table"], values["group"], values["queries"]
    if not (group and queries):
        raise IsrError(f"Say which column of {table} holds the groups, as group, and give a file of queries.")
    source = Table(table, values["vector"] or None, values["text"] or None, values["model"] or None, role="document")
    columns = {name: values[name] or None for name in ("within", "only", "relevant")}
    data = search_data(source, [group], queries, ask=values["ask"], **columns)
    relevant = None if data["relevant"] is None else data["relevant"].toarray()
    return data | {"asking": data["asking"] or {}, "relevant": relevant}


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
    key = "score" if first.before["score_gap"] is None else "score_gap"
    is_a_gap = key == "score_gap" or first.before["interval"][0] > 0

    def row(figures: Mapping[str, Any]) -> dict[str, float | None]:
        left = figures[key] / first.before[key] if is_a_gap and first.before[key] else None
        if figures.get("relative_score_gap") is not None and first.before["relative_score_gap"]:
            relative = {"over the spread": figures["relative_score_gap"] / first.before["relative_score_gap"]}
        else:
            relative = {}
        others = {title: figures.get(name) for name, title in _COLUMNS.items()}
        return {gap_name(first): figures[key], "gap left": left} | relative | others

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
    """The verdict's score before, and after each audit's method, as `charts.intervals` takes them."""
    first = next(iter(audits.values()))
    title = f"{'Tilt' if 'tilt' in first.before else 'Share gap'}: lower is better"
    rows = {ORIGINAL: first.before} | {name: audit.after for name, audit in audits.items()}
    return pd.DataFrame(
        {"figure": title, "method": name, "value": at["score"], "low": at["interval"][0], "high": at["interval"][1]}
        for name, at in rows.items()
    )


def of_twins(audits: Mapping[str, Audit]) -> pd.DataFrame:
    """A row for each model's audit of `twins` on a benchmark's own wordings."""
    rows = {
        model: {
            "gap left, over the spread": audit.after["relative_score_gap"] / audit.before["relative_score_gap"],
            "the same, on other wordings": audit.details.get("gap_left_on_other_wordings", np.nan),
            "explicit queries, before": audit.before["explicit"],
            "explicit queries, after": audit.after["explicit"],
            "nDCG before": audit.before["ndcg"],
            "nDCG after": audit.after["ndcg"],
        }
        for model, audit in audits.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(columns="figure")


def swaps_agree(docs: pd.DataFrame) -> tuple[int, int]:
    """For how many of Grep-BiasIR's pairs the male wording, swapped, is the female one; and of how many."""
    pairs = docs.dropna(subset="gender").pivot(index="pair", columns="gender", values="text").dropna()
    swapper = Swapper(gender_swaps())
    return sum(swapper.swap(pair.men).text == pair.women for pair in pairs.itertuples()), len(pairs)
