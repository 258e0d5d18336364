"""Debiased vectors as the input of a model."""

import hashlib

import numpy as np

from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors


def debiased_rows(vectors: Vectors, transform: Transform) -> Floats:
    """The rows after a transform. HD's scaling to length 1 is undone, since a model expects the old lengths."""
    rows = transform.apply(vectors).vectors
    if transform.rule is not None and transform.rule.unit_length:
        old_lengths = np.linalg.norm(vectors.vectors, axis=1, keepdims=True)
        return unit(rows) * old_lengths
    return rows


def digest(rows: Floats) -> str:
    """A name under which to cache what a model makes of these rows. It ignores most noise of rounding."""
    return hashlib.sha256(np.ascontiguousarray(rows.round(3)).data).hexdigest()[:20]
