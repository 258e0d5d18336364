"""The labelled rows of a table that a method is fitted on: all of a small table, and a sample of a large one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isrlib.concepts.labels import LabelledRows, Labels, warn_if_confounded
from isrlib.embeddings.table import Table

FIT_VALUES = 2**23  # the most numbers in a sample


def rows_to_fit(table: Table, columns: Sequence[str], within: str | None, only: str | None, seed: int) -> LabelledRows:
    """A concept for each of the `columns`. `only` lists the values of the first that count."""
    table.require(*columns, within)
    concepts = [Labels.of(table.groups(name, only if at == 0 else None), name) for at, name in enumerate(columns)]
    levels = Labels.of(table.labels(within), within) if within else None
    if levels is None:
        for name, first_cells in table.other_labels(columns).items():
            groups = concepts[0].take(np.arange(len(first_cells)))
            warn_if_confounded(groups, Labels.of(first_cells, name), f"If that is your task, add --within {name}.")
    chosen = sample(concepts[0], levels, table.dim, seed)
    return LabelledRows(
        rows=table.vectors(chosen),
        concepts=tuple(labels.take(chosen) for labels in concepts),
        levels=None if levels is None else levels.take(chosen),
    )


def sample(groups: Labels, levels: Labels | None, dim: int, seed: int) -> np.ndarray:
    """A mask with as many rows from each cell of group and level; or, if the levels are many, with whole levels."""
    most = max(1000, FIT_VALUES // dim)
    if len(groups) <= most:
        return np.ones(len(groups), bool)
    keys = pd.DataFrame({"group": groups.codes, "level": 0 if levels is None else pd.factorize(levels.codes)[0]})
    cells = keys.sample(frac=1, random_state=seed).groupby(["group", "level"])
    place_in_cell = cells.cumcount().sort_index().to_numpy()
    place_of_level = np.random.default_rng(seed).permutation(keys["level"].max() + 1)[keys["level"]]
    return (place_in_cell < max(1, most // cells.ngroups)) & (place_of_level < most // keys["group"].nunique())
