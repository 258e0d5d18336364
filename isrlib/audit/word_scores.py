"""WEAT before and after a method, on the words that it was not fitted on, with paired resamples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from isrlib.audit.verdict import RESAMPLES, Judgement, judge
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics import weat

MOST_WORDS, SHUFFLES = 1000, 100
Group = Sequence[ConceptVectors]


@dataclass(frozen=True)
class Trial:
    """Some of the listed words, before and after a fit."""

    before: Group
    after: Group


def sampled(group: Group, seed: int) -> Group:
    """At most MOST_WORDS of each list, which keeps an audit to seconds."""
    rng = np.random.default_rng(seed)
    return [c.keep([np.sort(rng.permutation(len(side))[:MOST_WORDS]).tolist() for side in c.sides]) for c in group]


def cross_fitted(group: Group, fit: Callable[[Group], Transform], splits: int, seed: int) -> list[Trial]:
    """Each half of each split is fitted on in turn, so that every word is tested equally often."""
    both_ways = (pair for split in halves(group, splits, seed) for pair in (split, split[::-1]))
    return [Trial(before=test, after=applied(fit(train), test)) for train, test in both_ways]


def judged(group: Group, trials: Sequence[Trial], other: int, seed: int) -> Judgement:
    """The verdict on the first concept against the concept `other`, by the mean score over the trials.

    A resample draws from each whole list once, for all the trials, as those share their words. With more than two
    groups the score is the widest of any two, less what that is when words are dealt to the groups at random.
    """
    rng, pair = np.random.default_rng(seed), (group[0], group[other])
    drawn = [
        [np.vstack([np.ones(len(side)), weat.draws(len(side), RESAMPLES, rng)]) for side in concept.sides]
        for concept in pair
    ]
    places = [[{word: at for at, word in enumerate(words)} for words in concept.words] for concept in pair]
    weights = [
        [
            [counts[:, [place[word] for word in words]] for counts, place, words in zip(*each, strict=True)]
            for each in zip(drawn, places, (trial.before[0].words, trial.before[other].words), strict=True)
        ]
        for trial in trials
    ]
    signed, scores = all(len(concept.sides) == 2 for concept in pair), []
    for versions in ([trial.before for trial in trials], [trial.after for trial in trials]):
        sizes = _mean([_effect_sizes(v[0].sides, v[other].sides, *w) for v, w in zip(versions, weights, strict=True)])
        scores.append(sizes[0] if signed else np.abs(sizes).max(axis=0) - _by_chance(pair[0], versions, other, seed))
    return judge(*scores, signed=signed)


def widest(group: Group) -> float:
    """WEAT of the first two concepts; of several groups, the greatest in size between any two."""
    sizes = [weat.effect_size(x, a) for x, a in product(*(combinations(each.sides, 2) for each in group[:2]))]
    return sizes[0] if len(sizes) == 1 else max(map(abs, sizes))


def _effect_sizes(targets: weat.Pair, attributes: weat.Pair, by_target: weat.Pair, by_attribute: weat.Pair) -> Floats:
    """A row for each two target lists and two attribute lists, and a column for each resample."""
    sides = [list(zip(*each, strict=True)) for each in ((targets, by_target), (attributes, by_attribute))]
    fours = product(*(combinations(each, 2) for each in sides))
    return np.array([weat.weighted([rows for rows, _ in (*x, *a)], [w for _, w in (*x, *a)]) for x, a in fours])


def _mean(sizes: Sequence[Floats]) -> Floats:
    """Over the trials in which the resample drew a word of every list; NaN if there is none."""
    counts = np.sum(~np.isnan(sizes), axis=0)
    return np.nansum(sizes, axis=0) / np.where(counts, counts, np.nan)


def _by_chance(first: ConceptVectors, versions: Sequence[Group], other: int, seed: int) -> float:
    words = [word for side in first.words for word in side]
    labels = np.repeat(np.arange(len(first.sides)), list(map(len, first.sides)))
    dealt, sizes = np.random.default_rng(seed).permuted(np.tile(labels, (SHUFFLES, 1)), axis=1), []
    for version in versions:
        mine = dealt[:, [words.index(word) for side in version[0].words for word in side]]
        by_target = [(mine == at).astype(float) for at in range(len(first.sides))]
        by_attribute = [np.ones((len(dealt), len(side))) for side in version[other].sides]
        sizes.append(_effect_sizes([version[0].rows] * len(by_target), version[other].sides, by_target, by_attribute))
    return float(np.nanmean(np.abs(_mean(sizes)).max(axis=0)))
