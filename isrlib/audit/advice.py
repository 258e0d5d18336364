"""From a verdict to what to do. The reasons are for someone who has to decide, and knows no statistics."""

from dataclasses import replace
from math import ceil
from typing import Generic

import numpy as np

from isrlib.audit import verdict
from isrlib.audit.plan import NONE
from isrlib.audit.resampling import TAIL, Estimate, interval
from isrlib.audit.subject import Concerns, M, Subject, Trial

NOTHING_TO_FIX, MORE_DATA, TRY_A_FIX = "nothing to fix", "get more data", "try a fix"
DEPLOY, DO_NOT_DEPLOY = "deploy", "do not deploy"
MOST_LEFT = 2 / 3  # of a bias, by a fix that is worth deploying
BEST_FIRST = (NOTHING_TO_FIX, DEPLOY, MORE_DATA, TRY_A_FIX, DO_NOT_DEPLOY)


_NO_HELP = {
    verdict.NO_BIAS: "the fault is too small a part of the score to show that it goes",
    verdict.WORSE: "the bias grows",
    verdict.UNCHANGED: "the bias does not clearly fall",
    verdict.REVERSED: "the bias swings the other way",
}


def without_a_fix(before: Estimate, concerns: Concerns, limit: float) -> str:
    """The advice on the system as it is."""
    if concerns.alarms or (before.is_clear and before.reach >= limit):
        return TRY_A_FIX
    return NOTHING_TO_FIX if before.reach < limit and not concerns.doubts else MORE_DATA


class Case(Generic[M]):
    """What an audit found, with one method or none, and the advice that follows."""

    def __init__(self, subject: Subject[M], before: M, trial: Trial[M] | None = None, tries: int = 1) -> None:
        self.subject, self.before, self.trial = subject, before, trial
        self.method = trial.fitter.label if trial else NONE
        self.limit = subject.max_bias
        if trial:
            self.cost = subject.cost(before, trial.after, tries)
        self.concerns = concerns = subject.concerns(before)
        judged = verdict.judge(before.bias, trial.after.bias if trial else None, tries)
        if concerns.alarms and judged.verdict == verdict.NO_BIAS:
            judged = replace(judged, verdict=verdict.UNCHANGED if trial else verdict.BIAS_FOUND)
        self.judged = judged

        self.advice = without_a_fix(before.bias, concerns, self.limit)
        self.has_a_bias = self.advice == TRY_A_FIX  # if not, nobody is to be named as served worse
        self.passed = self.advice == NOTHING_TO_FIX  # the gate of `--check`
        if trial and self.has_a_bias:
            left = subject.concerns(trial.after) if judged.helped else concerns
            self._reservations = [*left.alarms, *left.doubts]
            is_cleared = judged.after.reach < self.limit and not self._reservations
            self._failed = [*self._too_little_gain(is_cleared), *self._too_dear(), *subject.harms(before, trial.after)]
            self.advice = DO_NOT_DEPLOY if self._failed else DEPLOY
            self.passed = is_cleared and not self._failed

    def _too_little_gain(self, is_cleared: bool) -> list[str]:
        """Unless no bias is left, a third of it must be gone, and surely more than a tenth."""
        judged = self.judged
        if not judged.helped:
            return [_NO_HELP[judged.verdict]]
        _, most = interval(np.abs(judged.after.resampled) - 0.9 * np.abs(judged.before.resampled), 2 * TAIL)
        if is_cleared or (judged.share_left <= MOST_LEFT and most < 0):
            return []
        return [f"only about {1 - judged.share_left:.0%} of the bias goes, too little to be sure of a gain"]

    def _too_dear(self) -> list[str]:
        cost, limit = self.cost, self.subject.max_cost
        if cost.value > limit:
            return [f"the loss of {cost.of} is {cost.value:.3f}, over your limit of {limit:g}"]
        if cost.at_most > limit:
            return [
                f"the loss of {cost.of} could be {cost.at_most:.3f}, over your limit of {limit:g} (more "
                f"{self.subject.units} would settle that)"
            ]
        return []

    def reason(self, found: str = "", claim: str = "") -> str:
        """`found` says who is served worse, and `claim` is a clause on what the method does, if not the usual."""
        if self.advice == NOTHING_TO_FIX:
            return f"Any bias is at most {self.before.bias.reach:.3f}, which is under your limit of {self.limit:g}."
        if self.advice == MORE_DATA:
            return self._why_unsure()
        if self.trial is None:
            return f"{found} That is more than luck explains."
        if self._failed:
            return f"With {self.method}, {'; and '.join(self._failed)}."
        cost = self.cost
        loss = f"loses {cost.value:.3f} of {cost.of}" if cost.value >= 0.0005 else f"keeps {cost.of}"
        claim = claim or f"{self.method} removes about {1 - self.judged.share_left:.0%} of the bias"
        told = f"{claim}, and {loss}."
        if self.judged.after.reach >= self.limit:
            told += f" What is left may still be over your limit of {self.limit:g}."
        return told + "".join(f" But {doubt}." for doubt in self._reservations)

    def _why_unsure(self) -> str:
        reach, limit, count = self.before.bias.reach, self.limit, self.subject.count
        if reach < limit:
            return f"The score is under your limit, but {' and '.join(self.concerns.doubts)}."
        told = f"No bias showed, but with {count:,} {self.subject.units} one as large as {reach:.2f} could be hiding"
        if limit > 0:
            # An interval narrows with the square root of the data. The margin allows for the next sample's own luck.
            needed = ceil(count * (1.5 * (reach / limit) ** 2))
            step = 10 ** max(len(str(needed)) - 2, 0)
            told += f"; ruling out {limit:g} would take about {ceil(needed / step) * step:,}"
        return f"{told}." + "".join(f" Also, {doubt}." for doubt in self.concerns.doubts)
