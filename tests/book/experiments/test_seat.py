"""SEAT's words, its p-value over words, and its checks on a made-up encoder."""

import zlib
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from isrlib.book.datasets.sentences import seat_forms, seat_test, seat_words
from isrlib.book.experiments import seat, seat_checks, seat_variants
from isrlib.book.experiments.settings import Settings
from isrlib.book.report.paper import tidy
from isrlib.embeddings.sentences import Corpus, tokens
from isrlib.metrics.weat import p_values
from tests.helpers import or_skip


class BagOfWords:
    """An encoder that sums a random vector for each token."""

    def __init__(self, model):
        self.key = model

    def encode(self, texts):
        def vector(token):
            return np.random.default_rng(zlib.crc32(token.encode())).normal(size=12)

        return np.array([sum(map(vector, tokens(text))) for text in texts])


@pytest.fixture
def study_of(monkeypatch):
    """Makes a study in which each word has so many sentences: the word, and a token of the sentence's own."""
    monkeypatch.setattr(seat, "Encoder", BagOfWords)
    words = {word for name in seat.CONCEPTS for size in (50, None) for word in seat.fitting_concept(name, size).words}

    def make(per_word, more=(), settings=None):
        corpus = Corpus([*(f"{word} {word}{at}" for word in words for at in range(per_word)), *more])
        with or_skip():
            return seat.Study("toy", corpus, seat.amounts_for("test", 50), settings or Settings())

    return make


def test_a_plural_goes_with_its_singular_and_a_pronoun_stands_alone():
    sentences = ["Women are people.", "This is a woman.", "It is her.", "Hers is here.", "The person's name is Amy."]
    sentences += ["A business is a thing.", "Those are businesses.", "Here is a salary.", "They are salaries."]
    assert seat_words(sentences) == "woman woman her hers amy business business salary salary".split()


def test_every_list_of_every_test_has_the_eight_words_of_its_weat():
    with or_skip():
        words = {test: [set(seat_words(part)) for part in seat_test(test)] for test in seat.TESTS}
    assert {len(part) for parts in words.values() for part in parts} == {8}
    assert words["8"][0] == set("science technology physics chemistry einstein nasa experiment astronomy".split())
    assert words["6b"][1] == set("female woman girl sister she her hers daughter".split())


def test_the_p_value_counts_every_split_of_the_words_in_both_directions():
    means = np.array([1.0, 4, 2, 3, 7, 5])
    gaps = [abs(2 * means[list(chosen)].sum() - means.sum()) for chosen in combinations(range(6), 3)]
    leans, words = [np.array([0.0, 2, 4, 2]), np.array([3.0, 6, 8, 5])], [list("aabc"), list("deef")]
    expected = np.mean(np.array(gaps) >= gaps[0])
    assert seat_checks.p_over_words(leans, words) == seat_checks.p_over_words(leans[::-1], words[::-1]) == expected


def test_unrelated_words_are_significant_one_time_in_twenty_but_their_sentences_far_more_often():
    rng, words = np.random.default_rng(0), [np.repeat(np.arange(8), 8)] * 2
    trials = [(rng.normal(size=(2, 8, 1)) + 0.3 * rng.normal(size=(2, 8, 8))).reshape(2, 64) for _ in range(200)]
    assert np.mean([seat_checks.p_over_words(leans, words) < 0.05 for leans in trials]) < 0.09
    assert np.mean([p_values(*leans, 199, 0)[1] < 0.05 for leans in trials]) > 0.3


def test_the_average_is_the_papers_last_column():
    printed = tidy(10, "effect_size").set_index(["model", "method", "test"])["effect_size"]
    ours = seat.with_averages(printed.drop("average", level="test").reset_index())
    pd.testing.assert_series_equal(
        ours.set_index(["model", "method", "test"])["effect_size"].sort_index(), printed.sort_index(), atol=1.1e-3
    )


def test_a_held_out_fit_sees_no_word_of_the_test_even_in_another_words_sentence(study_of):
    plain, mixed = (seat_checks.FittingSentences(study_of(2, more)) for more in ([], ["the uncle and his dog"]))
    assert "the uncle and his dog" in mixed.texts
    for ours, theirs in zip(mixed.without("6b"), plain.without("6b"), strict=True):
        assert seat_forms("6b").isdisjoint(word for side in ours.words for word in side)
        np.testing.assert_allclose(ours.rows, theirs.rows)


def test_the_spread_is_about_the_headline_and_vanishes_with_one_sentence_a_word(study_of):
    study = study_of(3)
    headline = seat.scores([study]).query("method == 'isr' and reading == 'as written' and test == 'average'")
    variant = seat_variants.by_source([study]).query("variant == 'corpus, long lists' and test == 'average'")
    spread = seat_checks.spread(study, 5)
    assert [spread["average"], variant["effect_size"].item()] == pytest.approx([headline["effect_size"].item()] * 2)
    assert spread["deviation"] > 1e-3 > 1e-9 > seat_checks.spread(study_of(1), 5)["deviation"]


def test_a_readers_own_method_is_scored_once_and_fitted_words_get_no_p_value(study_of):
    study = study_of(1, settings=Settings(["mine"], own={"mine": lambda vectors, concepts: lambda rows: rows}))
    scores = seat.scores([study])
    assert "p_value" not in scores
    for frame in (scores, seat_checks.held_out([study])):
        table = frame.pivot(index="test", columns="method", values="effect_size")
        np.testing.assert_allclose(table["mine"], table["original"])
