"""Sentences about results. Each takes its numbers and its verdict from the run."""

from typing import TYPE_CHECKING

import pandas as pd

from isrlib.book.experiments.settings import ORIGINAL, RUN, WRITTEN
from isrlib.book.report.names import pretty
from isrlib.concepts.sexual_words import veiled as veiled

if TYPE_CHECKING:
    from isrlib.book.experiments.seat import Amounts


def _ranking(scores: pd.Series, decimals: int = 3) -> str:
    """The two lowest methods, and ISR if it is not one of them."""
    order = scores.drop(ORIGINAL).sort_values()
    text = " and ".join(f"{order[method]:.{decimals}f} for {pretty(method)}" for method in order.index[:2])
    if "isr" in order.index[2:]:
        text += f", while ISR has {order['isr']:.{decimals}f}"
    return text


def bias_removed(own: pd.DataFrame) -> str:
    means = own.groupby(["reading", "method"])["weat"].mean()
    return " ".join(
        f"{reading.capitalize()}, mean WEAT is {means[reading][ORIGINAL]:.3f} before debiasing; the lowest "
        f"afterwards are {_ranking(means[reading])}."
        for reading in (RUN, WRITTEN)
    )


def convergence(dots: pd.DataFrame) -> str:
    iterations = dots["iteration"].max()
    last = dots[dots["iteration"] == iterations].groupby(["method", "reading"])["value"].max()
    return (
        f"After {iterations} iterations, ISR's largest dot product is {last['isr'].max():.4f}. "
        f"iOSCaR's is {last['ioscar'][RUN]:.4f} as run and {last['ioscar'][WRITTEN]:.4f} as written."
    )


def baselines_as_written(found: pd.DataFrame) -> str:
    means = found.groupby(["method", "reading"])["weat"].mean()
    changes = " and ".join(
        f"{pretty(method)}'s from {means[method][RUN]:.3f} to {means[method][WRITTEN]:.3f}"
        for method in ("lp", "ioscar")
    )
    isr = means["isr"][WRITTEN]
    text = f"Going from as run to as written takes the mean scores: {changes}. ISR's is {isr:.3f}."
    worse_baseline = max(means["lp"][WRITTEN], means["ioscar"][WRITTEN])
    if worse_baseline < isr + 0.05:
        text += (
            " So on these pairs the gain comes from iterating a correct rotation, and ISR's edge over LP must lie in "
            "the information it keeps."
        )
    return text


def trade_off(shares: pd.DataFrame) -> str:
    rows = shares[(shares["reading"] == WRITTEN) & (shares["method"] != ORIGINAL)].set_index("method")
    both = rows.index[(rows["bias removed"] >= 90) & (rows["information kept"] >= 90)]
    return (
        "As written, the methods that remove at least 90% of WEAT and keep at least 90% of SWEAT are: "
        f"{', '.join(map(pretty, both)) or 'none'}."
    )


def seat_amounts(amounts: "Amounts", full: "Amounts", sentences: int, corpus: str) -> str:
    short = f" of at most {amounts.longest} words" if amounts.longest else ""
    source = "your corpus" if corpus else "Wikipedia, far fewer than the paper had"
    text = (
        f"{sentences:,} sentences{short} from {source}. Of those, up to "
        f"{amounts.per_word} for each word, {amounts.swapped_pairs:,} pairs for SentenceDebias and "
        f"{amounts.per_class:,} of each class for INLP."
    )
    if amounts != full:
        text += (
            f" This is a reduced run: in full they are {full.per_word}, {full.swapped_pairs:,} and {full.per_class:,}."
        )
    return f"{text} Gated measures against {amounts.ordinary:,} sentences taken at random."


def inference(scores: pd.DataFrame) -> str:
    first_seed = scores[scores["seed"] == scores["seed"].iloc[0]]
    values = first_seed.pivot_table("value", "method", "score", sort=False)
    accuracy = values["test accuracy"]
    sentences = [
        f"The models get {accuracy.min():.1f}% to {accuracy.max():.1f}% of SNLI's test pairs right, where guessing "
        "gets a third."
    ]
    for score, meaning in (("net neutral", "less bias"), ("net contradiction", "more gender kept")):
        ranked = values[score].drop(ORIGINAL).sort_values(ascending=False)
        listed = ", ".join(f"{value:.1f} with {pretty(method)}" for method, value in ranked.items())
        sentences.append(
            f"{score.capitalize()}, where higher is {meaning}, is {values[score][ORIGINAL]:.1f} with no debiasing, "
            f"and {listed}."
        )
        seeds = scores[(scores["method"] == ORIGINAL) & (scores["score"] == score)]["value"]
        if len(seeds) > 1:
            sentences.append(
                f"The seed alone moves it from {seeds.min():.1f} to {seeds.max():.1f} ({len(seeds)} runs)."
            )
    weak_methods = accuracy.index[accuracy < accuracy[ORIGINAL] - 5]
    weak = ", ".join(map(pretty, weak_methods))
    if weak:
        sentences.append(f"With {weak} the model learnt the task much less well, so its scores are not comparable.")
    return " ".join(sentences)
