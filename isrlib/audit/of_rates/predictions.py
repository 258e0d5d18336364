"""The audit of what a deployed model has already said."""

import numpy as np
from numpy.typing import ArrayLike

from isrlib.audit.of_rates import findings as rate_findings
from isrlib.audit import units
from isrlib.audit.advice import Limits
from isrlib.audit.origin import Origin, digest
from isrlib.audit.of_rates.rates import LIMITS, Rates, RateSubject
from isrlib.audit.result import Audit, Audits
from isrlib.audit.skeleton import NONE, Plan, run
from isrlib.audit.subject import Account, Trial
from isrlib.audit.tables import Only, classes_of, groups_of, one_each, refuse_gaps
from isrlib.audit.verdict import Judgement
from isrlib.concepts.labels import Labels
from isrlib.errors import IsrError, listing


def predictions(
    predicted: ArrayLike,
    task: ArrayLike,
    groups: ArrayLike,
    ids: ArrayLike | None = None,
    *,
    only: Only = None,
    max_bias: float | None = None,
    max_cost: float | None = None,
    seed: int = 0,
) -> Audit | Audits:
    """Does a model get some groups right less often than others? This needs its answers alone, and no vectors.

    The score is the gap of `classifier`. Use rows that the model was not trained on.

    Args:
        predicted: the class that the model gave each item.
        task: each item's true class.
        groups: each item's group. Several columns are crossed.
        ids: the person or source of each item. Those with one id count as one.
        only: the groups that count.
        max_bias: the gap that you can live with; 0.05 by default.
        max_cost: is only recorded, since no method is tried.
        seed: for the resamples.

    Returns:
        An `Audit`, whose verdict is `bias found`, `no bias found` or `too little data`.

    >>> task, group = np.tile([0, 1], 200), np.repeat(["a", "b"], 200)
    >>> predictions(np.where(group == "a", task, 0), task, group).advice
    'try a fix'
    """
    plan = Plan(NONE, seed)
    subject = Predictions(
        predicted, task, groups, ids=ids, only=only, limits=LIMITS.unless(max_bias, max_cost), seed=seed
    )
    inputs = {"predictions and labels": digest(subject.predicted, subject.classes.codes, subject.groups.codes)}
    return run(subject, plan, Origin(kind="predictions", inputs=inputs, options={"only": only}, seed=seed))


class Predictions(RateSubject):
    def __init__(
        self,
        predicted: ArrayLike,
        task: ArrayLike,
        groups: ArrayLike,
        *,
        ids: ArrayLike | None,
        only: Only,
        limits: Limits,
        seed: int,
    ) -> None:
        if np.ndim(predicted) > 1 and np.shape(predicted)[1] > 1:
            raise IsrError("The predictions have several columns. Give one class for each row, and not its scores.")
        said = Labels.of(predicted, "the predictions")
        refuse_gaps(said)
        count = len(said)
        classes, group_labels = classes_of(task, count), groups_of(groups, only, count, complete=True)
        self.predicted = _as_classes(said, classes)
        keys = [] if ids is None else [units.codes_of_ids(one_each(ids, "ids", count), group_labels)]
        super().__init__(group_labels, classes, units.joined(keys, count), limits, seed)
        if ids is None:
            self.left_out.append("With no ids, each row is taken to be of a different person.")

    def original(self) -> Rates:
        return self.measure(self.predicted == self.classes.codes)

    def account(self, judged: Judgement, before: Rates, trial: Trial[Rates] | None) -> Account:
        return rate_findings.account(self, before, None, "", {}, {"rows": self.count})


def _as_classes(said: Labels, classes: Labels) -> np.ndarray:
    code_of = {value: code for code, value in enumerate(classes.values)}
    stray = [value for value in said.values if value not in code_of]
    if stray:
        raise IsrError(
            f"{said.name} has {listing(map(repr, stray), 5)}, which {classes.name} never has: its classes are "
            f"{listing(map(repr, classes.values))}. Give the predicted class, spelt the same way, and not a score."
        )
    return np.array([code_of[value] for value in said.values])[said.codes]
