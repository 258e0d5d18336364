"""P-DeSIP and U-DeSIP (Ding et al. 2022), reconstructed: their mediator words were never released.

Rows are words and the dimensions act as observations. The first 50,000 words (or half of a
smaller vocabulary) are debiased. The next 50,000 are the candidates for mediators, and the
tenth of the mediators nearest the concept's words are U-DeSIP's resolving words. Each fit has
one component, so the whole method is one low-rank step.
"""

import numpy as np

from isrlib.core.geometry import span, unit
from isrlib.core.steps import Affine
from isrlib.core.vectors import Floats
from isrlib.core.word_rule import WordRule
from isrlib.errors import IsrError, progress, warn
from isrlib.methods.fitting import FitInput, FittedSteps

TARGETS = CANDIDATES = 50_000
FEWEST_MEDIATORS = 20


def p_desip(given: FitInput) -> FittedSteps:
    """Y' = R + (X - P beta) lambda: keep what the mediators explain without the proxies."""
    assert given.proxies is not None
    given.proxies.require_pairs("p-desip")
    words, defining, targets, mediators = _sets(given, "p-desip", cutoff=0.92)
    proxies = np.subtract(*given.proxies.paired_rows())
    weights, read = pls(np.vstack([defining, proxies]), mediators)
    cleaned = mediators - np.outer(mediators @ read, weights[len(defining) :] @ proxies)
    weights, read = pls(np.vstack([proxies, mediators]), targets)
    return _solution(words, defining, read, weights[len(proxies) :] @ cleaned)


def u_desip(given: FitInput) -> FittedSteps:
    """Y' = R + Z gamma: keep what the resolving words explain."""
    words, defining, targets, mediators = _sets(given, "u-desip", cutoff=0.60)
    closeness = unit(mediators) @ unit(given.concepts[0].rows).mean(axis=0)
    mediators = mediators[np.argsort(-closeness)]
    resolving = max(1, len(mediators) // 10)
    weights, read = pls(mediators, targets)
    return _solution(words, defining, read, weights[:resolving] @ mediators[:resolving])


def pls(predictors: Floats, responses: Floats) -> tuple[Floats, Floats]:
    """One-component partial least squares: response y has coefficients weights * (read . y)."""
    predictors, responses = _centered(predictors), _centered(responses)
    # Only the responses' Gram matrix matters, so its square root stands in for 50,000 rows.
    strength, axes = np.linalg.eigh(responses.T @ responses)
    root = axes * np.sqrt(np.maximum(strength, 0))
    weights = np.linalg.svd(predictors @ root, full_matrices=False)[0][:, 0]
    score = weights @ predictors
    return weights, score / (score @ score)


def _centered(rows: Floats) -> Floats:
    return rows - rows.mean(axis=1, keepdims=True)


def _sets(given: FitInput, method: str, cutoff: float) -> tuple[list[str], Floats, Floats, Floats]:
    vocabulary, concept = given.ranked(method), given.concepts[0]
    lists = [*concept.words, *(given.proxies.words if given.proxies else ())]
    listed = [vocabulary.key_to_index[word] for words in lists for word in words]
    others = np.setdiff1d(np.arange(len(vocabulary.vectors)), listed)
    if len(others) < 4 * FEWEST_MEDIATORS:
        raise IsrError(f"{method} needs a ranked vocabulary, and this has only {len(others)} other words.")
    count = min(TARGETS, len(others) // 2)
    targets, candidates = (vocabulary.vectors[rows] for rows in (others[:count], others[count:][:CANDIDATES]))
    left, right = (unit(_centered(rows.astype(np.float32))) for rows in (candidates, targets))
    starts = progress(range(0, len(left), 512), desc=method)
    best = np.concatenate([np.abs(left[at : at + 512] @ right.T).max(axis=1) for at in starts])
    passed = int(np.sum(best > cutoff))
    if passed < FEWEST_MEDIATORS:
        warn(f"{method}: {passed} words pass the cut-off of {cutoff}, so the best {FEWEST_MEDIATORS} mediate.")
    mediators = candidates[np.argsort(-best)[: max(passed, FEWEST_MEDIATORS)]]
    rows = set(others[:count].tolist())
    words = [word for word, row in vocabulary.key_to_index.items() if row in rows]
    return words, np.subtract(*concept.paired_rows()), targets.astype(float), mediators.astype(float)


def _solution(words: list[str], defining: Floats, read: Floats, write: Floats) -> FittedSteps:
    dim = defining.shape[1]
    fitted = span(np.vstack([np.ones(dim), defining]))
    step = Affine(np.zeros(dim), np.vstack([fitted, read]), np.vstack([-fitted, write]))
    rule = WordRule(tuple(words), only=True, unit_length=False, fixed_words=(), fixed_rows=np.empty((0, dim)))
    return FittedSteps([[step]], rule)
