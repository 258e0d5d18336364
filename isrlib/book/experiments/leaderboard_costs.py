"""What else a method keeps of gender and of meaning, with intervals. These are the paper's own tests."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from isrlib.audit.resampling import Estimate, weights
from isrlib.book.datasets import words as data
from isrlib.book.experiments.downstream import TARGETS, Similarity, first_wins, known_questions
from isrlib.book.experiments.word_sample import Load, WordSample
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.metrics import weat

RESAMPLES = 300


def scores(load: Load, fitted: Mapping[str, Transform], similarity_set: str, seed: int) -> pd.DataFrame:
    """SemBias, WEAT* on words that are gendered by definition, and the change in one set's word similarity."""
    questions = data.sembias()
    lists = [*(side.split() for side in TARGETS), *data.weat_star("definitional_{}")]
    asked = ["he", "she", *(word for question in questions for pair in question for word in pair)]
    asked += [word for side in lists for word in side]
    words, similarity = WordSample(load(asked), asked), Similarity(load, [similarity_set])
    rows = []
    for method, transform in fitted.items():
        moved = words.through(transform).astype(float)
        estimates = {
            "SemBias": _sembias(moved, words, questions, seed),
            "WEAT*": _weat_star([moved[words.need(side)] for side in lists], seed),
        }
        if similarity.sets:
            estimates["change in similarity"] = _similarity_change(similarity, transform, seed)
        for score, each in estimates.items():
            rows.append({"method": method, "score": score, "value": each.value, "low": each.low, "high": each.high})
    return pd.DataFrame(rows)


def _sembias(moved: Floats, words: WordSample, questions: list[list[list[str]]], seed: int) -> Estimate:
    """Its questions share 22 right answers, so those are what is resampled."""
    known = known_questions(questions, words)
    he, she = (words.need([word])[0] for word in ("he", "she"))
    right = first_wins(unit(moved[known.first_words] - moved[known.second_words]) @ unit(moved[he] - moved[she]))
    answers, answer_of_question = np.unique(known.first_words[:, 0], return_inverse=True)
    counts = weights(len(answers), np.random.default_rng(seed))[answer_of_question]
    return Estimate.of(right @ counts / counts.sum(axis=0))


def _weat_star(lists: list[Floats], seed: int) -> Estimate:
    rng = np.random.default_rng(seed)
    return Estimate.of(weat.weighted(lists, [weights(len(side), rng).T for side in lists]))


def _similarity_change(similarity: Similarity, transform: Transform, seed: int) -> Estimate:
    (pairs,) = similarity.sets.values()
    count = len(pairs.ratings)
    drawn = np.vstack([np.arange(count), np.random.default_rng(seed).integers(count, size=(RESAMPLES, count))])

    def ranks(values: Floats) -> Floats:
        return unit(rankdata(values[drawn], axis=1) - (count + 1) / 2)

    def correlations(rows: Floats) -> Floats:
        cosines = np.vecdot(unit(rows[pairs.first]), unit(rows[pairs.second]))
        return np.vecdot(ranks(cosines), ranks(np.array(pairs.ratings)))

    return Estimate.of(correlations(similarity.words.through(transform)) - correlations(similarity.words.rows))
