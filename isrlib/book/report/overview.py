"""The page "What reproduces", from the chapters' result files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from isrlib.book.experiments.reproduces import CLAIMS, EVIDENCE, FAILED, HELD, NOT_TESTED, TIE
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
    21: ("train_test", "Dot products, half lists, part 1"),
    22: ("train_test", "Dot products, half lists, part 2"),
    23: ("train_test", "Dot products, half lists, part 3"),
    24: ("train_test", "Dot products, whole lists, part 1"),
    25: ("train_test", "Dot products, whole lists, part 2"),
    26: ("train_test", "Dot products, whole lists, part 3"),
    27: ("train_test", "Spread over splits"),
}


@dataclass(frozen=True)
class _Item:
    """One of the paper's tables, or its figure."""

    title: str
    name: str  # of our result file and its anchor, after the chapter's
    chapter: str
    subject: str


_ITEMS = [
    _Item(title=f"Table {number}", name=paper.name_of(number), chapter=chapter, subject=subject)
    for number, (chapter, subject) in TABLES.items()
]
_ITEMS.append(_Item(title="Figure 1", name="figure-01", chapter="ablation", subject="List size"))
LINKS = {item.subject: f"{item.chapter}.html#{item.chapter}-{item.name}" for item in _ITEMS}
_SHOWN_AS = {"three_concept-readability": "three_concept-worst-axes", "ablation-list-size": "ablation-figure-01"}


@dataclass(frozen=True)
class _Evidence:
    results: dict[str, Result]  # by file name
    origin: str


def folders(output_dir: Path) -> list[Path]:
    """Where to look for a result, in order: this run's folder, `./results`, and the results stored with the book."""
    return [output_dir, Path("results"), bundled("book") / "results"]


def _found(places: Iterable[Path], names: Sequence[str]) -> _Evidence:
    """These files from the first folder that has any, so that no verdict mixes two runs; and their origin."""
    for at, folder in enumerate(places):
        results = {}
        for name in names:
            result = read_result(folder, name)
            if result is not None:
                results[name] = result
        if not results:
            continue
        if at == 0:
            where = ""
        elif folder.resolve() == (bundled("book") / "results").resolve():
            where = STORED
        else:
            where = f"from {folder}/"
        record = next(iter(results.values())).record
        parts = [record["embedding"], "size " + record["parameters"]["size"], record["note"], where]
        return _Evidence(results=results, origin=", ".join(part for part in parts if part))
    return _Evidence(results={}, origin="not run")


def tables(*places: Path) -> pd.DataFrame:
    """For each of the paper's tables and its figure: where ours is, on what, and how far from the paper's."""
    rows = {}
    for item in _ITEMS:
        name = f"{item.chapter}-{item.name}"
        found = _found(places, [name])
        rows[item.title] = {
            "subject": item.subject,
            "chapter": item.chapter,
            "run on": found.origin,
            "mean gap to the paper": _gap_in_words(found.results[name].table) if found.results else "",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("item")


def _gap_in_words(table: pd.DataFrame) -> str:
    gaps = paper.distance(table) if "source" in table.index.names else {}
    if not gaps:
        return "nothing to compare"
    return "; ".join(f"{gap:.3f} {source} ({cells} cells)" for source, (gap, cells) in gaps.items())


def _printed_as(name: str) -> str | None:
    """What the paper prints in the place of a result file."""
    item = name.partition("-")[2]
    if item.startswith("table-"):
        return item
    if item == "list-size":
        return "figure-01"
    return None


def _cells(name: str, result: Result) -> pd.DataFrame:
    """Our rows of a result file, one for each cell."""
    frame = result.table.rename(columns={"weat": "value"})
    if "source" in frame.index.names:
        key = paper.published(name.partition("-")[2]).columns.names[-1]
        frame = frame.melt(var_name=key, ignore_index=False).dropna().reset_index()
        frame = frame.rename(columns={"source": "reading", "concepts": "group"})
    return frame[frame["reading"] != PAPER]


def evidence(*places: Path) -> tuple[dict[str, pd.DataFrame], str]:
    """What the claims are judged from, the paper's printed cells included; and what to call it."""
    frames = {}
    for kind, names in EVIDENCE.items():
        results = _found(places, names).results
        ours = [_cells(name, result) for name, result in results.items()]
        printed = [paper.tidy(item) for item in map(_printed_as, names) if item]
        if printed or ours:
            frames[kind] = pd.concat(printed + ours, ignore_index=True)
    return frames, "the chapters' results"


def origins(*places: Path) -> pd.DataFrame:
    """For each claim, what its evidence was run on, and where it was found if not in the first folder."""
    found = {claim.text: _found(places, EVIDENCE[claim.evidence]).origin for claim in CLAIMS}
    return pd.DataFrame({"run on": found}).rename_axis("claim")


def rules() -> pd.DataFrame:
    """Each claim in the paper's words, and its rule."""
    rows = {}
    for claim in CLAIMS:
        quotation = f"\u201c{claim.quotation}\u201d ({claim.section})."
        rows[claim.text] = {"the paper says": quotation, "rule": claim.rule, "remark": claim.remark}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("claim")


def evidence_links(verdicts: pd.DataFrame) -> dict[str, str]:
    """From each verdict's text to the table that it was judged on. The printed figures stand in the same table."""
    links: dict[str, str] = {}
    for claim in CLAIMS:
        name = EVIDENCE[claim.evidence][-1]
        address = f"{name.partition('-')[0]}.html#{_SHOWN_AS.get(name, name)}"
        links |= dict.fromkeys(verdicts.loc[claim.text].iloc[:, 0].dropna(), address)
    return links


def counts(verdicts: pd.Series) -> pd.DataFrame:
    """How many claims have each outcome in each reading, from a column of `reproduces.verdicts`."""
    outcomes = _outcomes(verdicts).replace("", NOT_TESTED)
    return pd.DataFrame({outcome: outcomes.eq(outcome).sum() for outcome in (HELD, TIE, FAILED, NOT_TESTED)})


def summary(verdicts: pd.Series, run_on: pd.Series) -> str:
    """Those counts in ordinary words. `run_on` is a column of `origins`."""
    run, written = (
        f"{row[HELD]} held, {row[TIE]} too close to call, {row[FAILED]} failed and {row[NOT_TESTED]} not tested"
        for _, row in counts(verdicts).iterrows()
    )
    text = (
        f"Of {len(_outcomes(verdicts))} claims, with the settings that give the paper's printed numbers, we count "
        f"{run}. With the earlier methods as their own authors define them, we count {written}. The word vectors are "
        f"{run_on.iloc[0]}."
    )
    stored = run_on.str.endswith(STORED).sum()
    if stored:
        text += f" For {stored} claims we use results that are {STORED}."
    return text


def failures(verdicts: pd.Series) -> dict[str, str]:
    """The claims that did not hold, by their outcomes."""
    outcomes = _outcomes(verdicts)
    kinds = {}
    for outcome, verb in ((FAILED, "Failed"), (TIE, "A tie")):
        has = outcomes.eq(outcome)
        kinds[f"{verb} both ways"] = has[RUN] & has[WRITTEN]
        kinds[f"{verb} as written"] = has[WRITTEN] & ~has[RUN]
        kinds[f"{verb} as run"] = has[RUN] & ~has[WRITTEN]
    kinds[NOT_TESTED] = outcomes[WRITTEN].eq(NOT_TESTED)
    quoted = "\u201c" + outcomes.index + "\u201d"
    return {title: ", ".join(quoted[chosen]) + "." for title, chosen in kinds.items() if chosen.any()}


def _outcomes(verdicts: pd.Series) -> pd.DataFrame:
    before_colon = verdicts.fillna("").str.partition(":")[0]
    return before_colon.unstack("reading", sort=False)[[RUN, WRITTEN]]
