from dataclasses import replace

import numpy as np
import pytest

from isrlib import load_concept
from isrlib.book.experiments import settings as common, train_test
from isrlib.book.experiments.settings import Settings
from isrlib.concepts.lookup import find
from isrlib.core.folds import halves
from isrlib.core.vectors import WordVectors
from isrlib.metrics.weat import standardised
from tests.helpers import biased


@pytest.fixture
def overlapping():
    """Gender, with its pairs, and career/family: 56 words are in both."""
    concepts = [load_concept("gender-large"), load_concept("career-family-large")]
    words = sorted({word for concept in concepts for word in concept.words})
    vectors = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 30)))
    return [find(vectors, concept).lists for concept in concepts]


def words_of(group):
    return {word for concept in group for words in concept.words for word in words}


def test_no_test_word_reaches_a_fit(overlapping, monkeypatch):
    fits = []

    def watched(group, method, **options):
        fits.append((group, transform := real(group, method, **options)))
        return transform

    real = common.fit_lists
    monkeypatch.setattr(common, "fit_lists", watched)
    train_test.scores([overlapping], Settings(["lp", "hd", "inlp", "isr"], seed=4), 1)
    ((train, test),) = halves(overlapping, 1, 4)
    assert words_of(train) | words_of(test) == words_of(overlapping)
    test_rows = {row.tobytes() for concept in test for row in concept.rows}
    assert any(transform.rule and transform.rule.fixed_words for _, transform in fits)
    for group, transform in fits:
        named = {*transform.rule.words, *transform.rule.fixed_words} if transform.rule else set()
        assert not (words_of(group) | named) & words_of(test)
        assert not {row.tobytes() for concept in group for row in concept.rows} & test_rows


def test_splits_halve_each_list_and_keep_true_pairs(overlapping):
    for train, _ in halves(overlapping, 10, 0):
        assert all(48 <= len(side) <= 52 for concept in train for side in concept.sides)
        assert {(train[0].words[0][a], train[0].words[1][b]) for a, b in train[0].pairs} <= set(
            load_concept("gender").pairs
        )


def test_the_seed_decides_the_splits(overlapping):
    settings = Settings(["isr"])
    first, again, other = (train_test.scores([overlapping], replace(settings, seed=seed), 2) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not set(first["weat"]) & set(other["weat"])


def test_chance_agrees_with_shuffling():
    rng = np.random.default_rng(0)
    sizes = [abs(standardised(*np.split(rng.normal(size=80), [30]))) for _ in range(4000)]
    assert train_test.chance(30, 50) == pytest.approx(np.mean(sizes), rel=0.04)


def test_more_splits_do_not_average_chance_away(overlapping):
    """Splits share words, so the mean of 25 is not a fifth of one score, as it would be for independent ones."""
    scores = train_test.shuffled([overlapping], 25, 120, seed=0)
    net, typical = scores.groupby("shuffle")["weat"].mean().abs().mean(), scores["weat"].abs().mean()
    assert typical == pytest.approx(train_test.chance(50, 50), rel=0.15)
    assert net > 2 * typical / 25**0.5


def test_shuffling_takes_a_planted_bias_away():
    vectors, concepts = biased(size=40, others=0)
    group = [find(vectors, concept).lists for concept in concepts]
    real = train_test.scores([group], Settings([]), 3, [common.WRITTEN])["weat"].mean()
    assert real > 1 and abs(train_test.shuffled([group], 3, 30, seed=0)["weat"].mean()) < 0.15
