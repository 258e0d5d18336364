"""The graded rotation in a plane, and the little linear algebra around it."""

from math import pi

import numpy as np

from isrlib.core.vectors import Floats

# A unit direction's part below this length is rounding error, even in float32 input.
NEGLIGIBLE = 1e-6


def unit(x: Floats) -> Floats:
    """Scale a vector, or each row, to length 1. A zero row stays zero."""
    if x.dtype == np.float16:  # whose squares overflow
        return unit(x.astype(np.float32)).astype(x.dtype)
    length = np.linalg.norm(x, axis=-1, keepdims=True)
    return x / np.where(length > 0, length, 1)


def graded_shift(p: Floats, q: Floats, start: float, end: float) -> Floats:
    """How far the points (p, q) move, as two rows, when angle `start` turns to `end` while 0 and pi stay put.

    Angles between are stretched evenly, and opposite points stay opposite. With start = theta and end = pi/2 this is
    the graded rotation; swapping them inverts it. Applying a transform spends much of its time here.
    """
    with np.errstate(all="ignore"):
        tilt = np.arctan(p / q)  # pi/2 less the angle modulo pi; NaN at the centre, which fmax turns to 0
    share = np.minimum((pi / 2 - tilt) * (1 / start), (pi / 2 + tilt) * (1 / (pi - start)))
    delta = np.fmax(share, 0, out=share) * (end - start)
    if (end - start) ** 2 < np.finfo(delta.dtype).eps:  # then the sine rounds to the angle, and the cosine to 1
        return np.array([-q * delta, p * delta])
    shrink, sin = np.cos(delta) - 1, np.sin(delta)
    return np.array([p * shrink - q * sin, p * sin + q * shrink])


def plane(v1: Floats, v2: Floats) -> tuple[Floats, Floats, float]:
    """Axes e1, e2 of the plane of v1 and v2, and the acute angle theta between the two."""
    e1 = unit(v1)
    v2 = v2 if e1 @ v2 >= 0 else -v2
    rest = v2 - (e1 @ v2) * e1
    return e1, unit(rest), float(np.arctan2(np.linalg.norm(rest), e1 @ v2))


def span(vectors: Floats, tolerance: float = 1e-10) -> Floats:
    """Orthonormal rows that span the rows given."""
    _, strength, basis = np.linalg.svd(unit(vectors), full_matrices=False)
    return basis[strength > tolerance]


def first_component(rows: Floats) -> Floats:
    """The first principal component, as long as the rows' deviation along it."""
    _, strength, components = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    component = components[0]
    # An SVD may return either sign; fix one so that saved transforms are the same everywhere.
    return component * np.sign(component[np.abs(component).argmax()]) * strength[0] / len(rows) ** 0.5


def nearest_to_lines(points: Floats, directions: Floats) -> Floats:
    """The point with the least squared distance to the lines `points[i] + t * directions[i]`.

    For two lines it is the midpoint of their nearest points. It is the mean of its own
    feet on the lines, which gives one linear equation for each foot.
    """
    along, mean = unit(directions), points.mean(axis=0)
    system = np.eye(len(points)) - along @ along.T / len(points)
    feet = np.linalg.lstsq(system, np.sum(along * (mean - points), axis=1), rcond=None)[0]
    return mean + feet @ along / len(points)
