"""A classifier that is trained on embeddings, before and after a method, beside the remedies that change no vector."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_sample_weight

from isrlib.audit import units
from isrlib.audit.advice import NOTHING_TO_FIX, Concerns, without_a_fix
from isrlib.audit.of_rates import thresholds
from isrlib.audit.of_rates.learner import Learner, stand_in, trees
from isrlib.audit.of_rates.rates import Rates, RateSubject
from isrlib.audit.plan import Plan
from isrlib.audit.resampling import interval
from isrlib.audit.tables import Grouping, checked_rows, classes_of, groups_of, one_each
from isrlib.audit.units import FOLDS
from isrlib.concepts.label_checks import classes_in
from isrlib.concepts.labels import NONE, LabelledRows, Labels, balanced_sample
from isrlib.core.made_by import MadeBy
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, progress
from isrlib.fitter import Fitter

MOST_TO_FIT, MOST_TO_TRAIN = 20_000, 50_000  # rows: for the method, and for the stand-in
REWEIGHTED, THRESHOLDS = "Rows reweighted", "A threshold for each group"
LEARNT = 0.2  # of the way from guessing to no errors


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """What a classifier learns from, as the user gave it."""

    rows: ArrayLike
    task: ArrayLike
    within: bool | ArrayLike
    estimator: BaseEstimator | None
    made_by: MadeBy | None = None  # the model behind the rows, if that is known


@dataclass(frozen=True, eq=False, kw_only=True)
class Retrained(Rates):
    not_retrained: Rates | None  # None if the vectors lose a coordinate


@dataclass(frozen=True)
class Fold:
    number: int
    train: np.ndarray
    test: np.ndarray


class Classifier(RateSubject):
    def __init__(self, training: Training, given: Grouping, plan: Plan) -> None:
        estimator, within, as_is = training.estimator, training.within, given.as_is
        self._learner = Learner(stand_in() if estimator is None else estimator, plan.seed)
        self._made_by = training.made_by
        self.rows = checked_rows(training.rows, "rows", as_is=as_is)
        count = len(self.rows)
        group_labels, classes = groups_of(given, count, complete=True), classes_of(training.task, count, as_is=as_is)
        id_codes = None if given.ids is None else units.codes_of_ids(one_each(given.ids, "ids", count), group_labels)
        levels = classes_in(one_each(within, "within", count), as_is=as_is) if np.ndim(within) else None
        chosen = group_labels.known  # which is all of them, but for `only`
        if not chosen.all():
            self.rows, group_labels, classes = self.rows[chosen], group_labels.take(chosen), classes.take(chosen)
            id_codes = None if id_codes is None else id_codes[chosen]
            levels = None if levels is None else levels.take(chosen)
            count = len(self.rows)

        copies = _copies(self.rows, group_labels, classes)
        keys = [key for key in (copies, id_codes) if key is not None]
        super().__init__(group_labels, classes, units.joined(keys, count), plan)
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
        self.standing_in = estimator is None
        self.model = "a stand-in: logistic regression on unit vectors" if self.standing_in else self._learner.name
        if self.standing_in:
            self.caveat = (
                "A logistic regression stood in for your classifier, whose gap may differ: give it as the estimator."
            )
        if count > MOST_TO_FIT:
            self.left_out.append(f"A method is fitted on a sample of at most {MOST_TO_FIT:,} rows. All are scored.")
        if self.standing_in and count * (FOLDS - 1) > MOST_TO_TRAIN * FOLDS:
            self.left_out.append(f"The stand-in is trained on a sample of {MOST_TO_TRAIN:,} rows.")

    @cached_property
    def _fold_of_row(self) -> np.ndarray:
        return units.stratified_folds(self.unit_of_row, self.cells, self.seed)

    @cached_property
    def _folds(self) -> list[Fold]:
        rng, folds = np.random.default_rng(self.seed), []
        for number in range(FOLDS):
            train = np.flatnonzero(self._fold_of_row != number)
            if self.standing_in and len(train) > MOST_TO_TRAIN:
                train = np.sort(rng.choice(train, MOST_TO_TRAIN, replace=False))
            folds.append(Fold(number=number, train=train, test=np.flatnonzero(self._fold_of_row == number)))
        return folds

    @cached_property
    def _originals(self) -> list[BaseEstimator]:
        folds = progress(self._folds, desc="Training")
        return [self._learner.fit(self.rows[fold.train], self._targets[fold.train]) for fold in folds]

    def _measured(self, by_fold: Iterable[np.ndarray]) -> Rates:
        """Of each fold's answers, as the estimator gives them."""
        code_of = pd.Index(self._targets[units.first_rows(self.classes.codes)])
        predicted = np.zeros(self.count, int)
        for fold, own in zip(self._folds, by_fold, strict=True):
            predicted[fold.test] = code_of.get_indexer(own)
        if (predicted == NONE).any():
            raise IsrError(f"The estimator {self.model} answers with what is no class of {self.classes.name}. Mend it.")
        return self.measure(predicted)

    def original(self) -> Rates:
        pairs = zip(self._originals, self._folds, strict=True)
        return self._measured(self._learner.predict(model, self.rows[fold.test]) for model, fold in pairs)

    def concerns(self, measured: Rates) -> Concerns:
        """A stand-in that has learnt nothing is fair as a coin is, and says nothing of a model that has."""
        concerns, limit = super().concerns(measured), self.limits.max_bias
        is_clear = without_a_fix(measured.bias, concerns, limit) == NOTHING_TO_FIX
        if not self.standing_in or isinstance(measured, Retrained) or not is_clear:
            return concerns
        guessing, fix = 1 / len(measured.recalls), "so give your own model as the estimator, or its predictions"
        if interval(measured.recalls.mean(axis=0)[1:])[0] < guessing + LEARNT * (1 - guessing):
            return Concerns(doubts=[f"our stand-in has hardly learnt the task, {fix}"])
        if without_a_fix(self._trees.bias, super().concerns(self._trees), limit) != NOTHING_TO_FIX:
            gap = self._trees.bias.told(self.decimals)
            return Concerns(doubts=[f"boosted trees in our stand-in's place are not cleared, with {gap}, {fix}"])
        return concerns

    @cached_property
    def _trees(self) -> Rates:
        learner, said = Learner(trees(), self.seed), []
        for fold in progress(self._folds, desc="Trees"):
            train = fold.train[:: 1 + len(fold.train) // MOST_TO_FIT]
            said.append(learner.predict(learner.fit(self.rows[train], self._targets[train]), self.rows[fold.test]))
        return self._measured(said)

    @cached_property
    def _fitted_rows(self) -> np.ndarray:
        return balanced_sample(self.groups, self._levels, MOST_TO_FIT, self.seed)

    def _fit_on(self, chosen: np.ndarray, fitter: Fitter) -> Transform:
        judged_groups = self.groups.keeping(np.flatnonzero(self.scored.any(axis=1)).tolist())
        concepts = (judged_groups, self.classes)[: fitter.fewest_concepts]
        return fitter.on_rows(LabelledRows(rows=self.rows, concepts=concepts, levels=self._levels).take(chosen))

    def fit(self, fitter: Fitter) -> Transform:
        return fitter.remembering(self._fit_on(self._fitted_rows, fitter), self._made_by)

    def held_out(self, fitter: Fitter) -> Retrained:
        retrained, as_it_was = [], []
        for fold in progress(self._folds, desc=fitter.label):
            transform = self._fit_on(self._fitted_rows & (self._fold_of_row != fold.number), fitter)
            train, test = (transform.apply(self.rows[part].astype(float)) for part in (fold.train, fold.test))
            retrained.append(self._learner.predict(self._learner.fit(train, self._targets[fold.train]), test))
            if not transform.dropped:
                as_it_was.append(self._learner.predict(self._originals[fold.number], test))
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
        said = []
        for fold in progress(self._folds, desc="Reweighting"):
            weights = compute_sample_weight("balanced", self.cells[fold.train])
            model = self._learner.fit(self.rows[fold.train], self._targets[fold.train], weights)
            said.append(self._learner.predict(model, self.rows[fold.test]))
        return self._measured(said)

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
        said = []
        for fold in self._folds:
            others = replace(self.groups, codes=np.where(self._fold_of_row == fold.number, NONE, self.groups.codes))
            added = thresholds.offsets(scores, others, self.classes, self.seed)[self.groups.codes[fold.test]]
            said.append(np.array(one_of_each)[(scores[fold.test] + added).argmax(axis=1)])
        return self._measured(said)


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
