"""Checks at the door of the audits that take rows and labels."""

from typing import Any

import numpy as np

from isrlib.concepts.labels import Labels
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing

FOLDS = 5


def column_name(labels: Any, default: str) -> str:
    return str(getattr(labels, "name", None) or default)


def checked_rows(rows: Any, name: str) -> Floats:
    from sklearn.utils import check_array

    try:
        return check_array(list(rows) if np.ndim(rows) == 1 else rows, dtype=(np.float32, np.float64))
    except (ValueError, TypeError) as error:
        raise IsrError(f"{name} must be a matrix of finite numbers, with a row for each item ({error}).") from error


def one_each(labels: Any, name: str, count: int) -> tuple[np.ndarray, list[Any]]:
    column = Labels.of(labels, name)
    codes, values = column.codes, column.values
    if len(codes) != count:
        raise IsrError(f"{name} has {len(codes):,} labels for {count:,} rows. Give one for each.")
    if len(values) < 2:
        raise IsrError(f"{name} takes only the value {listing(values) or 'of an empty cell'}. It needs two or more.")
    return codes, values


def complete(labels: Any, name: str, count: int) -> tuple[np.ndarray, list[Any]]:
    codes, values = one_each(labels, name, count)
    if len(empty := np.flatnonzero(codes < 0) + 1):
        raise IsrError(f"{name} is empty in row {listing(empty, 5)} (counting from 1). Label or remove such rows.")
    if 2 * len(values) > count > 100:
        raise IsrError(f"{name} takes {len(values):,} values in {count:,} rows. Give a column of classes.")
    return codes, values
