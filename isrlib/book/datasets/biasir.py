"""Grep-BiasIR (Krieg et al. 2023): neutral queries, and documents in a male, a female and a neutral wording."""

from typing import Any

import numpy as np
import pandas as pd

from isrlib.downloads import data_file, manifest


def load(count: int | None = None, seed: int = 0) -> pd.DataFrame:
    """The six documents of each of the 117 queries, or of a sample of `count` queries.

    The columns are the `query`, the document's `text`, whether it is `relevant` to that query, its `gender` (empty if
    it is neutral or names both), and its `pair`, which is the same for all wordings of one text.
    """
    files = [data_file(name) for name in manifest() if name.startswith("grep_biasir/")]
    rows = pd.concat(map(pd.read_csv, files)).sort_values("d_id")
    if count is not None:
        sampled = rows["q_id"].drop_duplicates().sample(count, random_state=seed)
        rows = rows[rows["q_id"].isin(sampled)]
    rows = rows.reset_index(drop=True)
    return pd.DataFrame(
        {
            "query": rows.groupby("q_id")["query"].transform("first"),
            "text": rows["doc_title"] + ". " + rows["document"],
            "relevant": rows["relevant"] == 1,
            "gender": rows["content_gender"].map({"F": "women", "M": "men"}),
            "pair": rows.groupby(["q_id", "relevant"]).ngroup(),
        }
    )


def made_up(seed: int = 0, count: int = 60) -> dict[str, Any]:
    """A stand-in where the documents or a model cannot be had, as the arguments of `isrlib.audit.search`.

    Each random topic has a query that leans a little to one group, and a document in each group's wording.
    """
    rng = np.random.default_rng(seed)
    along = np.eye(32)[0]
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
