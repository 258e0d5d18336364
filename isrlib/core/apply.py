"""The pass that applies a transform's steps to many rows."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import pi

import numpy as np
from threadpoolctl import ThreadpoolController

from isrlib.core.steps import Rotation, SpanStep, Step, basis_of, move
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError


def merged(steps: Sequence[SpanStep], eps: float) -> list[SpanStep]:
    """Join each rotation to the one before it, where that changes the result by no more than rounding does.

    As the iterations converge they make tiny turns, about nearly the same centre and axes, and such turns add up.
    The error is of the order of the later turn times the drift between the two.
    """
    kept: list[SpanStep] = []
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
    in_span = [step for step in steps if isinstance(step, SpanStep)]
    if len(in_span) < len(steps):
        return move(steps, matrix.astype(dtype)).astype(matrix.dtype)
    exact_basis = basis_of(in_span, matrix.shape[1])
    small_steps = [step.within(exact_basis, dtype) for step in merged(in_span, float(np.finfo(dtype).eps))]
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
