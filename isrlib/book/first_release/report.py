"""That release's report on a user's embedding."""

from itertools import combinations

import numpy as np
import pandas as pd

from isrlib.book.experiments import train_test
from isrlib.book.experiments.settings import Settings, group_key
from isrlib.book.report.names import pretty
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.core.transform import Transform
from isrlib.methods import METHODS, applied
from isrlib.methods.folds import FEWEST, halves
from isrlib.metrics import weat


def bias(group: ConceptSet, transform: Transform, settings: Settings, count: int) -> pd.DataFrame:
    """For each pair of two-sided concepts, before and after: WEAT, and its mean size on held-out words."""
    splittable = all(len(side) >= FEWEST for concept in group for side in concept.sides)
    on_lists_alone = not METHODS[transform.method].looks_past_the_lists
    splits = list(halves(group, count, settings.seed)) if splittable and on_lists_alone else []
    versions = {"before": group, "after": applied(transform, group)}
    unseen = {
        "before": [test for _, test in splits],
        "after": [applied(settings.fit(train, transform.method), test) for train, test in splits],
    }
    rows = []
    for i, j in combinations(range(len(group)), 2):
        for when, moved in versions.items():
            row = {
                "pair": group_key([group[i], group[j]]),
                "when": when,
                "dot product": dot_products([moved[i], moved[j]])[0],
            }
            if len(moved[i].sides) == len(moved[j].sides) == 2:
                pair = (moved[i].sides, moved[j].sides)
                low, high = weat.interval(*pair, "cosine", 1000, settings.seed)
                leanings = weat.associations(*pair)
                _, p_value, _ = weat.p_values(*leanings, 10_000, settings.seed)
                row |= {"WEAT": weat.effect_size(*pair), "low": low, "high": high, "p two-sided": p_value}
                if splits:
                    sizes = [abs(weat.effect_size(test[i].sides, test[j].sides)) for test in unseen[when]]
                    row["held-out WEAT"] = float(np.mean(sizes))
                    first_test = unseen["before"][0]
                    row["chance"] = train_test.chance(*map(len, first_test[i].sides))
            rows.append(row)
    return pd.DataFrame(rows).set_index(["pair", "when"])


def information(group: ConceptSet, transform: Transform, seed: int) -> pd.DataFrame:
    """SWEAT of each concept whose two lists can be halved."""
    rows = {}
    for before, after in zip(group, applied(transform, group), strict=True):
        if len(before.sides) == 2 and min(map(len, before.sides)) > 1:
            rows[before.name] = [weat.sweat(concept.sides, seed=seed).mean() for concept in (before, after)]
    return pd.DataFrame.from_dict(rows, orient="index", columns=["before", "after"])


def paragraphs_for(bias: pd.DataFrame, kept: pd.DataFrame, method: str) -> list[str]:
    """A paragraph for each pair of concepts, and one on what is kept."""
    paragraphs = []
    for pair, rows in bias.groupby(level=0, sort=False):
        before, after = rows.iloc[0], rows.iloc[1]
        if pd.isna(before.get("WEAT")):
            if pd.isna(after["dot product"]):
                dot = "undefined, as a direction is gone"
            else:
                dot = f"{after['dot product']:.3f}"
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
            if after["chance"] > 0.4:
                text += " With lists this short, that test is very noisy."
        paragraphs.append(text)
    for name, (before_sweat, after_sweat) in zip(kept.index, kept.to_numpy(), strict=True):
        state = _how_distinct(before_sweat, after_sweat)
        paragraphs.append(
            f"The two lists of {pretty(name)} {state} (SWEAT {before_sweat:.2f}, then {after_sweat:.2f})."
        )
    return paragraphs


def _how_distinct(before_sweat: float, after_sweat: float) -> str:
    if pd.isna(before_sweat) or before_sweat <= 0.5:
        return "were hard to tell apart to begin with"
    share = after_sweat / before_sweat
    if share > 0.9:
        return "stay as distinct as before"
    if share > 0.3:
        return "are less distinct than before"
    return "can no longer be told apart"
