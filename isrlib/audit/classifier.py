"""The audit of a classifier that is trained on embeddings."""

import warnings
from typing import Any

import numpy as np

from isrlib.audit import verdict
from isrlib.audit.result import COST, FOUND, NEXT, WORKED, Audit, headline, too_little
from isrlib.audit.tables import FOLDS, checked_rows, column_name, complete
from isrlib.concepts.labels import LabelledRows, Labels, warn_if_confounded
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import listing, quietly, shown, warn, whole_number
from isrlib.fitter import Method, fitter_for

VARIANTS = ("original", "retrained", "not_retrained", "reweighted")


def classifier(
    rows: Any,
    groups: Any,
    task: Any,
    method: Method = "lp",
    *,
    within: bool = True,
    seed: int = 0,
    **options: Any,
) -> Audit:
    """Did debiasing the rows narrow a classifier's gap between groups, and at what cost in accuracy?

    In five folds, the method and a logistic regression (C = 10, on unit vectors) are fitted on four, and scored on the
    fifth. The gap is the root mean square, over the classes, of the widest difference between the groups' shares of
    rows that are classified rightly.

    Args:
        rows: an array with a vector for each item.
        groups: each item's group.
        task: each item's class.
        method: a method's name, or a transform that was fitted on other data. One that needs two concepts gets the task
            as its second.
        within: measure the groups' direction inside each class. Without that, removing it can remove the task.
        seed: for the folds and the resamples.
        options: those of `fit`.

    Returns:
        An `Audit`. `before` and `after` have the `accuracy`, the `gap`, those shares by class and group (`rates`) and
        the `worst_group`'s, and their `score` is the gap less what shuffled groups give. `after` is of the classifier
        retrained. `details` has the same for it `not_retrained`, and for no debiasing but training rows `reweighted` so
        that every group and class count alike.

    >>> group, task = np.random.default_rng(0).integers(2, size=(2, 400))
    >>> rows = np.random.default_rng(1).normal(size=(400, 5)) + np.outer(2 * task - 1, [1, 0, 0, 0, 0])
    >>> classifier(rows, group, task).verdict
    'no bias found'
    """
    whole_number("seed", seed, 0)
    fitter = fitter_for(method, seed=seed, **options)
    names = column_name(groups, "the groups"), column_name(task, "the task")
    x = checked_rows(rows, "rows").astype(float, copy=False)  # in single precision, rounding decides some rows' class
    (g, group_names), (y, classes) = (complete(*each, len(x)) for each in zip((groups, task), names, strict=True))
    np.add.at(sizes := np.zeros((len(classes), len(group_names)), int), (y, g), 1)
    few = [f"{group_names[b]} in {classes[a]} has {sizes[a, b]}" for a, b in np.argwhere(sizes < FOLDS)]
    scored = np.flatnonzero((sizes >= FOLDS).all(axis=1))
    if not len(scored):
        cause = f"Each group of {names[0]} needs {FOLDS} rows in a class of {names[1]}, but {listing(few)}."
        return Audit(verdict=verdict.TOO_LITTLE, headline=too_little(f"{cause} Add rows, or leave that group out."))
    if few:
        warn(f"The gap leaves out the classes in which a group has under {FOLDS} rows: {listing(few)}.")
    columns = Labels.of(groups, names[0]), Labels.of(task, names[1])
    if not within and fitter.held_out:
        warn_if_confounded(*columns, "Measure the groups within the task, as is the default.")
    data = LabelledRows(x, columns[: fitter.fewest_concepts], columns[1] if within else None)

    def fit(at: Any) -> Transform:
        return fitter.on_rows(data.take(at))

    transform = fit(slice(None))
    with quietly():  # the fit on all the rows has said its piece
        right = _cross_fitted(x, g, y, fit, seed)
    figures, excess = _figures(right, g, y, scored, np.random.default_rng(seed))
    judged = verdict.judge(excess[0], excess[1], signed=False)
    for each in figures.values():
        a, b = np.unravel_index(each["rates"].argmin(), each["rates"].shape)
        each["worst_is"] = f"{group_names[b]} in {classes[scored[a]]}"
        each["rates"] = {
            str(classes[at]): dict(zip(map(str, group_names), row.tolist(), strict=True))
            for at, row in zip(scored, each["rates"], strict=True)
        }
    return Audit(
        verdict=judged.verdict,
        headline=headline(judged, f"On held-out rows, the gap between the groups of {shown(names[0])}, less chance,", 3)
        + f" Accuracy went from {figures['original']['accuracy']:.3f} to {figures['retrained']['accuracy']:.3f}.",
        before=judged.figures("before") | figures["original"],
        after=judged.figures("after") | figures["retrained"],
        details={name: figures[name] for name in VARIANTS[2:]}
        | {"change_interval": judged.change_interval, "method": transform.method, "within": within}
        | {"rows": len(x), "seed": seed},
        findings=_findings(figures, judged.verdict, fitter.label),
        transform=transform,
    )


def _cross_fitted(x: Floats, g: np.ndarray, y: np.ndarray, fit: Any, seed: int) -> np.ndarray:
    """For each row and each of VARIANTS, whether a classifier that never saw the row got it right."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold
    from sklearn.utils.class_weight import compute_sample_weight

    cells, right, plain = y * (g.max() + 1) + g, np.zeros((len(x), len(VARIANTS)), bool), unit(x)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of small cells, which have been named
        folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(x, cells))
    for train, test in folds:
        moved, balanced = unit(fit(train).apply(x)), compute_sample_weight("balanced", cells[train])
        original, retrained, reweighted = (
            LogisticRegression(C=10, max_iter=1000).fit(rows[train], y[train], weights)
            for rows, weights in ((plain, None), (moved, None), (plain, balanced))
        )
        for at, (model, rows) in enumerate(
            ((original, plain), (retrained, moved), (original, moved), (reweighted, plain))
        ):
            right[test, at] = model.predict(rows[test]) == y[test]
    return right


def _figures(
    right: np.ndarray, g: np.ndarray, y: np.ndarray, scored: np.ndarray, rng: np.random.Generator
) -> tuple[dict[str, dict[str, Any]], Floats]:
    """Each variant's figures; and its gap less chance, on the sample and then on each resample of the rows."""

    def shares(rows: np.ndarray) -> Floats:  # a resample is how often it draws each pattern of right and wrong
        patterns, counts = np.unique(rows, axis=0, return_counts=True)
        drawn = rng.multinomial(len(rows), counts / len(rows), verdict.RESAMPLES)
        return (np.vstack([counts, drawn]) @ patterns / len(rows)).T

    def shuffled(at: np.ndarray) -> Floats:
        sizes = np.bincount(g[at])
        dealt = [rng.multivariate_hypergeometric(sizes, count, verdict.RESAMPLES) for count in right[at].sum(axis=0)]
        return np.moveaxis(np.array(dealt) / sizes, -1, 0)

    def gap(rates: Floats) -> Floats:  # of class, group, variant and resample
        return np.sqrt(np.mean(np.ptp(rates, axis=1) ** 2, axis=0))

    rates = np.array([[shares(right[(y == a) & (g == b)]) for b in range(g.max() + 1)] for a in scored])
    gaps, accuracy = gap(rates), shares(right)
    # A resample's own noise widens a gap once more. Left in, that would find a bias wherever there are many classes.
    gaps[:, 1:] = np.maximum(gaps[:, 1:] + gaps[:, :1] - gaps[:, 1:].mean(axis=1, keepdims=True), 0)
    chance = gap(np.array([shuffled(y == a) for a in scored])).mean(axis=1)
    figures = {
        name: {
            "accuracy": float(accuracy[at, 0]),
            "accuracy_interval": verdict.interval(accuracy[at, 1:]),
            "gap": float(gaps[at, 0]),
            "gap_interval": verdict.interval(gaps[at, 1:]),
            "gap_by_chance": float(chance[at]),
            "worst_group": float(rates[:, :, at, 0].min()),
            "rates": rates[:, :, at, 0],
        }
        for at, name in enumerate(VARIANTS)
    }
    return figures, gaps - chance[:, None]


def _findings(figures: dict[str, dict[str, Any]], judged: str, method: str) -> dict[str, str]:
    def told(name: str) -> str:
        return "accuracy {accuracy:.3f}, gap {gap:.3f}, worst group {worst_group:.2f}".format(**figures[name])

    original, retrained = figures["original"], figures["retrained"]
    if judged == verdict.NO_BIAS:
        advice = "These rows give no reason to change the classifier. A small group can hide a real gap."
    elif judged in (verdict.REMOVED, verdict.REDUCED) and retrained["worst_group"] > original["worst_group"]:
        advice = "Save the transform, apply it to every vector, and retrain; or reweight, if its figures are as good."
    else:
        advice = "Do not deploy this transform, as it does not clearly help the worst group. Consider reweighting."
    return {
        FOUND: f"As it is, the classifier has {told('original')}. The gap is how far the groups differ in the share of "
        f"a class that it gets right; shuffled groups give {original['gap_by_chance']:.3f}. The worst group is the "
        f"lowest such share, here of {shown(original['worst_is'])}.",
        WORKED: f"Retrained on vectors debiased by {method}, it has {told('retrained')}. Given those vectors without "
        f"retraining, it has {told('not_retrained')}.",
        COST: f"Accuracy changes by {100 * (retrained['accuracy'] - original['accuracy']):+z.1f} points. Leaving the "
        f"vectors alone, and weighting the training rows so that all groups and classes count alike, gives "
        f"{told('reweighted')}.",
        NEXT: advice,
    }
