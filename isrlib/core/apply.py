"""The pass that applies a transform's steps to many rows."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import pi

import numpy as np
from threadpoolctl import ThreadpoolController

from isrlib.core.steps import Gate, Rotation, SpanStep, Step, basis_of, move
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


def run(steps: Sequence[Step], matrix: Floats, block_size: int, out: Floats | None = None) -> Floats:
    """Apply all steps in one pass: take a block's few coordinates, work out the change there, and add it."""
    dtype: np.dtype = np.dtype(np.float64 if matrix.dtype.itemsize > 4 else np.float32)
    result = np.empty(matrix.shape, matrix.dtype) if out is None else out
    cached_rows = 1 + _CACHED_VALUES // matrix.shape[1]
    if (plan := _plan(steps, matrix.shape[1], dtype)) is None:
        result[...] = move(steps, matrix.astype(dtype))
        return result
    read, change_of, write = plan

    def work(first: int) -> None:
        block = np.asarray(matrix[first : first + block_size], dtype)
        with np.errstate(invalid="ignore", over="ignore"):
            before = _coordinates(block, read, cached_rows)
        # A NaN or infinity anywhere in a row reaches its coordinates, so checking those is enough.
        if not np.isfinite(before).all():
            row = first + int(np.isfinite(before).all(axis=0).argmin())
            raise IsrError(f"Row {row} (counting from 0) holds NaN or infinity. Remove or repair it.")
        change, target = np.ascontiguousarray(change_of(before, block).T), result[first : first + block_size]
        scratch = np.empty((min(len(block), cached_rows), matrix.shape[1]), dtype)
        for at in range(0, len(block), len(scratch)):
            rows = slice(at, at + len(scratch))
            np.add(block[rows], np.dot(change[rows], write, out=scratch[: len(block) - at]), out=target[rows])

    starts = range(0, len(matrix), block_size)
    if len(starts) > 1:
        with _blas_lock, _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(_threads()) as pool:
            list(pool.map(work, starts))
    elif starts:
        work(0)
    return result


def _plan(steps: Sequence[Step], dim: int, dtype: np.dtype) -> tuple[Floats, Callable[..., Floats], Floats] | None:
    """The directions to read, the change as a function of those coordinates, and the directions that it is along."""
    if len(steps) == 1 and isinstance(gate := steps[0], Gate):
        return np.vstack([gate.scores, gate.read]).astype(dtype), gate.change, gate.write.astype(dtype)
    in_span = [step for step in steps if isinstance(step, SpanStep)]
    if len(in_span) < len(steps):
        return None
    basis = basis_of(in_span, dim)
    small_steps = [step.within(basis, dtype) for step in merged(in_span, float(np.finfo(dtype).eps))]

    def change_of(before: Floats, _: Floats) -> Floats:
        after = before.copy()
        for step in small_steps:
            after += step.shift(after)
        return after - before

    return basis.astype(dtype), change_of, basis.astype(dtype)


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
