"""Grep-BiasIR (Krieg et al. 2023): neutral queries, and documents in a male, a female and a neutral wording."""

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
