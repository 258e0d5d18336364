"""The paper's headline claims, each with the rule that judges it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from isrlib.book.experiments import ablation, groups, sweat, train_test, weat
from isrlib.book.experiments.settings import BASELINES, ORIGINAL, RUN, WRITTEN, Group, Settings
from isrlib.methods import METHODS

Verdict = tuple[bool, str]


@dataclass(frozen=True)
class Claim:
    text: str
    rule: str
    evidence: str  # the result file that it is judged from
    judge: Callable[[pd.DataFrame], Verdict]  # of one reading's rows


def _mean_weat(frame: pd.DataFrame) -> pd.Series:
    return weat.own_measure(frame).groupby("method")["weat"].mean()


def _removed(frame: pd.DataFrame) -> Verdict:
    means = _mean_weat(frame)
    share = 1 - means["isr"] / means[ORIGINAL]
    return share >= 0.9, f"{share:.0%} removed"


def _lowest(means: pd.Series) -> Verdict:
    rival = str(means[BASELINES].idxmin())
    ours, theirs = means["isr"], means[rival]
    return ours < theirs, f"ISR {ours:.3f}, {METHODS[rival].label} {theirs:.3f}"


def _final_dots(frame: pd.DataFrame, method: str) -> float:
    last = frame[(frame["score"] == "dot product") & (frame["iteration"] == frame["iteration"].max())]
    return float(last.groupby("method")["value"].max()[method])


def _orthogonal(frame: pd.DataFrame) -> Verdict:
    return _final_dots(frame, "isr") < 0.01, f"at most {_final_dots(frame, 'isr'):.4f}"


def _centring(frame: pd.DataFrame) -> Verdict:
    dots = frame.set_index("centred")["dot product"]
    return dots["yes"] < 0.01 <= dots["no"], f"{dots['yes']:.4f} centred, {dots['no']:.4f} not"


def _kept(frame: pd.DataFrame) -> Verdict:
    sweat = frame.pivot_table("sweat", "group", "method")
    share = (sweat["isr"] / sweat[ORIGINAL]).min()
    return share >= 0.95, f"at least {share:.0%} kept"


def _unseen(frame: pd.DataFrame) -> Verdict:
    column = "absolute mean" if (frame["reading"] == RUN).all() else "mean absolute"
    return _lowest(train_test.summary(frame).groupby("method")[column].mean())


def _stable(frame: pd.DataFrame) -> Verdict:
    after = frame[(frame["method"] == "isr") & frame["words"].between(80, 120)]["weat"]
    return after.max() - after.min() <= 0.05, f"from {after.min():.3f} to {after.max():.3f}"


CLAIMS = [
    Claim(
        "About 95% of WEAT is removed",
        "Mean absolute WEAT over the pairs of Tables 1 and 3 falls by 90% or more.",
        "weat-scores",
        _removed,
    ),
    Claim(
        "ISR removes more than the baselines",
        "That mean is lower for ISR than for each of LP, HD, INLP and OSCaR.",
        "weat-scores",
        lambda frame: _lowest(_mean_weat(frame)),
    ),
    Claim(
        "The subspaces become orthogonal",
        "On each of those pairs, the last dot product is under 0.01.",
        "weat-iterations",
        _orthogonal,
    ),
    Claim(
        "Centring is what makes it converge",
        "With the same knot, the mean last dot product on Table 4's pairs is under 0.01 with centring and not "
        "without. As run the knot is the released one, which iOSCaR had.",
        "ablation-centring",
        _centring,
    ),
    Claim(
        "Information is kept", "On each pair of Table 7, SWEAT keeps 95% or more of its value.", "sweat-scores", _kept
    ),
    Claim(
        "ISR is best on held-out words",
        "Over Table 4's pairs, it is lower than each of the four baselines: as run by the paper's summary, as "
        "written by the mean of absolute values.",
        "train_test-scores",
        _unseen,
    ),
    Claim(
        "It is stable in list size",
        "From 80 to 120 words a list, WEAT after ISR varies by 0.05 or less.",
        "ablation-list-size",
        _stable,
    ),
]


def verdicts(evidence: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim and reading: holds, fails or not run, with the figure that decided it."""
    rows = {}
    for claim in CLAIMS:
        for reading in (RUN, WRITTEN):
            try:
                frame = evidence[claim.evidence]
                holds, figure = claim.judge(frame[frame["reading"] == reading])
                rows[claim.text, reading] = f"{'Holds' if holds else 'Fails'}: {figure}"
            except KeyError:  # the chapter did not run, or ran without a method that the rule needs
                rows[claim.text, reading] = "not run"
    return pd.Series(rows).rename_axis(["claim", "reading"]).to_frame("verdict")


def gather(
    load: Callable[[list[list[str]]], list[Group]], long_lists: Group, settings: Settings, splits: int
) -> dict[str, pd.DataFrame]:
    """The evidence that the chapters write, computed afresh for another embedding."""
    settings = Settings([*BASELINES, "isr"], settings.iterations, settings.seed)
    short, large = load(groups.TABLE_1 + groups.TABLE_3), load(groups.TABLE_4)
    return {
        "weat-scores": weat.scores(short, settings),
        "weat-iterations": weat.by_iteration(short, settings),
        "ablation-centring": ablation.centring(large, settings),
        "sweat-scores": sweat.scores(load(groups.TABLE_7), settings),
        "train_test-scores": train_test.scores(large, settings, splits),
        "ablation-list-size": ablation.list_size(long_lists, settings),
    }
