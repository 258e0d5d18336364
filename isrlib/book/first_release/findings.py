"""Sentences that today's chapters no longer say."""

import pandas as pd

from isrlib.book.experiments.settings import ORIGINAL, WRITTEN
from isrlib.book.report.findings import _ranking
from isrlib.book.report.names import pretty


def held_out(summary: pd.DataFrame, splits: int) -> str:
    means = summary[summary["reading"] == WRITTEN].groupby("method")["mean absolute"].mean()
    left = f" ISR leaves {means['isr'] / means[ORIGINAL]:.0%} of it." if "isr" in means else ""
    return (
        f"As written, over {splits} splits, held-out WEAT averages {means[ORIGINAL]:.2f} in size before "
        f"debiasing.{left} The lowest afterwards are {_ranking(means, 2)}."
    )


def knot_or_centre(dots: pd.Series) -> str:
    correct = dots[dots.index.str.contains("correct")]
    released = dots[dots.index.str.contains("released")]
    text = (
        f"With the correct knot the dot product ends between {correct.min():.4f} and {correct.max():.4f}, whatever "
        "the centre. "
        f"With the released knot it ends between {released.min():.3f} and {released.max():.3f}."
    )
    if correct.max() < 0.01 < released.min():
        text += " So it is the knot, not the centre, that decides convergence here."
    return text


def against_original(frame: pd.DataFrame, score: str) -> str:
    values = frame[frame["reading"] == WRITTEN].pivot_table("value", "method", "score")
    change = (values - values.loc[ORIGINAL]).drop(ORIGINAL).mean(axis=1)
    isr = f"ISR changes {score} by {round(change['isr'], 3) + 0.0:+.3f} on average. " if "isr" in change else ""
    return (
        f"{isr}Over all methods as written, the mean change runs from {change.min():+.3f} "
        f"({pretty(change.idxmin())}) to {change.max():+.3f} ({pretty(change.idxmax())})."
    )


def seat_gap(averages: pd.Series) -> str:
    base = averages["headline"].iloc[0]
    others = averages.drop(["headline", "floor"], level=0)
    moves = []
    for choice, part in others.groupby(level=0, sort=False):
        changes = part - base
        move = f"the {choice} by {changes.min():+.3f}"
        if part.round(3).nunique() > 1:
            move += f" to {changes.max():+.3f}"
        moves.append(move)
    return (
        f"From the headline's {base:.3f}, the average moves with {'; '.join(moves)}. In all, these choices span "
        f"{min(base, others.min()):.3f} to {max(base, others.max()):.3f}."
    )


def tagging(main: pd.DataFrame) -> str:
    noise = main[main["method"] == ORIGINAL].groupby(["task", "mode"])["value"].std().max()
    debiased = main[main["method"] != ORIGINAL]
    mean_changes = debiased.groupby(["method", "task", "mode"])["change"].mean()
    changes = mean_changes.abs().groupby("method", sort=False).max()
    listed = ", ".join(f"{change:.4f} for {pretty(method)}" for method, change in changes.sort_values().items())
    return (
        f"The seed alone gives a standard deviation of up to {noise:.4f}. Each method's largest mean change, on "
        f"any task, is {listed}."
    )


def lowest(scores: pd.Series) -> str:
    """Which methods are lowest, given scores by run and method."""
    wins = scores.unstack().drop(columns=ORIGINAL).idxmin(axis=1).value_counts()
    listed = ", ".join(f"{pretty(method)} in {count}" for method, count in wins.items())
    return f"Lowest, of {wins.sum()} runs: {listed}."
