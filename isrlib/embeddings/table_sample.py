"""The labelled rows of a table that a method is fitted on: all of a small table, and a sample of a large one."""

from collections.abc import Sequence

import numpy as np

from isrlib.concepts.concept import MOST_GROUPS
from isrlib.concepts.label_checks import oddities
from isrlib.concepts.labels import LabelledRows, Labels, balanced_sample, warn_if_confounded
from isrlib.core.vectors import warn_of_zeros
from isrlib.embeddings.table import Table
from isrlib.errors import warn

FIT_VALUES = 2**23  # the most numbers in a sample


def rows_to_fit(
    table: Table, columns: Sequence[str], within: str | None, only: str | None, *, cross: bool, seed: int
) -> LabelledRows:
    """A concept for each of the `columns`, or if they are to be crossed one for them all. `only` is of the first."""
    table.require_labels(*columns, within)
    first, *others = [list(columns)] if cross else [[name] for name in columns]
    groups = [table.groups(first, only), *(table.groups(names) for names in others)]
    concepts = [Labels.of(column, "the groups") for column in groups]
    levels = Labels.of(table.labels(within), within) if within else None
    for oddity in oddities(levels) if levels and len(levels.values) <= MOST_GROUPS else ():
        warn(oddity)
    if levels is None:
        for name, first_cells in table.other_labels(columns).items():
            first_rows = concepts[0].take(np.arange(len(first_cells)))
            warn_if_confounded(first_rows, Labels.of(first_cells, name), f"If that is your task, add --within {name}.")
    chosen = balanced_sample(concepts[0], levels, max(1000, FIT_VALUES // table.dim), seed)
    rows = table.vectors(chosen)
    warn_of_zeros(rows, "the rows to fit on")
    return LabelledRows(
        rows=rows,
        concepts=tuple(labels.take(chosen) for labels in concepts),
        levels=None if levels is None else levels.take(chosen),
    )
