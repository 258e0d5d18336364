"""The one rule by which every audit says whether a method worked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from isrlib.core.vectors import Floats

RESAMPLES, SMALL = 1000, 0.2
TOO_LITTLE, WORSE, NO_BIAS, UNCHANGED = "too little data", "worse", "no bias found", "unchanged"
REMOVED, REVERSED, REDUCED = "removed", "reversed", "reduced"
MEANINGS = {
    TOO_LITTLE: "nothing could be held out to test on",
    WORSE: "the bias grew",
    NO_BIAS: "there was no clear bias to remove",
    UNCHANGED: "the change is no more than noise",
    REMOVED: "at most a fifth of the bias is left",
    REVERSED: "the bias now runs the other way",
    REDUCED: "part of the bias is left",
}
Interval = tuple[float, float]


@dataclass(frozen=True)
class Judgement:
    verdict: str
    before: float
    after: float
    before_interval: Interval
    after_interval: Interval
    change_interval: Interval

    def figures(self, when: str) -> dict[str, Any]:
        return {"score": getattr(self, when), "interval": getattr(self, f"{when}_interval")}

    def told(self, when: str, decimals: int = 2) -> str:
        low, high = getattr(self, f"{when}_interval")
        return f"{getattr(self, when):z.{decimals}f} (95% interval {low:z.{decimals}f} to {high:z.{decimals}f})"


def interval(resampled: Floats) -> Interval:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return float(low), float(high)


def judge(before: Floats, after: Floats, *, signed: bool = True) -> Judgement:
    """Each array holds the score on the sample itself, and then on each of the same resamples.

    A score with no sign comes less what chance gives. Below 0 it is then noise, and not a bias the other way.
    """
    size = np.abs if signed else lambda scores: np.maximum(scores, 0)
    was, now, change = interval(before[1:]), interval(after[1:]), interval((after - before)[1:])
    rounding = 1e-9 * np.nanmax(np.abs(before))
    if interval((size(after) - size(before))[1:])[0] > rounding:
        verdict = WORSE
    elif was[0] <= 0 and (was[1] >= 0 or not signed):
        verdict = NO_BIAS
    elif change[0] <= rounding and change[1] >= -rounding:
        verdict = UNCHANGED
    elif size(after[0]) <= SMALL * size(before[0]):
        verdict = REMOVED
    elif after[0] * before[0] < 0:
        verdict = REVERSED
    else:  # a score that grew, though not clearly in size, was not reduced
        verdict = REDUCED if size(after[0]) < size(before[0]) else UNCHANGED
    return Judgement(
        verdict=verdict,
        before=float(before[0]),
        after=float(after[0]),
        before_interval=was,
        after_interval=now,
        change_interval=change,
    )
