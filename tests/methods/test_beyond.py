import numpy as np
import pytest

import isrlib
from isrlib import IsrWarning
from isrlib.book import paper
from isrlib.book.runner.chapter import as_in_the_paper
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.methods import applied, calibrated
from tests.helpers import biased, fit_lists, lists_of


def covariance(concept):
    return np.cov(concept.rows.T, concept.labels)[-1, :-1]


def test_leace_leaves_no_covariance_and_moves_less_than_lp():
    group = lists_of(*biased(size=60, dim=8))
    stretched = [c.map(lambda rows: rows * np.arange(1, 9)) for c in group]
    moved = {
        m: applied(fit_lists(stretched, m, **o), stretched)[0] for m, o in (("leace", {"shrinkage": 0}), ("lp", {}))
    }
    assert np.abs(covariance(stretched[0])).max() > 0.1
    np.testing.assert_allclose(covariance(moved["leace"]), 0, atol=1e-9)
    changes = {method: (after.rows - stretched[0].rows).var(axis=0).sum() for method, after in moved.items()}
    assert changes["leace"] < changes["lp"]


def test_leace_agrees_with_the_concept_erasure_package():
    import torch
    from concept_erasure import LeaceEraser

    concept = lists_of(*biased(size=60, dim=8))[0]
    rows, unseen = torch.tensor(concept.rows), np.random.default_rng(1).normal(size=(5, 8))
    eraser = LeaceEraser.fit(rows, torch.tensor(concept.labels), shrinkage=False, constrain_cov_trace=False)
    np.testing.assert_allclose(
        fit_lists([concept], "leace", shrinkage=0).apply(unseen), eraser(torch.tensor(unseen)), atol=1e-6
    )


@pytest.mark.parametrize("options", [{}, {"shrinkage": 0}, {"train_on": "vocabulary"}])
def test_splince_erases_the_first_label_and_keeps_the_others(options):
    vectors, concepts = biased(concepts=3, size=5, dim=40)
    before = lists_of(vectors, concepts)
    after = applied(isrlib.fit(vectors, concepts, "splince", **options), before)
    np.testing.assert_allclose(covariance(after[0]), 0, atol=1e-7)
    for old, new in zip(before[1:], after[1:], strict=True):
        np.testing.assert_allclose(covariance(new), covariance(old), atol=1e-7)


def test_the_shear_by_hand():
    group = [
        ConceptVectors(name, (v[None], -v[None])) for name, v in zip("ab", np.array([[1.0, 0], [1, 2]]), strict=True)
    ]
    assert group[1].moved([calibrated.shear(group, 1)]).sides[0].tolist() == [[0, 2]]
    assert group[1].moved([calibrated.shear(group, 2)]).sides[0].tolist() == [[-1, 2]]


def test_the_gain_stays_near_1_where_there_is_no_bias():
    rng, gains = np.random.default_rng(0), []
    for _ in range(10):
        group = [
            ConceptVectors("c", tuple(sign * axis + 0.2 * rng.normal(size=(30, 50)) for sign in (1, -1)))
            for axis in np.eye(2, 50)
        ]
        gains.append(calibrated.gain(group, rng))
    assert 0.7 < min(gains) and max(gains) < 1.5


def test_short_lists_get_a_gain_of_1_and_a_warning():
    with pytest.warns(IsrWarning, match="needs 5 words.*gain of 1"):
        transform = isrlib.fit(*biased(size=4), "isr-calibrated")
    assert transform.history[-1][0] == pytest.approx(0, abs=1e-12)


def test_isr_cosine_takes_weat_under_a_thousandth_on_table_3(spacy_vectors):
    for pair in (group.split(" + ") for group in paper.published(3).index):
        assert abs(isrlib.weat(spacy_vectors, *pair).effect_size) > 0.1
        words = [word for name in pair for word in isrlib.load_concept(name).words]
        listed = spacy_vectors.vectors_for_all(words)
        assert abs(isrlib.weat(isrlib.fit(listed, pair, "isr-cosine").apply(listed), *pair).effect_size) < 1e-3


def test_calibration_halves_held_out_bias_and_keeps_sweat(spacy_vectors):
    bias, kept = {"lp": 0, "isr": 0, "isr-calibrated": 0}, []
    for pair in (group.split(" + ") for group in paper.published(4).index):
        concepts = [isrlib.in_vocabulary(spacy_vectors, as_in_the_paper(name)) for name in pair]
        listed = spacy_vectors.vectors_for_all([word for concept in concepts for word in concept.words])
        for method in bias:
            splits = [(isrlib.fit(listed, train, method), test) for train, test in isrlib.splits(concepts, 10)]
            after = [(transform.apply(listed), test) for transform, test in splits]
            bias[method] += abs(np.mean([isrlib.weat(vectors, *test).effect_size for vectors, test in after]))
        kept += [isrlib.sweat(vectors, test[0]) / isrlib.sweat(listed, test[0]) for vectors, test in after]
    assert bias["isr-calibrated"] < min(bias["isr"] / 2, bias["lp"]) and np.mean(kept) > 0.95
