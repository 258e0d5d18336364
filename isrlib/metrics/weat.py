"""The Word Embedding Association Test (Caliskan et al. 2017), and SWEAT, which is built on it."""

from collections.abc import Sequence
from math import comb

import numpy as np

from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats

MEASURES = ("cosine", "authors")
EXACT_LIMIT = 200_000
Pair = Sequence[Floats]


def associations(targets: Pair, attributes: Pair, measure: str = "cosine") -> tuple[Floats, Floats]:
    """For each target row, its mean similarity to the first attribute list less that to the second.

    `cosine` scales each row to unit length. `authors` divides each list's matrix by its
    Frobenius norm, as the code behind the paper's tables does.
    """
    x, y, a, b = (
        unit(rows) if measure == "cosine" else rows / np.linalg.norm(rows) for rows in (*targets, *attributes)
    )
    leaning = a.mean(axis=0) - b.mean(axis=0)
    return x @ leaning, y @ leaning


def standardised(x: Floats, y: Floats, ddof: int = 0) -> float:
    """The difference of mean associations, in deviations of all of them; 0 if none differs."""
    deviation = np.concatenate([x, y]).std(ddof=ddof)
    return float((x.mean() - y.mean()) / deviation) if deviation > 1e-14 else 0.0


def effect_size(targets: Pair, attributes: Pair, measure: str = "cosine", ddof: int = 0) -> float:
    return standardised(*associations(targets, attributes, measure), ddof)


def p_values(
    x: Floats, y: Floats, permutations: int, seed: int, exact_limit: int = EXACT_LIMIT
) -> tuple[float, float, bool]:
    """One- and two-sided p-values of mean(x) - mean(y), and whether they count every partition."""
    scores = np.concatenate([x, y])
    scores = scores - scores.mean()  # now a group's sum is a multiple of the difference of means
    observed = scores[: len(x)].sum()
    exact = comb(len(scores), min(len(x), len(y), 20)) <= exact_limit
    if not exact:
        # The observed partition counts as a draw, so the estimate is never 0.
        sums = np.append(_random_sums(scores, len(x), permutations, np.random.default_rng(seed)), observed)
    else:
        sums = _all_sums(scores, len(x)) if len(x) <= len(y) else -_all_sums(scores, len(y))
    slack = 1e-12 * np.abs(scores).sum()
    return float(np.mean(sums >= observed - slack)), float(np.mean(np.abs(sums) >= abs(observed) - slack)), exact


def _all_sums(scores: Floats, size: int) -> Floats:
    if size == 1:
        return scores
    by_size = [np.zeros(1), *[np.empty(0)] * size]
    for score in scores:
        for count in range(size, 0, -1):
            by_size[count] = np.concatenate([by_size[count], by_size[count - 1] + score])
    return by_size[size]


def _random_sums(scores: Floats, size: int, count: int, rng: np.random.Generator) -> Floats:
    """Sums of random subsets, all drawn at once: take a score with chance (still needed) / (still left)."""
    sums, needed = np.zeros(count), np.full(count, size, np.float32)
    for left, score in zip(range(len(scores), 0, -1), scores, strict=True):
        taken = rng.random(count, np.float32) * np.float32(left) < needed
        needed -= taken
        sums += taken * score
    return sums


def interval(targets: Pair, attributes: Pair, measure: str, resamples: int, seed: int) -> tuple[float, float]:
    """A 95% percentile bootstrap interval of the effect size, resampling the words of all four lists."""
    rng = np.random.default_rng(seed)
    lists = [unit(rows) if measure == "cosine" else rows for rows in (*targets, *attributes)]
    batch = max(1, 2**21 // max(map(len, lists)))
    sizes = np.concatenate(
        [_resampled(lists, measure, min(batch, resamples - at), rng) for at in range(0, resamples, batch)]
    )
    low, high = np.quantile(sizes, [0.025, 0.975])
    return float(low), float(high)


def _resampled(lists: Sequence[Floats], measure: str, count: int, rng: np.random.Generator) -> Floats:
    """Effect sizes of `count` resamples, each given by how often it draws each word."""
    draws, scales = [], []
    for rows in lists:
        n = len(rows)
        cells = rng.integers(n, size=(count, n)) + n * np.arange(count)[:, None]
        draws.append(np.bincount(cells.ravel(), minlength=count * n).reshape(count, n).astype(float))
        norm = np.sqrt(draws[-1] @ np.sum(rows**2, axis=1))[:, None]
        scales.append(1 / norm if measure == "authors" else np.ones((count, 1)))
    mean_a, mean_b = (scales[i] * draws[i] @ lists[i] / len(lists[i]) for i in (2, 3))
    x, y = (scales[i] * ((mean_a - mean_b) @ lists[i].T) for i in (0, 1))
    weights, scores = np.hstack(draws[:2]), np.hstack([x, y])
    mean = np.average(scores, axis=1, weights=weights, keepdims=True)
    deviation = np.sqrt(np.average((scores - mean) ** 2, axis=1, weights=weights))
    difference = np.average(x, axis=1, weights=draws[0]) - np.average(y, axis=1, weights=draws[1])
    return np.divide(difference, deviation, out=np.zeros(count), where=deviation > 1e-14)


def sweat(sides: Pair, measure: str = "cosine", repeats: int = 10, seed: int = 0) -> Floats:
    """Self-WEAT of each of `repeats` random halvings: how well half of each list identifies the rest."""
    rng = np.random.default_rng(seed)
    scores = []
    for _ in range(repeats):
        first, second = (np.array_split(rng.permutation(rows), 2) for rows in sides)
        scores.append(effect_size((first[0], second[0]), (first[1], second[1]), measure))
    return np.array(scores)
