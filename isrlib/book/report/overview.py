"""The page "What reproduces", from the chapters' result files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from isrlib.book.experiments.reproduces import CLAIMS, EVIDENCE
from isrlib.book.experiments.settings import PAPER, RUN, WRITTEN
from isrlib.book.report import paper
from isrlib.book.report.results import Result, read_result
from isrlib.files import bundled

STORED = "stored with the book"
TABLES = {  # the chapter and the subject of each; no two subjects are the same, as they are the links' text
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
    11: ("inference", "Inference, bias"),
    12: ("inference", "Inference, information kept"),
    13: ("tagging", "Tagging"),
    14: ("downstream", "WEAT*"),
    15: ("downstream", "Projection, SemBias"),
    16: ("downstream", "Word similarity"),
    17: ("three_concept", "Three concepts with gendered names"),
    18: ("three_concept", "SWEAT for Table 17"),
    19: ("three_concept", "Three concepts, more iterations"),
    20: ("three_concept", "SWEAT for Table 19"),
    **{20 + part: ("train_test", f"Dot products, half lists, part {part}") for part in (1, 2, 3)},
    **{23 + part: ("train_test", f"Dot products, whole lists, part {part}") for part in (1, 2, 3)},
    27: ("train_test", "Spread over splits"),
}
_ITEMS = {f"Table {number}": (paper.name_of(number), *entry) for number, entry in TABLES.items()} | {
    "Figure 1": ("figure-01", "ablation", "List size")
}
LINKS = {subject: f"{chapter}.html#{chapter}-{name}" for name, chapter, subject in _ITEMS.values()}


def folders(output_dir: Path) -> list[Path]:
    """Where to look for a result, in order: this run's folder, `./results`, and the results stored with the book."""
    return [output_dir, Path("results"), bundled("book") / "results"]


def _found(places: Iterable[Path], names: Iterable[str]) -> tuple[dict[str, Result], str]:
    """These files from the first folder that has any, so that no verdict mixes two runs; and their origin."""
    for at, folder in enumerate(places):
        if results := {name: result for name in names if (result := read_result(folder, name))}:
            record = next(iter(results.values())).record
            stored = folder.resolve() == (bundled("book") / "results").resolve()
            where = "" if at == 0 else STORED if stored else f"from {folder}/"
            parts = (record["embedding"], "size " + record["parameters"]["size"], record["note"], where)
            return results, ", ".join(filter(None, parts))
    return {}, "not run"


def tables(*places: Path) -> pd.DataFrame:
    """For each of the paper's tables and its figure: where ours is, on what, and how far from the paper's."""
    rows = {}
    for title, (name, chapter, subject) in _ITEMS.items():
        results, origin = _found(places, [f"{chapter}-{name}"])
        compared = [result.table for result in results.values() if "source" in result.table.index.names]
        gaps = paper.distance(compared[0]) if compared else {}
        gap = "; ".join(f"{value:.3f} {source} ({cells} cells)" for source, (value, cells) in gaps.items())
        rows[title] = {
            "subject": subject,
            "chapter": chapter,
            "run on": origin,
            "mean gap to the paper": gap or ("nothing to compare" if results else ""),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("item")


def _printed_as(name: str) -> str | None:
    """What the paper prints in the place of a result file."""
    item = name.partition("-")[2]
    return item if item.startswith("table-") else {"held-out-size": "figure-01"}.get(item)


def _cells(name: str, result: Result) -> pd.DataFrame:
    """Our rows of a result file, one for each cell."""
    frame = result.table
    if "source" in frame.index.names:
        key = paper.published(name.partition("-")[2]).columns.names[-1]
        frame = frame.melt(var_name=key, ignore_index=False).dropna().reset_index()
        frame = frame.rename(columns={"source": "reading", "concepts": "group"})
    return frame[frame["reading"] != PAPER]


def evidence(*places: Path) -> tuple[dict[str, pd.DataFrame], str]:
    """What the claims are judged from, the paper's printed cells included; and what to call it."""
    frames = {}
    for kind, names in EVIDENCE.items():
        ours = [_cells(name, result) for name, result in _found(places, names)[0].items()]
        printed = [paper.tidy(item) for item in map(_printed_as, names) if item]
        if parts := printed + ours:
            frames[kind] = pd.concat(parts, ignore_index=True)
    return frames, "the chapters' results"


def origins(*places: Path) -> pd.DataFrame:
    """For each claim, what its evidence was run on, and where it was found if not in the first folder."""
    found = {claim.text: _found(places, EVIDENCE[claim.evidence])[1] for claim in CLAIMS}
    return pd.DataFrame({"run on": found}).rename_axis("claim")


def rules() -> pd.DataFrame:
    """Each claim in the paper's words, and its rule."""
    rows = {
        claim.text: (
            {"the paper says": f"\u201c{claim.quotation}\u201d ({claim.section}).", "rule": claim.rule}
            | {"remark": claim.remark}
        )
        for claim in CLAIMS
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("claim")


def summary(verdicts: pd.Series, run_on: pd.Series) -> str:
    """How many claims hold, from a column of `reproduces.verdicts` and one of `origins`."""
    outcomes, stored = _outcomes(verdicts), run_on.str.endswith(STORED).sum()
    holds, judged = outcomes.eq("Holds").sum(), outcomes.isin(["Holds", "Fails"]).sum()
    text = (
        f"We test {len(outcomes)} of the paper's claims. With the options behind its printed digits (as run), "
        f"{holds[RUN]} hold of the {judged[RUN]} that have a result. Following its text (as written), "
        f"{holds[WRITTEN]} of {judged[WRITTEN]} do. The word vectors are {run_on.iloc[0]}; inference is tested "
        "without the paper's training."
    )
    return f"{text} For {stored} claims we use results that are {STORED}." if stored else text


def failures(verdicts: pd.Series) -> dict[str, str]:
    """The claims that fail, by the readings in which they do."""
    fails = _outcomes(verdicts).eq("Fails")
    kinds = {
        "Failing both ways": fails[RUN] & fails[WRITTEN],
        "Failing as written": fails[WRITTEN] & ~fails[RUN],
        "Failing as run": fails[RUN] & ~fails[WRITTEN],
    }
    quoted = "\u201c" + fails.index + "\u201d"
    return {title: ", ".join(quoted[chosen]) + "." for title, chosen in kinds.items() if chosen.any()}


def _outcomes(verdicts: pd.Series) -> pd.DataFrame:
    return verdicts.fillna("").str.partition(":")[0].unstack("reading", sort=False)[[RUN, WRITTEN]]
