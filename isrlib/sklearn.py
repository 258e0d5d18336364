"""A scikit-learn transformer, for embeddings of things other than words."""

import sys
from traceback import walk_stack
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from isrlib.api import fit_labels
from isrlib.concepts.labels import warn_if_confounded
from isrlib.errors import IsrError, warn

__all__ = ["Debiaser"]


class Debiaser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fit any method that needs no words on arrays and labels.

    Args:
        method: a method's name. For a classifier, use `lp` with `within`.
        iterations: of `isr`, `isr-cosine` and `ioscar`.
        options: the other options of `isrlib.fit`.

    Attributes:
        transform_: the fitted `Transform`.

    >>> X = [[2, 1], [0, 1], [2, 2], [0, 0]]
    >>> labels = [[1, None], [0, None], [None, 1], [None, 0]]
    >>> Debiaser().fit(X, labels).transform_.converged
    True
    """

    def __init__(
        self, method: str = "isr", iterations: int | None = None, options: dict[str, Any] | None = None
    ) -> None:
        self.method, self.iterations, self.options = method, iterations, options

    def fit(self, X: Any, y: Any = None, *, concepts: Any = None, within: Any = None) -> "Debiaser":
        """Fit the method.

        Args:
            X: a row for each item.
            y: the task's target; or the concepts' labels, if `concepts` is not given.
            concepts: a column of labels for each concept, in order, with NaN or None for rows in no group. The greatest
                value is the concept's first side. In a pipeline, pass it as `debiaser__concepts`.
            within: another label, usually `y`. Each concept is then measured inside each of its levels.

        Returns:
            This estimator.

        >>> X, sex, job = [[2, 0], [0, 0], [2, 5], [0, 5]], list("fmfm"), list("aabb")
        >>> Debiaser("lp").fit(X, job, concepts=sex, within=job).transform([[1, 1]]).round(6)
        array([[0., 1.]])
        """
        return self._fit(X, y, concepts, within)

    def fit_transform(self, X: Any, y: Any = None, *, concepts: Any = None, within: Any = None) -> Any:
        """Fit, and return the transformed rows. This is what a pipeline calls."""
        if concepts is None and y is not None and np.asarray(y, dtype=object).size == len(y) and _in_a_pipeline():
            warn(
                "Debiaser got no concepts, so it is about to remove y, the task's own target. Pass the groups' labels, "
                "as in pipeline.fit(X, y, debiaser__concepts=groups, debiaser__within=y)."
            )
        return self._fit(X, y, concepts, within).transform(X)

    def _fit(self, X: Any, y: Any, concepts: Any, within: Any) -> "Debiaser":
        rows = validate_data(self, X, dtype=np.float64)
        given = y if concepts is None else concepts
        if given is None or len(given) != len(rows):
            raise IsrError(f"Debiaser needs a row of concept labels for each of the {len(rows)} rows of X.")
        labels = np.asarray(given, dtype=object).reshape(len(rows), -1)
        names = list(map(str, getattr(given, "columns", [f"column {at}" for at in range(labels.shape[1])])))
        if concepts is not None and within is None and y is not None and np.asarray(y, dtype=object).size == len(rows):
            warn_if_confounded(f"The concept in {names[0]}", labels[:, 0], "y", y, "Pass within=y.")
        options = {"iterations": self.iterations, **(self.options or {})}
        self.transform_ = fit_labels(rows, dict(zip(names, labels.T, strict=True)), self.method, within, **options)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.transform_.apply(validate_data(self, X, reset=False, dtype=(np.float64, np.float32)))

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.transform_.inverse().apply(X)


def _in_a_pipeline() -> bool:
    """Alone, `fit_transform(X, labels)` is the documented way to give the concepts, and deserves no warning."""
    return any(frame.f_globals.get("__name__") == "sklearn.pipeline" for frame, _ in walk_stack(sys._getframe()))
