"""WEAT*, bias by projection, SemBias and word similarity (Tables 14 to 16)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from isrlib.book.datasets import words as data
from isrlib.book.experiments.settings import MEASURE
from isrlib.book.experiments.word_sample import Load, WordSample
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors
from isrlib.metrics.weat import effect_size

Transforms = Mapping[tuple[str, str], Transform]  # by reading and method
TARGETS = ("male man boy brother him his son", "female woman girl sister her hers daughter")
_STARRED = 40  # SemBias* is the last so many questions


@dataclass(frozen=True)
class _Score:
    reading: str
    method: str
    score: str
    value: float
    items: int


def _frame(rows: list[_Score]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[field.name for field in fields(_Score)])


def weat_star(load: Load, transforms: Transforms) -> pd.DataFrame:
    """WEAT of gendered words against gendered attributes: high means that gender is kept."""
    tests = [[["he"], ["she"]], data.weat_star("definitional_{}"), data.weat_star("gendered_{}_names")]
    targets = [side.split() for side in TARGETS]
    wanted = [word for pair in (targets, *tests) for side in pair for word in side]
    words = WordSample(load(wanted), wanted)
    rows = []
    for (reading, method), transform in transforms.items():
        moved = words.through(transform).astype(float)
        for number, test in enumerate(tests, 1):
            target_rows = [moved[words.need(side)] for side in targets]
            attribute_rows = [moved[words.need(side)] for side in test]
            value = effect_size(target_rows, attribute_rows, MEASURE[reading])
            items = sum(len(side) for side in attribute_rows)
            rows.append(_Score(reading=reading, method=method, score=f"WEAT*({number})", value=value, items=items))
    return _frame(rows)


def neutral_words(vectors: Vectors, count: int) -> list[str]:
    """Of the first `count` words, those that are short, plain, lower-case and not gender-specific."""
    gendered = set(data.gender_specific())
    return [
        word for word in vectors.index_to_key[:count] if re.fullmatch("[a-z_]{1,19}", word) and word not in gendered
    ]


def projection_and_sembias(load: Load, transforms: Transforms, count: int) -> pd.DataFrame:
    """Mean |w . (he - she)| over frequent unit vectors; and how often SemBias's definitional pair wins."""
    questions = data.sembias()
    asked = ["he", "she"]
    for question in questions:
        for pair in question:
            asked += pair
    vectors = load(asked, count)
    neutral = neutral_words(vectors, count)
    words = WordSample(vectors, [*asked, *neutral])
    known = known_questions(questions, words)
    he = words.need(["he"])[0]
    she = words.need(["she"])[0]

    rows = []
    for (reading, method), transform in transforms.items():
        moved = words.through(transform)
        he_less_she = unit(moved[he]) - unit(moved[she])
        lean = np.abs(unit(moved[words.at(neutral)]) @ he_less_she)
        differences = moved[known.first_words] - moved[known.second_words]
        right = first_wins(unit(differences) @ unit(moved[he] - moved[she]))
        by_score = {"Bias by projection": lean, "SemBias": right, "SemBias*": right[known.starred]}
        for score, values in by_score.items():
            if len(values):
                mean = float(values.mean())
                rows.append(_Score(reading=reading, method=method, score=score, value=mean, items=len(values)))
    return _frame(rows)


@dataclass(frozen=True)
class _Questions:
    """SemBias as places in a `WordSample`: a row for each question, and a column for each of its four pairs."""

    first_words: np.ndarray
    second_words: np.ndarray
    starred: np.ndarray  # whether each question is in SemBias*


def known_questions(questions: list[list[list[str]]], words: WordSample) -> _Questions:
    """Those whose eight words the embedding has."""
    first_words = []
    second_words = []
    starred = []
    for number, question in enumerate(questions):
        firsts = words.at(first for first, _ in question)
        seconds = words.at(second for _, second in question)
        if len(firsts) == len(seconds) == 4:
            first_words.append(firsts)
            second_words.append(seconds)
            starred.append(number >= len(questions) - _STARRED)
    return _Questions(
        first_words=np.array(first_words, int).reshape(-1, 4),
        second_words=np.array(second_words, int).reshape(-1, 4),
        starred=np.array(starred, bool),
    )


def first_wins(cosines: Floats) -> Floats:
    """For each question, 1 if its first pair scores highest. Pairs that tie share the point.

    HD leaves most pairs at a cosine of 0, where rounding would otherwise pick the winner.
    """
    best = cosines > cosines.max(axis=1, keepdims=True) - 1e-5
    return best[:, 0] / best.sum(axis=1)


class RatedPairs(NamedTuple):
    """Pairs of words as places in a `WordSample`, and how alike people found each pair."""

    first: list[int]
    second: list[int]
    ratings: list[float]


class Similarity:
    """Word-similarity sets, cut to the pairs that an embedding has."""

    def __init__(self, load: Load, names: Sequence[str] | None = None) -> None:
        sets = {name: data.similarity_set(name) for name in names or data.SIMILARITY_SETS}
        wanted = []
        for pairs in sets.values():
            for first, second, _ in pairs:
                wanted += [first, second]
        self.words = WordSample(load(wanted), wanted)
        self.sets: dict[str, RatedPairs] = {}
        for name, pairs in sets.items():
            known = self._known(pairs)
            if len(known.ratings) >= 10:
                self.sets[name] = known

    def _known(self, pairs: list[tuple[str, str, float]]) -> RatedPairs:
        place = self.words.place
        known = RatedPairs(first=[], second=[], ratings=[])
        for first, second, rating in pairs:
            if first in place and second in place:
                known.first.append(place[first])
                known.second.append(place[second])
                known.ratings.append(rating)
        return known

    def correlations(self, moved: Floats) -> dict[str, float]:
        """Spearman's correlation of people's ratings with the cosines of these rows."""
        rows = unit(moved)
        correlations = {}
        for name, pairs in self.sets.items():
            cosines = np.sum(rows[pairs.first] * rows[pairs.second], axis=1)
            correlation, _ = spearmanr(cosines, pairs.ratings)
            correlations[name] = float(correlation)
        return correlations

    def scores(self, transforms: Transforms) -> pd.DataFrame:
        rows = []
        for (reading, method), transform in transforms.items():
            moved = self.words.through(transform)
            for name, value in self.correlations(moved).items():
                items = len(self.sets[name].ratings)
                rows.append(_Score(reading=reading, method=method, score=name, value=value, items=items))
        return _frame(rows)
