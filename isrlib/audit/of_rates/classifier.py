"""The audit of a classifier that is trained on embeddings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from isrlib.audit.of_rates import findings as rate_findings
from isrlib.audit.of_rates import thresholds
from isrlib.audit import units
from isrlib.audit.advice import Limits
from isrlib.audit.origin import Origin, digest
from isrlib.audit.of_rates.rates import LIMITS, Rates, RateSubject
from isrlib.audit.result import Audit, Audits
from isrlib.audit.skeleton import Methods, Plan, run
from isrlib.audit.subject import Account, Trial
from isrlib.audit.tables import Only, checked_rows, classes_of, groups_of, one_each
from isrlib.audit.units import FOLDS
from isrlib.audit.verdict import Judgement
from isrlib.concepts.labels import NONE, LabelledRows, Labels, balanced_sample, warn_if_confounded
from isrlib.core.made_by import MadeBy
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, progress
from isrlib.fitter import Fitter

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

MOST_TO_FIT, MOST_TO_TRAIN = 20_000, 50_000  # rows: for the method, and for the stand-in
REWEIGHTED, THRESHOLDS = "Rows reweighted", "A threshold for each group"


def classifier(
    rows: ArrayLike,
    groups: ArrayLike,
    task: ArrayLike,
    method: Methods = "lp",
    *,
    within: bool | ArrayLike = True,
    estimator: "BaseEstimator | None" = None,
    ids: ArrayLike | None = None,
    only: Only = None,
    max_bias: float | None = None,
    max_cost: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Audit | Audits:
    """Did debiasing the rows narrow a classifier's gap between groups, and at what cost in accuracy?

    In five folds, the method and the classifier are fitted on four, and scored on the fifth. The gap is the root mean
    square, over the classes, of the widest difference between the groups' shares of rows that are classified rightly.

    Args:
        rows: an array with a vector for each item.
        groups: each item's group. Several columns, such as sex and age band, are crossed.
        task: each item's class.
        method: a method's name, a fitted `Transform`, or your own `method(rows, groups, within)`, which returns a
            function from rows to rows. A method that needs two concepts gets the task as its second. `none` only
            measures. A list, or `all`, compares several.
        within: measure the groups' direction inside each class. Without that, removing it can remove the task. Or give
            another label for each row, to measure it inside each of those.
        estimator: your scikit-learn classifier or pipeline. It is cloned for each fold, and gets the rows as they are.
            Without it, a logistic regression (C = 10, on unit vectors) stands in.
        ids: the person or source of each row. Rows with one id count as one, and share a fold; so do exact copies.
        only: the groups that count. Other rows take no part.
        max_bias: the gap that you can live with; 0.05 by default.
        max_cost: the accuracy that a fix may lose; 0.05 by default.
        seed: for the folds, the resamples, and an estimator that has none.
        options: those of `fit`.

    Returns:
        An `Audit`, or for several methods a list with the best first. `before` and `after` have the `accuracy`, the
        `gap` as measured, those shares by class and group (`rates`) and the `worst_group`'s. Their `score` is the gap
        with luck taken out. `after` is of the classifier retrained. `details` has the same for it `not_retrained`, and
        for two rivals that change no vector: rows `reweighted`, and `thresholds` for each group.

    >>> group, task = np.random.default_rng(0).integers(2, size=(2, 400))
    >>> rows = np.random.default_rng(1).normal(size=(400, 5)) + np.outer(2 * task - 1, [2, 0, 0, 0, 0])
    >>> audit = classifier(rows, group, task)
    >>> audit.verdict, audit.advice
    ('no bias found', 'get more data')
    """
    plan = Plan(method, seed, **options)
    limits = LIMITS.unless(max_bias, max_cost)
    subject = Classifier(
        rows, groups, task, within=within, estimator=estimator, ids=ids, only=only, limits=limits, seed=seed
    )
    inputs = {"rows and labels": digest(subject.rows, subject.groups.codes, subject.classes.codes)}
    settings = {"method": plan.names, "within": subject.inside, "only": only, **options}
    return run(
        subject, plan, Origin(kind="classifier", inputs=inputs, model=subject.model, options=settings, seed=seed)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Retrained(Rates):
    not_retrained: Rates | None  # None if the vectors lose a coordinate


@dataclass(frozen=True)
class Fold:
    number: int
    train: np.ndarray
    test: np.ndarray


class Classifier(RateSubject):
    made_by: MadeBy | None = None  # the model behind the rows, if that is known

    def __init__(
        self,
        rows: ArrayLike,
        groups: ArrayLike,
        task: ArrayLike,
        *,
        within: bool | ArrayLike,
        estimator: "BaseEstimator | None",
        ids: ArrayLike | None,
        only: Only,
        limits: Limits,
        seed: int,
    ) -> None:
        from isrlib.audit.of_rates.learner import Learner, stand_in

        self._learner = Learner(stand_in() if estimator is None else estimator, seed)
        self.rows = checked_rows(rows, "rows")
        count = len(self.rows)
        group_labels, classes = groups_of(groups, only, count, complete=True), classes_of(task, count)
        id_codes = None if ids is None else units.codes_of_ids(one_each(ids, "ids", count), group_labels)
        levels = one_each(within, "within", count) if np.ndim(within) else None
        chosen = group_labels.known  # which is all of them, but for `only`
        if not chosen.all():
            self.rows, group_labels, classes = self.rows[chosen], group_labels.take(chosen), classes.take(chosen)
            id_codes = None if id_codes is None else id_codes[chosen]
            levels = None if levels is None else levels.take(chosen)
            count = len(self.rows)

        copies = _copies(self.rows, group_labels, classes)
        keys = [key for key in (copies, id_codes) if key is not None]
        super().__init__(group_labels, classes, units.joined(keys, count), limits, seed)
        if not self.shortage:
            _check_classes(classes)
        if not chosen.all():
            self.left_out.append(f"{np.sum(~chosen):,} rows are in none of the chosen groups, and take no part.")
        if copies is None:
            self.left_out.append("The vectors take few values, so equal rows were not taken for copies.")

        if levels is not None:
            self._levels: Labels | None = levels
            self.inside: bool | str = levels.name
        else:
            self._levels, self.inside = (classes if within else None), bool(within)
        self._targets = _targets(classes)
        self._standing_in = estimator is None
        self.model = "a stand-in: logistic regression on unit vectors" if self._standing_in else self._learner.name
        if self._standing_in:
            self.caveat = (
                "A logistic regression stood in for your classifier, whose gap may differ: give it as the estimator."
            )
        if count > MOST_TO_FIT:
            self.left_out.append(f"A method is fitted on a sample of at most {MOST_TO_FIT:,} rows. All are scored.")
        if self._standing_in and count * (FOLDS - 1) > MOST_TO_TRAIN * FOLDS:
            self.left_out.append(f"The stand-in is trained on a sample of {MOST_TO_TRAIN:,} rows.")

    @cached_property
    def _fold_of_row(self) -> np.ndarray:
        return units.stratified_folds(self.unit_of_row, self.cells, self.seed)

    @cached_property
    def _folds(self) -> list[Fold]:
        rng, folds = np.random.default_rng(self.seed), []
        for number in range(FOLDS):
            train = np.flatnonzero(self._fold_of_row != number)
            if self._standing_in and len(train) > MOST_TO_TRAIN:
                train = np.sort(rng.choice(train, MOST_TO_TRAIN, replace=False))
            folds.append(Fold(number=number, train=train, test=np.flatnonzero(self._fold_of_row == number)))
        return folds

    @cached_property
    def _originals(self) -> list["BaseEstimator"]:
        folds = progress(self._folds, desc="Training")
        return [self._learner.fit(self.rows[fold.train], self._targets[fold.train]) for fold in folds]

    def _is_right(self, model: "BaseEstimator", rows: Floats, fold: Fold) -> np.ndarray:
        return self._learner.predict(model, rows) == self._targets[fold.test]

    def _measured(self, by_fold: list[np.ndarray]) -> Rates:
        right = np.zeros(self.count, bool)
        for fold, own in zip(self._folds, by_fold, strict=True):
            right[fold.test] = own
        return self.measure(right)

    def original(self) -> Rates:
        pairs = zip(self._originals, self._folds, strict=True)
        return self._measured([self._is_right(model, self.rows[fold.test], fold) for model, fold in pairs])

    @cached_property
    def _fitted_rows(self) -> np.ndarray:
        return balanced_sample(self.groups, self._levels, MOST_TO_FIT, self.seed)

    def _fit_on(self, chosen: np.ndarray, fitter: Fitter) -> Transform:
        judged_groups = self.groups.keeping(np.flatnonzero(self.scored.any(axis=1)).tolist())
        concepts = (judged_groups, self.classes)[: fitter.fewest_concepts]
        return fitter.on_rows(LabelledRows(rows=self.rows, concepts=concepts, levels=self._levels).take(chosen))

    def fit(self, fitter: Fitter) -> Transform:
        if self._levels is None and fitter.held_out:
            warn_if_confounded(self.groups, self.classes, "Measure the groups within the task, as is the default.")
        return fitter.remembering(self._fit_on(self._fitted_rows, fitter), self.made_by)

    def held_out(self, fitter: Fitter) -> Retrained:
        retrained, as_it_was = [], []
        for fold in progress(self._folds, desc=fitter.label):
            transform = self._fit_on(self._fitted_rows & (self._fold_of_row != fold.number), fitter)
            train, test = (transform.apply(self.rows[part].astype(float)) for part in (fold.train, fold.test))
            retrained.append(self._is_right(self._learner.fit(train, self._targets[fold.train]), test, fold))
            if not transform.dropped:
                as_it_was.append(self._is_right(self._originals[fold.number], test, fold))
        return Retrained(
            **vars(self._measured(retrained)), not_retrained=self._measured(as_it_was) if as_it_was else None
        )

    def rivals(self) -> Mapping[str, Rates]:
        return self._rivals

    @cached_property
    def _rivals(self) -> dict[str, Rates]:
        with_thresholds = self._with_thresholds()
        return {REWEIGHTED: self._reweighted()} | ({THRESHOLDS: with_thresholds} if with_thresholds else {})

    def _reweighted(self) -> Rates:
        from sklearn.utils.class_weight import compute_sample_weight

        right = []
        for fold in progress(self._folds, desc="Reweighting"):
            weights = compute_sample_weight("balanced", self.cells[fold.train])
            model = self._learner.fit(self.rows[fold.train], self._targets[fold.train], weights)
            right.append(self._is_right(model, self.rows[fold.test], fold))
        return self._measured(right)

    def _with_thresholds(self) -> Rates | None:
        """Each fold's thresholds are chosen on the held-out scores of the other folds."""
        one_of_each = self._targets[units.first_rows(self.classes.codes)].tolist()
        column_of = {class_: column for column, class_ in enumerate(one_of_each)}
        scores = np.full((self.count, len(self.classes.values)), -1e9, np.float32)  # a fold may not know a rare class
        for model, fold in zip(self._originals, self._folds, strict=True):
            own = self._learner.scores(model, self.rows[fold.test])
            if own is None:
                return None
            columns = np.array([column_of[class_] for class_ in model.classes_.tolist()])
            scores[np.ix_(fold.test, columns)] = own
        right = []
        for fold in self._folds:
            others = replace(self.groups, codes=np.where(self._fold_of_row == fold.number, NONE, self.groups.codes))
            added = thresholds.offsets(scores, others, self.classes, self.seed)[self.groups.codes[fold.test]]
            right.append((scores[fold.test] + added).argmax(axis=1) == self.classes.codes[fold.test])
        return self._measured(right)

    def account(self, judged: Judgement, before: Rates, trial: Trial[Rates] | None) -> Account:
        after, label = (trial.after, trial.fitter.label) if trial else (None, "")
        not_retrained = after.not_retrained if isinstance(after, Retrained) else None
        others = {f"{label}, not retrained": not_retrained} if not_retrained else {}
        named = {
            "not_retrained": not_retrained,
            "reweighted": self._rivals[REWEIGHTED],
            "thresholds": self._rivals.get(THRESHOLDS),
        }
        details = {name: rates and rates.summary for name, rates in named.items()}
        facts = {"within": self.inside, "rows": self.count, "estimator": self.model, "stand_in": self._standing_in}
        account = rate_findings.account(self, before, after, label, others | self._rivals, details | facts)
        return replace(account, caveat=rate_findings.retrain(not_retrained))


def _check_classes(classes: Labels) -> None:
    counts = classes.counts()
    if np.sum(counts >= FOLDS) < 2:
        sizes = listing(f"{name} has {count:,}" for name, count in zip(classes.names, counts, strict=True))
        raise IsrError(f"A classifier needs two classes of {FOLDS} rows or more. In {classes.name}, {sizes}. Add rows.")


def _copies(rows: Floats, groups: Labels, classes: Labels) -> np.ndarray | None:
    """A key that exact copies share. None for coarse features, where many different people have one vector."""
    vectors = units.fingerprints(rows)
    labelled = units.same_in_all(vectors, groups.codes, classes.codes)
    takes_few_values = 10 * (vectors.max() + 1) <= len(rows)
    often_with_other_labels = labelled.max() + 1 >= 1.2 * (vectors.max() + 1)
    return None if takes_few_values and often_with_other_labels else labelled


def _targets(classes: Labels) -> np.ndarray:
    """The classes as the user gave them, which an estimator's settings may name; or codes, where it would refuse."""
    cells = classes.cells()
    return cells if cells.dtype.kind in "Uib" else classes.codes
