"""What a change to a search loses."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from isrlib.audit.of_search.ranking import Engine, Results, discounts
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats

MOST_FOR_MEAN = 5000


def ndcg(top: np.ndarray, relevant: csr_array, due: np.ndarray) -> Floats:
    """For each query, of which so many relevant documents are `due`; 0 where none is."""
    query = np.repeat(np.arange(len(top)), top.shape[1])
    gains = np.asarray(relevant[query, top.ravel()], float).reshape(top.shape)
    best_possible = np.r_[1, np.cumsum(discounts(top.shape[1]))]
    return gains @ discounts(top.shape[1]) / best_possible[np.minimum(due, top.shape[1])]


def overlap(old: Results, new: Results) -> float:
    return float((new.places[:, :, None] == old.places[:, None]).any(axis=2).mean())


def order_kept(
    original: Engine,
    queries: Floats,
    parts: Sequence[np.ndarray],
    found: Sequence[Results],
    original_scores: Callable[[np.ndarray], Floats],
) -> Floats:
    """For each query, how good each group's best documents are by the original scores.

    A new mix of the groups is the purpose, so each is ranked apart. As in nDCG the first places count most, and a
    document's gain is its original score above the mean of its group.
    """
    total, merit = sum(map(len, parts)), np.zeros(len(queries))
    for places, results in zip(parts, found, strict=True):
        sample = places[:: 1 + len(places) // MOST_FOR_MEAN]
        typical = unit(queries) @ original.prepared(sample).mean(axis=0)
        gains = original_scores(results.places) - typical[:, None]
        merit += len(places) / total * gains @ discounts(gains.shape[1])
    return merit
