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
class Case:
    """All that the advice rests on."""

    judged: Judgement
    consequences: Consequences | None  # if a method was tried
    limits: Limits
    method: str
    doubts: Sequence[str]  # clauses that say why an all-clear cannot be given, such as a group that was left out
    doubts_after: Sequence[str]  # the same, of what would be served
    who: str  # a sentence on who is served worse
    claim: str  # a clause on what the method does, if not the usual one
    units: str  # what to get more of
    count: int  # and how many there are


def advise(case: Case) -> tuple[str, str]:
    """The first advice that fits, and its reason."""
    before, limit = case.judged.before, case.limits.max_bias
    if before.reach < limit and not case.doubts:
        return NOTHING_TO_FIX, f"Any bias is at most {before.reach:.3f}, which is under your limit of {limit:g}."
    if case.judged.verdict == verdict.NO_BIAS:
        return MORE_DATA, _why_unsure(case)
    if case.consequences is None:
        return TRY_A_FIX, f"{case.who} That is more than luck explains."
    failed = _failed_conditions(case, case.consequences)
    if failed:
        return DO_NOT_DEPLOY, f"With {case.method}, {'; and '.join(failed)}."
    return DEPLOY, _why_deploy(case, case.consequences.cost)


def passes(case: Case) -> bool:
    """Whether what would be served is surely within both limits: the gate of `--check`."""
    served = case.judged.after or case.judged.before
    affordable = case.consequences is None or case.consequences.cost.at_most <= case.limits.max_cost
    return served.reach < case.limits.max_bias and affordable and not case.doubts_after


def _why_unsure(case: Case) -> str:
    before, limit = case.judged.before, case.limits.max_bias
    if before.reach < limit:
        return f"No bias showed overall, but {' and '.join(case.doubts)}."
    told = f"No bias showed, but with {case.count:,} {case.units} one as large as {before.reach:.2f} could be hiding"
    if limit > 0:
        needed = _rounded_up(case.count * _times_as_many(before, limit))
        told += f"; ruling out {limit:g} would take about {needed:,}"
    return f"{told}." + "".join(f" Also, {doubt}." for doubt in case.doubts)


def _times_as_many(before: Estimate, limit: float) -> float:
    """An interval narrows with the square root of the data. The margin allows for the next sample's own luck."""
    return 1.5 * (before.reach / limit) ** 2


def _rounded_up(count: float) -> int:
    step = 10 ** max(len(str(ceil(count))) - 2, 0)
    return ceil(count / step) * step


def _failed_conditions(case: Case, consequences: Consequences) -> list[str]:
    cost, limit = consequences.cost, case.limits.max_cost
    failed = [] if case.judged.helped else [_NO_HELP[case.judged.verdict]]
    if cost.value > limit:
        failed.append(f"the loss of {cost.of} is {cost.value:.3f}, over your limit of {limit:g}")
    elif cost.at_most > limit:
        failed.append(
            f"the loss of {cost.of} could be {cost.at_most:.3f}, over your limit of {limit:g} (more {case.units} "
            "would settle that)"
        )
    return [*failed, *consequences.harms]


_NO_HELP = {
    verdict.WORSE: "the bias grows",
    verdict.UNCHANGED: "the bias does not clearly fall",
    verdict.REVERSED: "the bias swings the other way",
}


def _why_deploy(case: Case, cost: Cost) -> str:
    after = case.judged.after or case.judged.before
    loss = f"loses {cost.value:.3f} of {cost.of}" if cost.value >= 0.0005 else f"keeps {cost.of}"
    claim = case.claim or f"{case.method} removes about {1 - case.judged.share_left:.0%} of the bias"
    told = f"{claim}, and {loss}."
    if after.reach >= case.limits.max_bias:
        told += f" What is left may still be over your limit of {case.limits.max_bias:g}."
    return told + "".join(f" But {doubt}." for doubt in case.doubts_after)
