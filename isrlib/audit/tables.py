"""Checks at the door of the audits that take rows and labels."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from isrlib.concepts.labels import Labels, columns_of, crossed, only_these, refuse_measurements
from isrlib.core.vectors import Floats, warn_of_zeros
from isrlib.errors import IsrError, listing

Only = Sequence[Hashable] | str | None


def checked_rows(rows: ArrayLike, name: str) -> Floats:
    from sklearn.utils import check_array

    try:
        matrix = list(np.asarray(rows)) if np.ndim(rows) == 1 else rows  # a column with a vector in each cell
        checked = check_array(matrix, dtype=(np.float64, np.float32))
    except (ValueError, TypeError) as error:
        raise IsrError(f"{name} must be a matrix of finite numbers, with a row for each item ({error}).") from error
    warn_of_zeros(checked, f"the {name}")
    return checked


def one_each(column: ArrayLike, default_name: str, count: int) -> Labels:
    labels = Labels.of(column, default_name)
    _check_length(labels, count)
    return labels


def classes_of(task: ArrayLike, count: int) -> Labels:
    classes = one_each(task, "the task", count)
    _check_variety(classes)
    refuse_gaps(classes)
    if 2 * len(classes.values) > count > 100:
        raise IsrError(
            f"{classes.name} takes {len(classes.values):,} values in {count:,} rows. Give a column of classes."
        )
    return classes


def groups_of(groups: ArrayLike, only: Only, count: int, *, complete: bool) -> Labels:
    """One column of groups, or several crossed. If it must be `complete`, only `only` puts a row in no group."""
    columns = columns_of(groups, "the groups")
    for column in columns:
        _check_length(column, count)
        if complete and only is None:
            refuse_gaps(column)
    if only is None:
        for column in columns:
            refuse_measurements(column)
    else:
        columns = only_these(columns, only)
    labels = crossed(columns)
    _check_variety(labels)
    return labels


def refuse_gaps(labels: Labels) -> None:
    empty = np.flatnonzero(~labels.known) + 1
    if len(empty):
        raise IsrError(
            f"{labels.name} is empty in row {listing(empty, 5)} (counting from 1). Label or remove such rows."
        )


def _check_length(labels: Labels, count: int) -> None:
    if len(labels) != count:
        raise IsrError(f"{labels.name} has {len(labels):,} labels for {count:,} rows. Give one for each.")


def _check_variety(labels: Labels) -> None:
    if len(labels.values) < 2:
        value = listing(labels.values) or "of an empty cell"
        raise IsrError(f"{labels.name} takes only the value {value}. It needs two or more.")
