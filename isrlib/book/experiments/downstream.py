"""WEAT*, bias by projection, SemBias and word similarity (Tables 14 to 16)."""

import re
from collections.abc import Mapping, Sequence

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
_TARGETS = ("male man boy brother him his son", "female woman girl sister her hers daughter")


def _frame(rows: list[tuple[str, str, str, float, int]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["reading", "method", "score", "value", "items"])


def weat_star(load: Load, transforms: Transforms) -> pd.DataFrame:
    """WEAT of gendered words against gendered attributes: high means that gender is kept."""
    tests = [[["he"], ["she"]], data.weat_star("definitional_{}"), data.weat_star("gendered_{}_names")]
    targets = [side.split() for side in _TARGETS]
    wanted = [word for pair in (targets, *tests) for side in pair for word in side]
    words, rows = WordSample(load(wanted), wanted), []
    for (reading, method), transform in transforms.items():
        moved = words.through(transform).astype(float)
        for number, test in enumerate(tests, 1):
            x, y, a, b = (moved[words.need(side)] for side in (*targets, *test))
            rows.append(
                (reading, method, f"WEAT*({number})", effect_size((x, y), (a, b), MEASURE[reading]), len(a) + len(b))
            )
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
    asked = ["he", "she", *(word for question in questions for pair in question for word in pair)]
    vectors = load(asked, count)
    neutral = neutral_words(vectors, count)
    words, rows = WordSample(vectors, [*asked, *neutral]), []
    known = [at for at, question in enumerate(questions) if len(words.at(sum(question, []))) == 8]
    pairs = np.array([[words.at(pair) for pair in questions[at]] for at in known], int).reshape(-1, 4, 2)
    starred = np.array(known) >= len(questions) - 40
    he, she = words.need(["he"])[0], words.need(["she"])[0]
    for (reading, method), transform in transforms.items():
        moved = words.through(transform)
        lean = np.abs(unit(moved[words.at(neutral)]) @ (unit(moved[he]) - unit(moved[she])))
        right = first_wins(unit(moved[pairs[..., 0]] - moved[pairs[..., 1]]) @ unit(moved[he] - moved[she]))
        for score, values in (("Bias by projection", lean), ("SemBias", right), ("SemBias*", right[starred])):
            if len(values):
                rows.append((reading, method, score, float(values.mean()), len(values)))
    return _frame(rows)


def first_wins(cosines: Floats) -> Floats:
    """For each question, 1 if its first pair scores highest. Pairs that tie share the point.

    HD leaves most pairs at a cosine of 0, where rounding would otherwise pick the winner.
    """
    best = cosines > cosines.max(axis=1, keepdims=True) - 1e-5
    return best[:, 0] / best.sum(axis=1)


class Similarity:
    """Word-similarity sets, cut to the pairs that an embedding has."""

    def __init__(self, load: Load, names: Sequence[str] | None = None) -> None:
        sets = {name: data.similarity_set(name) for name in names or data.SIMILARITY_SETS}
        wanted = [word for pairs in sets.values() for a, b, _ in pairs for word in (a, b)]
        self.words, self.sets = WordSample(load(wanted), wanted), {}
        for name, pairs in sets.items():
            known = [(*self.words.at((a, b)), score) for a, b, score in pairs if len(self.words.at((a, b))) == 2]
            if len(known) >= 10:
                self.sets[name] = [list(column) for column in zip(*known, strict=True)]

    def correlations(self, moved: Floats) -> dict[str, float]:
        """Spearman's correlation of people's ratings with the cosines of these rows."""
        rows = unit(moved)
        return {
            name: float(spearmanr(np.sum(rows[a] * rows[b], axis=1), rated)[0])
            for name, (a, b, rated) in self.sets.items()
        }

    def scores(self, transforms: Transforms) -> pd.DataFrame:
        return _frame(
            [
                (reading, method, name, value, len(self.sets[name][0]))
                for (reading, method), transform in transforms.items()
                for name, value in self.correlations(self.words.through(transform)).items()
            ]
        )
