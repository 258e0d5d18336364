"""The held-out experiments of the chapters on three concepts and on which choices matter."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import isrlib
from isrlib.book.experiments import ablation, three_concept
from isrlib.book.experiments.settings import WRITTEN, Settings, words_of
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.folds import halves
from tests.helpers import biased, lists_of


def test_auc_is_scikit_learns_with_ties():
    rows = np.random.default_rng(0).integers(4, size=(20, 3)).astype(float)
    expected = [roc_auc_score(np.arange(20) < 8, column) for column in rows.T]
    np.testing.assert_allclose(three_concept.auc(rows[:8], rows[8:]), expected)


def test_axes_say_nothing_of_held_out_words_when_the_lists_are_random():
    """In so many dimensions, the fitted words would be told apart perfectly."""
    group = lists_of(*biased(concepts=3, size=40, dim=300, noise=1000))
    scores = three_concept.readability([group], Settings(), 5)
    assert scores.query("concept == axis")["value"].mean() == pytest.approx(0.5, abs=0.07)


def test_isr_takes_a_planted_concept_off_the_others_axes():
    scores = three_concept.readability([lists_of(*biased(concepts=3, size=200))], Settings(iterations=20), 2)
    worst = three_concept.worst_axes(scores[scores["reading"] == WRITTEN]).droplevel("group")
    assert worst["another's axis"][three_concept.DIRECTION] > 0.95
    assert worst["another's axis"]["isr"] < 0.65 and worst["own axis"]["isr"] > 0.95


def test_held_out_weat_of_a_group_is_the_librarys():
    vectors, concepts = biased()
    scores = three_concept.held_out([lists_of(vectors, concepts)], Settings(), 3).pivot_table("weat", "split", "method")
    np.testing.assert_allclose(scores[["original", "isr"]], isrlib.held_out(vectors, concepts, splits=3), atol=1e-5)


def test_at_the_lists_own_length_the_score_by_size_is_the_usual_held_out_score():
    vectors, concepts = biased(size=40)
    group = lists_of(vectors, concepts)
    scores = ablation.held_out_by_size([group], group, Settings(), 3).set_index(["reading", "method", "words"])["value"]
    scores = scores.sort_index()
    expected = isrlib.held_out(vectors, concepts, splits=3).abs().mean()
    assert scores[WRITTEN, "isr", 40] == pytest.approx(expected["after"], abs=1e-5)
    assert scores[WRITTEN, "isr", 20] != pytest.approx(expected["after"], abs=1e-3)
    np.testing.assert_allclose(scores[WRITTEN, "original"], expected["before"], atol=1e-5)


def test_a_held_out_word_is_not_fitted_even_where_it_was_added_to_another_list(monkeypatch):
    first, second = group = lists_of(*biased())
    sides, words = zip(first.sides, second.sides, strict=True), zip(first.words, second.words, strict=True)
    longer = ConceptVectors(first.name, tuple(map(np.vstack, sides)), tuple(a + b for a, b in words))
    fitted, fit = set(), Settings.fit
    monkeypatch.setattr(Settings, "fit", lambda self, *args: fitted.update(words_of(args[0])) or fit(self, *args))
    ablation.held_out_by_size([group], [longer, second], Settings(), 1)
    ((train, _),) = halves(group, 1, 0)
    assert fitted == set(words_of(train))
