"""The rigid rotation that puts each concept on a coordinate axis."""

from dataclasses import replace

import numpy as np

from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.geometry import span
from isrlib.core.steps import Affine
from isrlib.core.transform import Transform
from isrlib.errors import IsrError, warn


def with_axes(transform: Transform, concepts: ConceptSet) -> Transform:
    """Follow `transform` with a rotation that takes concept i to coordinate i.

    Cosines and distances do not change. Directions that are not quite orthogonal are made so
    in order (Gram-Schmidt), so the first lies exactly on its axis and the rest nearly.
    """
    if not transform.is_invertible:
        raise IsrError(f"{transform.method} removes a concept, so it has no axis. Use a rotation, such as isr.")
    if not transform.converged:
        warn("The concepts are not orthogonal, so each axis holds only what the earlier ones leave.")
    kind = dict(transform.options).get("direction", "means")
    directions = np.array([concept.moved(transform.steps).direction(kind) for concept in concepts])
    targets = np.eye(len(concepts), transform.dim)
    basis = span(np.vstack([directions, targets]))
    source, goal = (_frame(rows @ basis.T) for rows in (directions, targets))
    if np.linalg.det(source) * np.linalg.det(goal) < 0 and len(basis) > len(concepts):
        goal[-1] *= -1  # a rotation, not a reflection
    step = Affine(np.zeros(transform.dim), basis, (source.T @ goal - np.eye(len(basis))) @ basis)
    return replace(transform, steps=(*transform.steps, step), axes=transform.concepts)


def _frame(rows: np.ndarray) -> np.ndarray:
    """A full orthonormal frame whose first rows follow the rows given."""
    frame, triangle = np.linalg.qr(rows.T, mode="complete")
    frame[:, : len(rows)] *= np.sign(np.diag(triangle))
    return frame.T
