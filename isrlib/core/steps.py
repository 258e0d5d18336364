"""The two kinds of step that every method is made of, and the pass that applies them."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from math import pi

import numpy as np
from threadpoolctl import ThreadpoolController

from isrlib.core.geometry import graded_shift, span
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError


@dataclass(frozen=True, eq=False)
class Rotation:
    """A graded rotation about `center` in the plane of `axes` (2 x d): `start` goes to `end`."""

    center: Floats
    axes: Floats
    start: float
    end: float = pi / 2

    def directions(self) -> Floats:
        return self.axes

    def inverse(self) -> "Rotation":
        return Rotation(self.center, self.axes, self.end, self.start)

    def within(self, basis: Floats, dtype: np.dtype) -> "Rotation":
        center, axes = (basis @ self.center).astype(dtype), (self.axes @ basis.T).astype(dtype)
        return Rotation(center, axes, self.start, self.end)

    def shift(self, columns: Floats) -> Floats:
        """How far each point moves. Points are columns here, so each coordinate is contiguous."""
        p, q = self.axes @ columns - (self.axes @ self.center)[:, None]
        return self.axes.T @ graded_shift(p, q, self.start, self.end)


@dataclass(frozen=True, eq=False)
class Affine:
    """The low-rank map x + ((x - center) @ read.T) @ write; `read` and `write` are r x d."""

    center: Floats
    read: Floats
    write: Floats

    def directions(self) -> Floats:
        return np.vstack([self.read, self.write])

    def inverse(self) -> "Affine | None":
        """By the Woodbury identity; None for a projection."""
        core = np.eye(len(self.read)) + self.write @ self.read.T
        if np.linalg.svd(core, compute_uv=False).min() < 1e-7:
            return None
        return Affine(self.center, self.read, -np.linalg.solve(core, self.write))

    def within(self, basis: Floats, dtype: np.dtype) -> "Affine":
        return Affine(*((part @ basis.T).astype(dtype) for part in (self.center, self.read, self.write)))

    def shift(self, columns: Floats) -> Floats:
        return self.write.T @ (self.read @ columns - (self.read @ self.center)[:, None])


Step = Rotation | Affine


def projection(directions: Floats) -> Affine:
    """Remove the span of these rows."""
    basis = span(np.atleast_2d(directions), tolerance=1e-7)
    return Affine(np.zeros(basis.shape[1]), basis, -basis)


def basis_of(steps: Sequence[Step], dim: int) -> Floats:
    """Orthonormal rows spanning all that the steps read or move. Outside it nothing changes."""
    return span(np.vstack([step.directions() for step in steps])) if steps else np.eye(1, dim)


def move(steps: Sequence[Step], rows: Floats) -> Floats:
    """Apply steps one by one in full dimension: right for the few rows of a fit."""
    for step in steps:
        rows = rows + step.shift(rows.T).T
    return rows


def merged(steps: Sequence[Step], eps: float) -> list[Step]:
    """Join each rotation to the one before it, where that changes the result by no more than rounding does.

    As the iterations converge they make tiny turns, about nearly the same centre and axes, and such turns add up.
    The error is of the order of the later turn times the drift between the two.
    """
    kept: list[Step] = []
    for step in steps:
        if kept and isinstance(last := kept[-1], Rotation) and isinstance(step, Rotation):
            turn, norm = step.end - step.start, np.linalg.norm
            angles = np.array([last.start, last.end, step.start, step.end])
            drift = np.abs(angles - pi / 2).sum() + norm(step.axes - last.axes)
            if abs(turn) * drift <= eps and abs(turn) * norm(step.center - last.center) <= eps * norm(last.center):
                kept[-1] = Rotation(last.center, last.axes, last.start, last.end + turn)
                continue
        kept.append(step)
    return kept


def run(steps: Sequence[Step], matrix: Floats, block_size: int) -> Floats:
    """Apply all steps in one pass: project a block on their span, move it there, add the change."""
    dtype: np.dtype = np.dtype(np.float64 if matrix.dtype.itemsize > 4 else np.float32)
    exact_basis = basis_of(steps, matrix.shape[1])
    small_steps = [step.within(exact_basis, dtype) for step in merged(steps, float(np.finfo(dtype).eps))]
    basis = exact_basis.astype(dtype)
    result = np.empty(matrix.shape, matrix.dtype)
    cached_rows = 1 + _CACHED_VALUES // matrix.shape[1]

    def work(first: int) -> None:
        block = np.asarray(matrix[first : first + block_size], dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            before = _coordinates(block, basis, cached_rows)
        # A NaN or infinity anywhere in a row reaches its coordinates, so checking those is enough.
        if not np.isfinite(before).all():
            row = first + int(np.isfinite(before).all(axis=0).argmin())
            raise IsrError(f"Row {row} (counting from 0) holds NaN or infinity. Remove or repair it.")
        after = before.copy()
        for step in small_steps:
            after += step.shift(after)
        change = np.ascontiguousarray((after - before).T)
        out = result[first : first + block_size]
        scratch = np.empty((min(len(block), cached_rows), matrix.shape[1]), dtype)
        for at in range(0, len(block), len(scratch)):
            rows = slice(at, at + len(scratch))
            np.add(block[rows], np.matmul(change[rows], basis, out=scratch[: len(block) - at]), out=out[rows])

    starts = range(0, len(matrix), block_size)
    if len(starts) > 1:
        with _blas_lock, _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(_threads()) as pool:
            list(pool.map(work, starts))
    elif starts:
        work(0)
    return result


def _coordinates(block: Floats, basis: Floats, cached_rows: int) -> Floats:
    """`basis @ block.T`. For a few directions, a product with each is quicker, as BLAS then copies nothing."""
    if len(basis) > 3:
        return np.ascontiguousarray((block @ basis.T).T)
    parts = [block[at : at + cached_rows] @ basis[:, :, None] for at in range(0, len(block), cached_rows)]
    return np.hstack(parts)[..., 0]


_CACHED_VALUES = 2**16  # few enough to stay in the processor's cache from one operation to the next
_blas_lock = threading.Lock()  # the BLAS limit is global, so two passes must not interleave
_blas = cache(ThreadpoolController)


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)
