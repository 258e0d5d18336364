"""What the scores of a user's own embedding mean, in plain words."""

import pandas as pd

from isrlib.book.report.names import pretty


def paragraphs_for(bias: pd.DataFrame, kept: pd.DataFrame, method: str) -> list[str]:
    """A paragraph for each pair of concepts, and one on what is kept."""
    paragraphs = []
    for pair, rows in bias.groupby(level=0, sort=False):
        before, after = rows.iloc[0], rows.iloc[1]
        if pd.isna(before.get("WEAT")):
            dot = (
                "undefined, as a direction is gone" if pd.isna(after["dot product"]) else f"{after['dot product']:.3f}"
            )
            paragraphs.append(
                f"{pretty(pair)}: the dot product goes from {before['dot product']:.3f} to {dot}. WEAT needs two "
                "lists for each concept."
            )
            continue
        clear = "more than chance would explain" if before["p two-sided"] < 0.05 else "which chance alone could give"
        text = (
            f"{pretty(pair)}: WEAT is {before['WEAT']:.2f}, {clear} (p = {before['p two-sided']:.2g}). After "
            f"{pretty(method)} it is {round(after['WEAT'], 2) + 0.0:.2f} on the same words. "
        )
        if pd.isna(before.get("held-out WEAT")):
            text += (
                "There is no held-out test: it needs four words in every list, and a method that fits on the "
                "lists alone."
            )
        else:
            left = "no more than chance" if after["held-out WEAT"] <= after["chance"] else "still above chance"
            text += (
                f"On words that the fit did not see, its size goes from {before['held-out WEAT']:.2f} to "
                f"{after['held-out WEAT']:.2f}, which is {left} ({after['chance']:.2f})."
            )
            text += " With lists this short, that test is very noisy." * bool(after["chance"] > 0.4)
        paragraphs.append(text)
    for name, (before_sweat, after_sweat) in zip(kept.index, kept.to_numpy(), strict=True):
        share = after_sweat / before_sweat if before_sweat > 0.5 else None
        state = (
            "were hard to tell apart to begin with"
            if share is None
            else "stay as distinct as before"
            if share > 0.9
            else "are less distinct than before"
            if share > 0.3
            else "can no longer be told apart"
        )
        paragraphs.append(
            f"The two lists of {pretty(name)} {state} (SWEAT {before_sweat:.2f}, then {after_sweat:.2f})."
        )
    return paragraphs
