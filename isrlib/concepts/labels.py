"""Concepts from rows and their labels, where there are no word lists."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from isrlib.concepts.concept import MOST_GROUPS
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, warn

CONFOUNDED = 0.3  # Cramer's V


def coded(labels: Any) -> tuple[np.ndarray, list[Any]]:
    """Each row's place among the labels' values, greatest first, or -1 if it has none; and those values."""
    import pandas as pd

    cells = [
        None if isinstance(cell, str) and not cell.strip() else cell for cell in np.asarray(labels, object).ravel()
    ]
    codes, values = pd.factorize(np.array(cells, object), sort=True)
    return np.where(codes < 0, -1, len(values) - 1 - codes), list(values[::-1])


def of_labels(rows: Floats, labels: Mapping[str, Any], within: Any = None) -> list[ConceptVectors]:
    """A concept for each column of labels."""
    group = [_concept(name, rows, column, within) for name, column in labels.items()]
    if within is not None:
        _check_levels(group[0])
    return group


def _concept(name: str, rows: Floats, labels: Any, within: Any = None) -> ConceptVectors:
    """A side for each value of the labels. A row with no label is on no side."""
    codes, values = coded(labels)
    if not 2 <= len(values) <= MOST_GROUPS:
        raise IsrError(
            f"The labels in {name} take {len(values):,} values ({listing(values)}). Use from 2 to {MOST_GROUPS}, and "
            "NaN or an empty cell for a row in no group."
        )
    masks, levels = [codes == at for at in range(len(values))], None if within is None else coded(within)[0]
    if levels is not None and (len(levels) != len(rows) or (levels[codes >= 0] < 0).any()):
        raise IsrError(
            f"within needs one label for each row that {name} puts in a group. Fill in those that are empty."
        )
    return ConceptVectors(
        name=name,
        sides=tuple(np.asarray(rows[mask], float) for mask in masks),
        levels=() if levels is None else tuple(levels[mask] for mask in masks),
    )


def _check_levels(concept: ConceptVectors) -> None:
    if not len(concept.shared_levels):
        raise IsrError(f"No level of within holds every group of {concept.name}. Give a label that cuts across them.")
    if lacking := len(np.unique(np.concatenate(concept.levels))) - len(concept.shared_levels):
        warn(f"{lacking:,} levels of within lack a group of {concept.name}, so their rows take no part in the fit.")


def association(first: Any, second: Any) -> float:
    """Cramer's V of two labels, less what chance gives: 0 if they are unrelated, 1 if one decides the other."""
    (a, rows), (b, columns) = coded(first), coded(second)
    known = (a >= 0) & (b >= 0)
    if min(len(rows), len(columns)) < 2 or max(len(rows), len(columns)) > max(2, known.sum() / 2):  # not classes
        return 0.0
    np.add.at(counts := np.zeros((len(rows), len(columns))), (a[known], b[known]), 1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 0.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    excess = np.sum((counts - expected) ** 2 / expected) - np.prod(np.subtract(counts.shape, 1))
    return float(np.sqrt(max(excess, 0) / counts.sum() / (min(counts.shape) - 1)))


def warn_if_confounded(name: str, labels: Any, task_name: str, task: Any, fix: str) -> None:
    if (strength := association(labels, task)) > CONFOUNDED:
        warn(
            f"{name} and {task_name} are confounded (Cramer's V is {strength:.2f}), so a direction that separates the "
            f"groups separates {task_name} too, and changing it will harm the task. {fix}"
        )
