"""A scikit-learn transformer, for embeddings of things other than words."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from isrlib.core.concept_vectors import ConceptVectors
from isrlib.errors import IsrError, listing
from isrlib.methods import fit_lists

__all__ = ["Debiaser"]


class Debiaser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fit any method that needs no words on arrays and labels.

    Labels have one column for each concept, in order. A column has two values, and NaN or None
    for rows on neither side; the greater value is the concept's first side. Give them as `y`,
    or as `concepts` where `y` is the task's own target:
    `pipeline.fit(X, y, debiaser__concepts=labels)`. `options` are those of `isrlib.fit`.

    >>> X = [[2, 1], [0, 1], [2, 2], [0, 0]]
    >>> labels = [[1, None], [0, None], [None, 1], [None, 0]]
    >>> Debiaser().fit(X, labels).transform_.converged
    True
    """

    def __init__(
        self, method: str = "isr", iterations: int | None = None, options: dict[str, Any] | None = None
    ) -> None:
        self.method, self.iterations, self.options = method, iterations, options

    def fit(self, X: Any, y: Any = None, *, concepts: Any = None) -> "Debiaser":
        rows = validate_data(self, X, dtype=np.float64)
        given = y if concepts is None else concepts
        if given is None or len(given) != len(rows):
            raise IsrError(f"Debiaser needs a row of concept labels for each of the {len(rows)} rows of X.")
        labels = np.asarray(given, dtype=object).reshape(len(rows), -1)
        names = getattr(given, "columns", [f"column {at}" for at in range(labels.shape[1])])
        lists = [_lists(str(name), rows, column) for name, column in zip(names, labels.T, strict=True)]
        self.transform_ = fit_lists(lists, self.method, **{"iterations": self.iterations, **(self.options or {})})
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.transform_.apply(validate_data(self, X, reset=False, dtype=(np.float64, np.float32)))

    def inverse_transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.transform_.inverse().apply(X)


def _lists(name: str, rows: np.ndarray, labels: np.ndarray) -> ConceptVectors:
    from pandas import isna

    known = ~isna(labels)
    values = sorted(set(labels[known]), reverse=True)
    if len(values) != 2:
        raise IsrError(
            f"The labels in {name} take {len(values)} values ({listing(values)}). Use two, and NaN for neither."
        )
    return ConceptVectors(name, tuple(rows[known][labels[known] == value] for value in values))
