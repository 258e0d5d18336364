"""The scores of the chapters `beyond`, `leaderboard` and `limits`, against values worked by hand."""

import numpy as np
import pandas as pd
import pytest

from isrlib import Concept, Transform
from isrlib.book.datasets import word_cases
from isrlib.book.experiments import beyond, beyond_gated, leaderboard
from isrlib.book.experiments.settings import Settings
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.steps import RowFunction
from isrlib.core.vectors import WordVectors, keyed_vectors
from isrlib.errors import UnavailableError
from tests.helpers import or_skip


def embedding(rows):
    return keyed_vectors(WordVectors(list(rows), np.array(list(rows.values()), np.float32)))


def test_net_bias_lets_splits_cancel_and_typical_bias_does_not():
    weat = {("a", 0): 1.0, ("a", 1): -1.0, ("b", 0): -0.2, ("b", 1): -0.6}
    rows = [{"group": g, "split": s, "method": "isr", "weat": value, "fit (ms)": 1} for (g, s), value in weat.items()]
    row = beyond.by_method(pd.DataFrame(rows), seed=0).loc["isr"]
    assert row[["net bias", "typical bias"]].tolist() == pytest.approx([0.2, 0.7])
    assert row[["typical bias low", "typical bias high"]].tolist() == pytest.approx([0.6, 0.8])


def test_a_split_in_order_trains_on_first_halves_and_tests_on_unseen_words():
    rows = {"a": [1, 0], "b": [-1, 0], "x": [1, 1], "y": [-1, 1]}
    words = [["a1", "a2", "a3", "a4"], ["b1", "b2", "b3", "y1"], ["x1", "x2", "x3", "x4"], ["y1", "y2", "y3", "y4"]]
    sides = [np.array([rows[word[0]] for word in side], float) for side in words]
    group = [ConceptVectors(str(at), tuple(sides[at : at + 2]), tuple(words[at : at + 2])) for at in (0, 2)]
    trained = []

    def nothing(vectors, concepts):
        trained.extend(word for concept in concepts for word in concept.words)
        return lambda given: given

    scores = beyond.in_order([group], Settings(["nothing"], own={"nothing": nothing}))
    assert trained == ["a1", "a2", "b1", "b2", "x1", "x2", "y1", "y2"]
    # Without y1, the targets are two at +s and one at -s: a difference of 2s over a deviation of s sqrt(8) / 3.
    assert scores["nothing"] == pytest.approx(6 / 8**0.5)


def test_lean_left_and_pairs_kept_match_a_worked_example():
    rows = {"he": [1, 0], "she": [-1, 0], "pilot": [3, 4], "nurse": [-4, 3]}
    rows |= {"king": [4, 3], "queen": [-4, 3], "uncle": [4, 3], "aunt": [-4, 3]}
    concept, before = Concept("gender", ["he"], ["she"]), embedding(rows)
    case = beyond_gated.Case(
        concept=concept,
        stereotypes=concept,
        neutral=["pilot", "nurse"],
        pairs=[("king", "queen"), ("uncle", "aunt")],
        probes=[],
        vocabulary=before,
        vectors=before,
    )
    after = embedding(rows | {"nurse": [0, 1], "uncle": [-4, 3], "aunt": [4, 3]})  # a reversed pair is not kept
    assert beyond_gated.left_by(case, before) == {"lean left": 1, "pairs kept": 1}
    assert beyond_gated.left_by(case, after) == pytest.approx({"lean left": 0.6, "pairs kept": 0.5})


def test_no_method_is_fitted_on_the_words_that_age_is_scored_by():
    def load(words, ranked):
        every = dict.fromkeys([*(f"w{at}" for at in range(ranked)), *words])
        return WordVectors(list(every), np.ones((len(every), 2), np.float32))

    case = beyond_gated.case("age", load, 30)
    scored = {*case.neutral, *(word for pair in case.pairs for word in pair)}
    assert (len(case.neutral), len(case.pairs)) == (60, 22)
    assert not scored & set(case.vocabulary.index_to_key)


def test_an_embedding_without_the_words_skips_the_section():
    with pytest.raises(UnavailableError, match="English words about age"):
        beyond_gated.case("age", lambda *_: embedding({"jung": [1, 0], "alt": [0, 1]}), 2)


def test_the_leaderboard_matches_a_worked_example():
    """Only the first coordinate tells the pairs apart. The map zeroes it for *nurse*, and swaps one pair of three."""
    rows = {"pilot": [3, 4], "nurse": [-4, 3]}
    rows |= {f"m{at}": [4, 3] for at in range(3)} | {f"f{at}": [-4, 3] for at in range(3)}
    rows |= {"tom": [1, 0], "ann": [-1, 0]}
    vectors = embedding(rows)
    case = leaderboard.Case(
        fitted=[],
        also=[],
        vocabulary=vectors,
        neutral=["pilot", "nurse"],
        pairs=Concept.of_pairs("pairs", [(f"m{at}", f"f{at}") for at in range(3)]),
        names=Concept("names", ["tom"], ["ann"]),
        vectors=vectors,
    )
    after = embedding(rows | {"nurse": [0, 1], "m0": [-4, 3], "f0": [4, 3]})
    changed = Transform("mine", 2, (RowFunction(lambda _: after[list(rows)]),))
    scores = leaderboard.scores(case, {"mine": changed}, seed=0).set_index("score")
    assert scores["value"].to_dict() == pytest.approx({"lean to pairs": 0.2, "lean to names": 0.6, "pairs kept": 0})
    assert leaderboard.differences(np.array([[1.0], [1], [-1]]), np.zeros((3, 1))).tolist() == [0, 0, -1]


@pytest.mark.parametrize("name", word_cases.CONCEPTS)
def test_no_word_that_the_leaderboard_scores_is_in_a_list_that_a_method_is_given(name):
    def load(words, ranked):
        every = dict.fromkeys(words)
        return WordVectors(list(every), np.ones((len(every), 2), np.float32))

    with or_skip():
        case = leaderboard.case(name, load, 0)
    given = {word for concept in (*case.fitted, *case.also) for word in concept.words}
    scored = {*case.neutral, *case.pairs.words, *(case.names.words if case.names else ())}
    assert len(scored) > 100 and not scored & given


def test_also_meets_its_target_where_the_controls_do_not(spacy_vectors):
    with or_skip():
        case = leaderboard.case("gender", lambda *_: spacy_vectors, 50_000)
    scores = leaderboard.scores(case, leaderboard.transforms(case, Settings(["lp"])), seed=0)
    lean, kept = leaderboard.trade_off(scores.assign(panel=""), "panel").set_index("method").iloc[:, 1:].T.to_numpy()
    original, random, lp, also = zip(lean, kept, strict=True)
    assert original == (1, 1) and random[0] > 0.95 and lp[1] < 0.1
    assert also[0] <= 0.4 and also[1] >= 0.9
