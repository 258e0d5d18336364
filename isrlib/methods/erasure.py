"""LEACE and SPLINCE: oblique projections that erase a concept with the least change."""

from collections.abc import Sequence

import numpy as np

from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.steps import Affine
from isrlib.methods.fitting import FitInput, FittedSteps
from isrlib.methods.rotations import held_direction

VOCABULARY = 100_000


def leace(given: FitInput) -> FittedSteps:
    """LEACE (Belrose et al. 2023): the least mean squared change with Cov(x, z) = 0 afterwards."""
    return _erase(given, given.concepts[:1])


def splince(given: FitInput) -> FittedSteps:
    """SPLINCE (Holstege et al. 2025): as LEACE, but each later concept's Cov(x, y) is kept."""
    return _erase(given, given.concepts)


def _erase(given: FitInput, concepts: Sequence[ConceptVectors]) -> FittedSteps:
    """x - v1 (a . (x - mean)), where a minimises a'Sa subject to a . v1 = 1 and a . vj = 0.

    For a two-valued label, Cov(x, label) is a multiple of the difference of means v, so the
    constraints are the two methods' guarantees, and a'Sa is the mean squared change.
    """
    from sklearn.covariance import ledoit_wolf, shrunk_covariance

    directions = np.array([concept.direction() for concept in concepts])
    for count in range(2, len(concepts) + 1):
        held_direction(directions[:count], [concept.name for concept in concepts])
    if given.options.train_on == "vocabulary":
        rows = given.ranked("train_on='vocabulary'").vectors[:VOCABULARY].astype(np.float64)
    else:
        rows = np.vstack([concept.rows for concept in concepts])
    if given.options.shrinkage is None:
        covariance = ledoit_wolf(rows)[0]
    else:
        covariance = shrunk_covariance(np.cov(rows.T, bias=True), given.options.shrinkage)
    # With fewer rows than dimensions and no shrinkage S is singular. The directions lie in its
    # range, so a tiny ridge gives the pseudo-inverse's answer.
    ridge = 1e-10 * np.trace(covariance) / len(covariance) * np.eye(len(covariance))
    whitened = np.linalg.solve(covariance + ridge, directions.T)
    read = np.linalg.solve(directions @ whitened, whitened.T)[:1]
    return FittedSteps([[Affine(rows.mean(axis=0), read, -directions[:1])]])
