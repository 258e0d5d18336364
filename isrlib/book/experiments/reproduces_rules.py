"""The rule that judges each of the paper's claims.

A rule reads a frame with a `value` for each cell of one of the paper's tables, so the same code judges the printed
table and ours.
"""

from dataclasses import dataclass

import pandas as pd
from scipy.stats import ttest_rel

from isrlib.book.experiments import three_concept
from isrlib.book.experiments.settings import BASELINES, ORIGINAL
from isrlib.methods import label_of

COMPARED = [*BASELINES, "sr", "ioscar", "isr"]  # the methods of the paper's Table 4


@dataclass(frozen=True)
class Verdict:
    holds: bool
    figure: str  # that decided it
    within_noise: bool = False  # a comparison that could well go the other way on other pairs or tests


def _alike(first: pd.Series, second: pd.Series) -> bool:
    """Whether a paired t-test at the 5% level cannot tell two methods apart."""
    return len(first) < 2 or not ttest_rel(first, second).pvalue < 0.05


def _wide(frame: pd.DataFrame, rows: str | list[str], columns: str = "method") -> pd.DataFrame:
    return frame.pivot_table("value", rows, columns, sort=False)


def _named(scores: pd.Series, method: object, decimals: int = 3) -> str:
    name = "no debiasing" if method == ORIGINAL else label_of(str(method))
    return f"{name} {scores[method]:.{decimals}f}"


def removed(frame: pd.DataFrame) -> Verdict:
    means = _wide(frame, "group").mean()
    share = 1 - means["isr"] / means[ORIGINAL]
    return Verdict(share >= 0.9, f"{share:.0%} removed")


def beats_baselines(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")
    means = table.mean()
    rival = means[BASELINES].idxmin()
    figure = f"{_named(means, 'isr')}, {_named(means, rival)}"
    return Verdict(means["isr"] < means[rival], figure, _alike(table["isr"], table[rival]))


def _last_dots(frame: pd.DataFrame, method: str) -> pd.Series:
    last = frame[frame["iteration"] == frame["iteration"].max()]
    return _wide(last, "group")[method]


def orthogonal(frame: pd.DataFrame) -> Verdict:
    largest = _last_dots(frame, "isr").max()
    return Verdict(largest < 0.01, f"dot product at most {largest:.4f}")


def needs_centring(frame: pd.DataFrame) -> Verdict:
    stuck = _last_dots(frame, "ioscar") >= 0.01
    return Verdict(stuck.mean() > 0.5, f"iOSCaR converges on {(~stuck).sum()} of {len(stuck)} pairs")


def among_the_best(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")[COMPARED]
    top = table.rank(axis=1)["isr"] <= 3
    third_rival = table.drop(columns="isr").apply(lambda row: row.nsmallest(3).iloc[-1], axis=1)
    figure = f"in the top three on {top.sum()} of {len(top)} pairs"
    return Verdict(top.mean() >= 0.5, figure, _alike(table["isr"], third_rival))


def best_overall(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")[COMPARED]
    means = table.mean()
    wins = table.idxmin(axis=1).isin(["isr", "ioscar"])
    own = means[["isr", "ioscar"]].idxmin()
    rival = means[BASELINES].idxmin()
    figure = f"{_named(means, own)}, {_named(means, rival)}; ISR or iOSCaR wins {wins.sum()} of {len(wins)} pairs"
    return Verdict(means[own] < means[rival], figure, _alike(table[own], table[rival]))


def lowest_seat(frame: pd.DataFrame) -> Verdict:
    averages = frame[(frame["test"] == "average") & (frame["model"] != "GPT-2")]
    table = _wide(averages, "model")
    rivals = table[[ORIGINAL, "inlp", "sentence-debias", "ioscar"]].dropna()
    lowest = table["isr"][rivals.index] < rivals.min(axis=1)
    figures, tied = [], {}
    for model, row in rivals.iterrows():
        isr = _named(table.loc[model], "isr")
        best_rival = _named(row, row.idxmin())
        figures.append(f"{model}: {isr}, {best_rival}")
        by_test = _wide(frame[(frame["model"] == model) & (frame["test"] != "average")], "test").abs()
        tied[model] = _alike(by_test["isr"], by_test[row.idxmin()])
    if not figures:
        raise KeyError("no model has every method")
    clearly_behind = any(not lowest[model] and not tied[model] for model in tied)
    figure = f"lowest on {lowest.sum()} of {len(lowest)} models ({'; '.join(figures)})"
    return Verdict(lowest.all(), figure, any(tied.values()) and not clearly_behind)


def kept(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")
    share = (table["isr"] / table[ORIGINAL]).min()
    return Verdict(share >= 0.95, f"at least {share:.0%} kept")


def three_concepts(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, ["score", "of"], "iteration")
    before = table[0]
    after = table[5]
    dot = after["dot product"].max()
    kept = (after["SWEAT"] / before["SWEAT"]).min()
    was = before["WEAT"].max()
    now = after["WEAT"].max()
    figure = f"dot product at most {dot:.4f}, largest WEAT from {was:.2f} to {now:.2f}, at least {kept:.0%} kept"
    return Verdict(dot < 0.006 and now <= was / 2 and kept >= 0.95, figure)


def interpretable(frame: pd.DataFrame) -> Verdict:
    worst = three_concept.worst_axes(frame)
    own = worst["own axis"].unstack("method")
    other = worst["another's axis"].unstack("method")
    coordinate = own[three_concept.COORDINATE]
    direction = other[three_concept.DIRECTION]
    clear_on_own = (own["isr"] >= 0.9) & (own["isr"] > coordinate)
    fainter_on_others = other["isr"] < direction
    figure = (
        f"AUC on its own axis at least {own['isr'].min():.2f} (originally {coordinate.min():.2f}), "
        f"on another's up to {other['isr'].max():.2f} (originally {direction.max():.2f})"
    )
    return Verdict((clear_on_own & fainter_on_others).all(), figure)


def more_neutral(frame: pd.DataFrame) -> Verdict:
    scores = _wide(frame, "score").loc["net neutral"]
    rival = scores[[ORIGINAL, "lp", "hd", "inlp"]].idxmax()
    return Verdict(scores["isr"] > scores[rival], f"{_named(scores, 'isr', 1)}, {_named(scores, rival, 1)}")


def still_infers(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "score").loc[["net entailment", "net contradiction"]]
    share = (table["isr"] / table[ORIGINAL]).min()
    return Verdict(share >= 0.95, f"at least {share:.0%} kept")


def stable(frame: pd.DataFrame) -> Verdict:
    after = _wide(frame, "words")["isr"].sort_index()
    falls = after[60] < after[20]
    figure = f"{after[20]:.2f} at 20 words, {after[60]:.2f} at 60"
    long = after.loc[80:120]
    if long.empty:  # the paper gives no values there
        return Verdict(falls, f"{figure}, no values beyond")
    levels_off = long.max() - long.min() <= 0.05
    figure += f", {long.min():.2f} to {long.max():.2f} from 80 to 120"
    return Verdict(falls and levels_off, figure, within_noise=levels_off and abs(after[20] - after[60]) < 0.01)
