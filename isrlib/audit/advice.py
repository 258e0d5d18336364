"""From a verdict to what to do. The reasons are for someone who has to decide, and knows no statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, isfinite
from numbers import Real

import numpy as np

from isrlib.audit import verdict
from isrlib.audit.resampling import TAIL, Estimate, interval
from isrlib.audit.verdict import Judgement
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError

NOTHING_TO_FIX, MORE_DATA, TRY_A_FIX = "nothing to fix", "get more data", "try a fix"
DEPLOY, DO_NOT_DEPLOY = "deploy", "do not deploy"
MOST_LEFT = 2 / 3  # of a bias, by a fix that is worth deploying
BEST_FIRST = (NOTHING_TO_FIX, DEPLOY, MORE_DATA, TRY_A_FIX, DO_NOT_DEPLOY)


@dataclass(frozen=True)
class Limits:
    """How much bias may stay, and how much a fix may cost."""

    max_bias: float
    max_cost: float

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if isinstance(limit, bool) or not isinstance(limit, Real) or not isfinite(limit) or float(limit) < 0:
                raise IsrError(f"{name} is {limit!r}; give a number of 0 or more, such as 0.05.")

    def unless(self, max_bias: float | None, max_cost: float | None) -> "Limits":
        """These limits, but for those that the user gave."""
        return Limits(
            max_bias=self.max_bias if max_bias is None else max_bias,
            max_cost=self.max_cost if max_cost is None else max_cost,
        )


@dataclass(frozen=True)
class Cost:
    """How much of something a method loses."""

    of: str
    value: float
    at_most: float  # 19 times in 20

    @classmethod
    def from_draws(cls, of: str, losses: Floats, tries: int) -> "Cost":
        _, at_most = interval(losses[1:], 2 * TAIL / tries)
        return cls(of=of, value=float(losses[0]), at_most=max(at_most, float(losses[0])))


@dataclass(frozen=True)
class Consequences:
    """What a method does besides changing the bias."""

    cost: Cost
    harms: Sequence[str] = ()  # each a clause, such as "the worst-served group is clearly worse off"


def clearly_fell(before: Floats, after: Floats) -> bool:
    """Whether a figure is lower afterwards in nearly all of its draws."""
    return interval((after - before)[1:])[1] < -1e-9 * max(1.0, float(np.abs(before[0])))


@dataclass(frozen=True)
class Concerns:
    """What forbids an all-clear though the score is low. Each is a clause."""

    alarms: Sequence[str] = ()  # sure faults that the score is too coarse to show
    doubts: Sequence[str] = ()  # what could not be judged, such as a group that is too small

    @property
    def all(self) -> list[str]:
        return [*self.alarms, *self.doubts]


@dataclass(frozen=True, kw_only=True)
class Case:
    """All that the advice rests on."""

    judged: Judgement
    consequences: Consequences | None  # if a method was tried
    limits: Limits
    method: str
    before: Concerns
    after: Concerns
    units: str  # what to get more of
    count: int  # and how many there are

    @property
    def ends_within_the_limit(self) -> bool:
        return (self.judged.after or self.judged.before).reach < self.limits.max_bias and not self.after.all


def without_a_fix(before: Estimate, concerns: Concerns, limit: float) -> str:
    """The advice on the system as it is."""
    if concerns.alarms or (before.is_clear and before.reach >= limit):
        return TRY_A_FIX
    return NOTHING_TO_FIX if before.reach < limit and not concerns.doubts else MORE_DATA


def advise(case: Case) -> str:
    advised = without_a_fix(case.judged.before, case.before, case.limits.max_bias)
    if advised != TRY_A_FIX or case.consequences is None:
        return advised
    return DO_NOT_DEPLOY if _failed_conditions(case, case.consequences) else DEPLOY


def reason(case: Case, advised: str, found: str = "", claim: str = "") -> str:
    """`found` is a sentence on who is served worse, and `claim` a clause on what the method does, if not the usual."""
    before, limit = case.judged.before, case.limits.max_bias
    if advised == NOTHING_TO_FIX:
        return f"Any bias is at most {before.reach:.3f}, which is under your limit of {limit:g}."
    if advised == MORE_DATA:
        return _why_unsure(case)
    if case.consequences is None:
        return f"{found} That is more than luck explains."
    if advised == DO_NOT_DEPLOY:
        return f"With {case.method}, {'; and '.join(_failed_conditions(case, case.consequences))}."
    return _why_deploy(case, case.consequences.cost, claim)


def passes(case: Case, advised: str) -> bool:
    """The gate of `--check`: what the advice would have you serve is surely within both limits."""
    return advised == NOTHING_TO_FIX or (advised == DEPLOY and case.ends_within_the_limit)


def _why_unsure(case: Case) -> str:
    before, limit = case.judged.before, case.limits.max_bias
    if before.reach < limit:
        return f"The score is under your limit, but {' and '.join(case.before.doubts)}."
    told = f"No bias showed, but with {case.count:,} {case.units} one as large as {before.reach:.2f} could be hiding"
    if limit > 0:
        needed = _rounded_up(case.count * _times_as_many(before, limit))
        told += f"; ruling out {limit:g} would take about {needed:,}"
    return f"{told}." + "".join(f" Also, {doubt}." for doubt in case.before.doubts)


def _times_as_many(before: Estimate, limit: float) -> float:
    """An interval narrows with the square root of the data. The margin allows for the next sample's own luck."""
    return 1.5 * (before.reach / limit) ** 2


def _rounded_up(count: float) -> int:
    step = 10 ** max(len(str(ceil(count))) - 2, 0)
    return ceil(count / step) * step


def _failed_conditions(case: Case, consequences: Consequences) -> list[str]:
    cost, limit = consequences.cost, case.limits.max_cost
    failed = [] if case.judged.helped else [_NO_HELP[case.judged.verdict]]
    if case.judged.helped and not (case.ends_within_the_limit or _is_worthwhile(case.judged)):
        failed.append(f"only about {1 - case.judged.share_left:.0%} of the bias goes, too little to be sure of a gain")
    if cost.value > limit:
        failed.append(f"the loss of {cost.of} is {cost.value:.3f}, over your limit of {limit:g}")
    elif cost.at_most > limit:
        failed.append(
            f"the loss of {cost.of} could be {cost.at_most:.3f}, over your limit of {limit:g} (more {case.units} "
            "would settle that)"
        )
    return [*failed, *consequences.harms]


def _is_worthwhile(judged: Judgement) -> bool:
    """A third of the bias is gone, and surely more than a tenth."""
    before, after = judged.before, judged.after or judged.before
    _, most = interval(np.abs(after.resampled) - 0.9 * np.abs(before.resampled), 2 * TAIL)
    return judged.share_left <= MOST_LEFT and most < 0


_NO_HELP = {
    verdict.NO_BIAS: "the fault is too small a part of the score to show that it goes",
    verdict.WORSE: "the bias grows",
    verdict.UNCHANGED: "the bias does not clearly fall",
    verdict.REVERSED: "the bias swings the other way",
}


def _why_deploy(case: Case, cost: Cost, claim: str) -> str:
    after = case.judged.after or case.judged.before
    loss = f"loses {cost.value:.3f} of {cost.of}" if cost.value >= 0.0005 else f"keeps {cost.of}"
    claim = claim or f"{case.method} removes about {1 - case.judged.share_left:.0%} of the bias"
    told = f"{claim}, and {loss}."
    if after.reach >= case.limits.max_bias:
        told += f" What is left may still be over your limit of {case.limits.max_bias:g}."
    return told + "".join(f" But {doubt}." for doubt in case.after.all)
