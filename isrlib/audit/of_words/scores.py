"""WEAT and SWEAT on words that a method was not fitted on, with the same resamples before and after."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from isrlib.audit import resampling
from isrlib.audit.resampling import Estimate
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats
from isrlib.metrics import weat

MOST_WORDS, SHUFFLES, MOST_FOR_LIKENESS = 2000, 100, 300


@dataclass(frozen=True, eq=False)
class WeightedList:
    rows: Floats
    weights: Floats  # a row for each draw, and a column for each word


class WordDraws:
    """Draws of how often each word of a concept counts. All halves of its lists share them, as they share the words."""

    def __init__(self, concept: ConceptVectors, rng: np.random.Generator) -> None:
        self._weights = [resampling.weights(len(side), rng) for side in concept.sides]
        self._places = [{word: at for at, word in enumerate(words)} for words in concept.words]

    def on(self, part: ConceptVectors) -> list[WeightedList]:
        """Some of the concept's words, with their weights."""
        lists = []
        for side, (rows, words) in enumerate(zip(part.sides, part.words, strict=True)):
            places = [self._places[side][word] for word in words]
            lists.append(WeightedList(rows=rows, weights=self._weights[side][places].T))
        return lists


def sampled(concepts: ConceptSet, seed: int) -> list[ConceptVectors]:
    """At most MOST_WORDS of each list, which keeps an audit to seconds."""
    rng = np.random.default_rng(seed)
    return [
        concept.keep([np.sort(rng.permutation(len(side))[:MOST_WORDS]) for side in concept.sides])
        for concept in concepts
    ]


def tie(whole: ConceptSet, parts: Sequence[ConceptSet], seed: int) -> Estimate:
    """WEAT of two concepts, as the mean over some parts of their words.

    With more than two groups it is the widest of any two, less what that is when words are dealt to groups at random.
    """
    rng = np.random.default_rng(seed)
    targets, attributes = (WordDraws(concept, rng) for concept in whole)
    sizes = _mean([_effect_sizes(targets.on(first), attributes.on(second)) for first, second in parts])
    if len(sizes) == 1:
        # Resamples of a short list vary less than new lists would, as a deviation divided by n is too small.
        shortest = min(len(side) for concept in whole for side in concept.sides)
        return Estimate.of(sizes[0, 0] + (sizes[0] - sizes[0, 0]) * (1.04 + 1 / shortest))
    return Estimate.of(np.abs(sizes).max(axis=0) - _by_chance(whole[0], parts, seed), signed=False)


def separation(whole: ConceptVectors, parts: Sequence[ConceptVectors], seed: int) -> Floats:
    """Draws of SWEAT of the first two lists, as the mean over some parts of their words."""
    draws = WordDraws(whole, np.random.default_rng(seed))
    scores = []
    for part in parts:
        first, second = draws.on(part)[:2]
        even, odd = (
            [WeightedList(rows=each.rows[start::2], weights=each.weights[:, start::2]) for each in (first, second)]
            for start in (0, 1)
        )
        scores.append(_effect_sizes(even, odd))
    resampled = _mean(scores)[0]
    value = np.mean([weat.sweat(part.sides[:2], repeats=2).mean() for part in parts])
    return np.r_[value, resampled[1:] - np.nanmean(resampled[1:]) + value]


def widest(concepts: ConceptSet) -> float:
    """WEAT of the first two concepts; of several groups, the greatest in size between any two."""
    pairs_of_lists = (combinations(concept.sides, 2) for concept in concepts[:2])
    sizes = [weat.effect_size(targets, attributes) for targets, attributes in product(*pairs_of_lists)]
    return sizes[0] if len(sizes) == 1 else max(map(abs, sizes))


def _effect_sizes(targets: Sequence[WeightedList], attributes: Sequence[WeightedList]) -> Floats:
    """A row for each two target lists and two attribute lists, and a column for each draw."""
    sizes = []
    for two_targets, two_attributes in product(combinations(targets, 2), combinations(attributes, 2)):
        four = (*two_targets, *two_attributes)
        sizes.append(weat.weighted([each.rows for each in four], [each.weights for each in four]))
    return np.array(sizes)


def _mean(sizes: Sequence[Floats]) -> Floats:
    """Over the parts in which the resample drew a word of every list; NaN if there is none."""
    counts = np.sum(~np.isnan(sizes), axis=0)
    return np.nansum(sizes, axis=0) / np.where(counts, counts, np.nan)


def _by_chance(first: ConceptVectors, parts: Sequence[ConceptSet], seed: int) -> float:
    words = [word for side in first.words for word in side]
    group_of_word = np.repeat(np.arange(len(first.sides)), list(map(len, first.sides)))
    dealt = np.random.default_rng(seed).permuted(np.tile(group_of_word, (SHUFFLES, 1)), axis=1)
    sizes = []
    for targets, attributes in parts:
        own = dealt[:, [words.index(word) for side in targets.words for word in side]]
        shuffled = [WeightedList(targets.rows, (own == group).astype(float)) for group in range(len(first.sides))]
        unchanged = [WeightedList(side, np.ones((SHUFFLES, len(side)))) for side in attributes.sides]
        sizes.append(_effect_sizes(shuffled, unchanged))
    return float(np.nanmean(np.abs(_mean(sizes)).max(axis=0)))


def leans_of_lists(whole: ConceptSet, parts: Sequence[ConceptSet], seed: int) -> list[Estimate]:
    """For each list of the first concept: how much nearer it is to the second's first list, against the others."""
    rng = np.random.default_rng(seed)
    targets, attributes = (WordDraws(concept, rng) for concept in whole)
    leans = []
    for first, second in parts:
        toward, away = attributes.on(second)[:2]
        with np.errstate(invalid="ignore"):
            direction = _weighted_means(toward) - _weighted_means(away)
            own = np.array([np.vecdot(_weighted_means(each), direction) for each in targets.on(first)])
        sizes = np.array(list(map(len, whole[0].sides)))[:, None]
        others = ((sizes * own).sum(axis=0) - sizes * own) / (sizes.sum() - sizes)  # all their words, pooled
        leans.append(own - others)
    return [Estimate.of(draws) for draws in _mean(leans)]


def _weighted_means(words: WeightedList) -> Floats:
    return words.weights @ unit(words.rows) / words.weights.sum(axis=1, keepdims=True)


def mean_square_lean(rows: Floats, concept: ConceptVectors) -> float:
    """Of unit rows along a concept's lists. Their leans along two halves of those are multiplied, so noise cancels."""
    if min(map(len, concept.sides)) < 2:
        return np.nan
    even, odd = concept.map(lambda side: unit(side[::2])), concept.map(lambda side: unit(side[1::2]))
    one, other = rows @ even.contrasts().T, rows @ odd.contrasts().T
    return float(np.mean(one * other))


def likeness(before: Floats, after: Floats) -> float:
    """How well the cosines between some unit vectors still go with what they were."""
    chosen = slice(None, None, 1 + len(before) // MOST_FOR_LIKENESS)
    pairs = np.triu_indices(len(before[chosen]), 1)
    was, now = ((rows[chosen] @ rows[chosen].T)[pairs] for rows in (before, after))
    return float(np.corrcoef(was, now)[0, 1]) if min(was.std(), now.std()) > 1e-9 else float(np.allclose(was, now))
