"""The page "What reproduces", from the chapters' result files."""

from pathlib import Path

import pandas as pd

from isrlib.book.experiments.reproduces import CLAIMS
from isrlib.book.report.paper import distance, name_of
from isrlib.book.report.results import read_result

TABLES = {
    1: ("weat", "WEAT, gender and pleasantness"),
    2: ("weat", "Convergence"),
    3: ("weat", "WEAT, short lists"),
    4: ("train_test", "WEAT, held-out words"),
    5: ("train_test", "WEAT, long lists"),
    6: ("seat", "SEAT, two models"),
    7: ("sweat", "SWEAT"),
    8: ("three_concept", "Three concepts"),
    9: ("seat", "SEAT's tests"),
    10: ("seat", "SEAT, four models"),
    11: ("inference", "Bias-NLI"),
    12: ("inference", "SIRT"),
    13: ("tagging", "Tagging"),
    14: ("downstream", "WEAT*"),
    15: ("downstream", "Projection, SemBias"),
    16: ("downstream", "Word similarity"),
    17: ("three_concept", "With gendered names"),
    18: ("three_concept", "Its SWEAT"),
    19: ("three_concept", "Table 8, longer"),
    20: ("three_concept", "Its SWEAT"),
    **dict.fromkeys((21, 22, 23), ("train_test", "Dot products, split")),
    **dict.fromkeys((24, 25, 26), ("train_test", "Dot products, unsplit")),
    27: ("train_test", "Spread over splits"),
}
LINKS = {chapter: f"{chapter}.html" for chapter in ("ablation", *(chapter for chapter, _ in TABLES.values()))}


def tables(folder: Path) -> pd.DataFrame:
    """For each of the paper's tables and its figure: where ours is, on what, and how far from the paper's."""
    items = {name_of(number): (f"Table {number}", *entry) for number, entry in TABLES.items()}
    items["figure-01"] = ("Figure 1", "ablation", "List size")
    rows = {}
    for name, (title, chapter, subject) in items.items():
        result = read_result(folder, f"{chapter}-{name}")
        if result is None:
            rows[title] = (subject, chapter, "not run", "")
            continue
        about = ", ".join(
            filter(
                None, (result.record["embedding"], "size " + result.record["parameters"]["size"], result.record["note"])
            )
        )
        gaps = distance(result.table) if "source" in result.table.index.names else {}
        gap = "; ".join(f"{value:.3f} {source} ({cells} cells)" for source, (value, cells) in gaps.items())
        rows[title] = (subject, chapter, about, gap or "nothing to compare")
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["subject", "chapter", "run on", "mean gap to the paper"]
    ).rename_axis("item")


def evidence(folder: Path) -> tuple[dict[str, pd.DataFrame], str]:
    """The result files that the claims are judged from, and the embedding that made them."""
    results = {claim.evidence: result for claim in CLAIMS if (result := read_result(folder, claim.evidence))}
    embeddings = dict.fromkeys(result.record["embedding"] for result in results.values())
    return {name: result.table for name, result in results.items()}, " and ".join(embeddings) or "the chapters"


def rules() -> pd.DataFrame:
    return pd.DataFrame({"rule": {claim.text: claim.rule for claim in CLAIMS}}).rename_axis("claim")
