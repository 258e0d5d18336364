import numpy as np
import pytest

from isrlib import Transform
from isrlib.book.experiments import (
    downstream,
    limits,
    seat_baselines,
    three_concept,
    your_embedding,
)
from isrlib.book.experiments.settings import WRITTEN, Settings
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.steps import projection
from isrlib.core.vectors import WordVectors
from isrlib.embeddings.sentences import Corpus
from tests.helpers import biased, lists_of

UNCHANGED = {(WRITTEN, "original"): Transform("original", 2, ())}


def test_the_most_orthogonal_pair_goes_first():
    group = [
        ConceptVectors(name, (v[None], -v[None]))
        for name, v in zip("abc", np.array([[1.0, 1, 1], [1, 0, 0], [0.1, 1, 0]]), strict=True)
    ]
    assert [concept.name for concept in three_concept.ordered(group)] == ["b", "c", "a"]


def test_a_loop_for_each_rotation_leaves_more_than_one_loop_round_all():
    together, apart = three_concept.loop_placement([lists_of(*biased(concepts=3))], Settings(iterations=30)).iloc[0]
    assert together < 1e-5 and apart > 1e-3


def test_projection_and_sembias_by_hand(monkeypatch):
    rows = {"he": [1, 0], "she": [-1, 0], "king": [3, 4], "queen": [-3, 4], "cup": [0, 1], "lid": [0, 2], "Tom": [1, 0]}
    vectors = WordVectors(list(rows), np.array(list(rows.values()), float))
    right, plain = ["king", "queen"], ["cup", "lid"]
    questions = [[right, plain, plain, plain], [plain, plain, plain, right], [right, plain, plain, ["absent", "cup"]]]
    monkeypatch.setattr(downstream.data, "sembias", lambda: questions)
    monkeypatch.setattr(downstream.data, "gender_specific", lambda: ["he", "she"])
    scores = downstream.projection_and_sembias(lambda *_: vectors, UNCHANGED, 7).set_index("score")
    assert scores["value"]["Bias by projection"] == pytest.approx((1.2 + 1.2 + 0 + 0) / 4)
    assert scores.loc["SemBias", ["value", "items"]].tolist() == [0.5, 2]


def test_similarity_is_a_rank_correlation_over_known_pairs(monkeypatch):
    angles = np.linspace(0, 3, 12)
    vectors = WordVectors([f"w{n}" for n in range(12)], np.c_[np.cos(angles), np.sin(angles)])
    monkeypatch.setattr(downstream.data, "similarity_set", lambda _: [("w0", f"W{n}", -(n**3)) for n in range(1, 15)])
    scores = downstream.Similarity(lambda *_: vectors, ["set"]).scores(UNCHANGED)
    assert scores[["value", "items"]].iloc[0].tolist() == pytest.approx([1, 11])


def test_gonen_and_goldberg_find_a_planted_bias_until_it_is_projected_out():
    rng = np.random.default_rng(0)
    vectors = WordVectors([f"w{n}" for n in range(1500)], rng.normal(size=(1500, 6)))
    group = [ConceptVectors("c", (np.eye(6)[:1], -np.eye(6)[:1]), (("a",), ("b",)))]
    table = limits.lipstick(vectors, vectors.index_to_key, group, Settings(["lp"]))
    assert table.loc["original"].min() > 0.7
    assert table.loc["lp"].tolist() == pytest.approx([0.5, 0, 0.5], abs=0.2)


def test_the_words_that_moved_most_stand_once_under_their_first_spelling():
    rows = {"nurse": [1, 1, 0], "NURSE": [2, 1, 0], "cup": [0, 0, 1], "lid": [0.1, 1, 1]}
    vectors = WordVectors(list(rows), np.array(list(rows.values()), float))
    table = your_embedding.moved_most(vectors, Transform("lp", 3, (projection(np.eye(3)[0]),)))
    assert table.index.tolist() == ["nurse", "lid", "cup"]
    assert table.loc["nurse"].tolist() == [pytest.approx(45), "lid, cup", "lid, cup"]


def test_sentences_for_the_baselines(monkeypatch):
    monkeypatch.setattr(seat_baselines, "gender_pairs", lambda: [["he", "she"], ["man", "woman"]])
    assert set(seat_baselines.counterfactuals(Corpus(["She met the man", "No one"]))) == {
        ("he met the man", "she met the man"),
        ("she met the man", "she met the woman"),
    }
    male, female, neutral = seat_baselines.gendered_classes(
        Corpus(["a b c d he", "a b c d she", "he and she and others", "a b c d e", "he ran"]), 5, 0
    )
    assert (male, female) == (["a b c d he"], ["a b c d she"]) and neutral[0].startswith("a b c d")


def test_rounding_does_not_decide_a_tie_in_sembias():
    cosines = np.array([[0.5, 0.1, 0, 0], [0.1, 0.5, 0, 0], [1e-8, 0, -1e-8, 0], [-1e-8, 0, 1e-8, 0], [1, 1, 0, 0]])
    assert downstream.first_wins(cosines).tolist() == [1, 0, 0.25, 0.25, 0.5]
