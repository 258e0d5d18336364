"""What a change to a search loses."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from isrlib.audit.ranking import Engine, Results
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats

MOST_FOR_MEAN = 5000


def discounts(count: int) -> Floats:
    return 1 / np.log2(np.arange(count) + 2)


def ndcg(top: np.ndarray, relevant: csr_array) -> Floats:
    """For each query; 0 where no document is relevant."""
    query = np.repeat(np.arange(len(top)), top.shape[1])
    gains = np.asarray(relevant[query, top.ravel()], float).reshape(top.shape)
    best_possible = np.r_[1, np.cumsum(discounts(top.shape[1]))]
    return gains @ discounts(top.shape[1]) / best_possible[np.minimum(relevant.sum(axis=1), top.shape[1])]


def order_kept(original: Engine, queries: Floats, parts: Sequence[np.ndarray], found: Sequence[Results]) -> Floats:
    """For each query, how good each group's best documents are by the original scores.

    A new mix of the groups is the purpose, so each is ranked apart. As in nDCG the first places count most, and a
    document's gain is its original score above the mean of its group.
    """
    total, merit = sum(map(len, parts)), np.zeros(len(queries))
    for places, results in zip(parts, found, strict=True):
        sample = places[:: 1 + len(places) // MOST_FOR_MEAN]
        typical = unit(queries) @ unit(original.documents[sample]).mean(axis=0)
        gains = original.scores(queries, results.places) - typical[:, None]
        merit += len(places) / total * gains @ discounts(gains.shape[1])
    return merit
