import warnings

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import cosine_similarity

import isrlib
from isrlib import Concept, IsrError, IsrWarning
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.methods import desip
from isrlib.methods.fitting import FitInput, Options
from tests.helpers import biased, fit_lists, lists_of


def test_lp_by_hand():
    group = [
        ConceptVectors("a", (np.array([[2.0, 3]]), np.array([[1.0, 2]]))),
        ConceptVectors("b", (np.array([[1.0, 0]]), np.array([[0.0, 0.5]]))),
    ]
    transform = fit_lists(group, "lp")
    np.testing.assert_allclose(transform.apply([[3.0, 1]]), [[1, -1]])
    assert transform.history[-1] == (None,)


def test_hd_makes_other_words_equally_near_both_words_of_a_pair(toy):
    vectors, (first, _) = toy
    partly = Concept("partly", first.first, first.second, pairs=first.pairs[:3])
    transform = isrlib.fit(vectors, [partly], "hd")
    debiased, (a, b), exempt = transform.apply(vectors), first.pairs[0], first.first[-1]
    assert abs(vectors.similarity("w0", a) - vectors.similarity("w0", b)) > 0.01
    assert debiased.similarity("w0", a) == pytest.approx(debiased.similarity("w0", b), abs=1e-6)
    np.testing.assert_allclose(np.linalg.norm(debiased.vectors, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(debiased[exempt], vectors.get_vector(exempt, norm=True), atol=1e-6)
    with pytest.raises(IsrError, match="bare array"):
        transform.apply(vectors.vectors)


def test_inlp_stops_before_it_has_zeroed_short_lists():
    vectors, concepts = biased(size=8, dim=100)
    transform, rows = isrlib.fit(vectors, concepts, "inlp"), vectors[list(concepts[0].words)]
    assert 1 <= len(transform.steps[0].read) <= 8
    assert np.linalg.norm(transform.apply(rows), axis=1).min() > 0.3 * np.linalg.norm(rows, axis=1).min()


def test_inlp_on_the_vocabulary_removes_the_direction():
    vectors, concepts = biased(dim=150, others=1500)
    along = lists_of(vectors, concepts)[0].direction()
    debiased = isrlib.fit(vectors, concepts, "inlp", train_on="vocabulary").apply(vectors)
    assert (debiased.vectors[:1500] @ along).std() < 0.7 * (vectors.vectors[:1500] @ along).std()


@pytest.mark.parametrize(("method", "cutoff"), [("p-desip", 0.92), ("u-desip", 0.6)])
def test_desip_agrees_with_its_formulas_in_scikit_learn(method, cutoff):
    vectors, concepts = biased(concepts=2, size=4, dim=40)
    concept, other = lists_of(vectors, concepts)
    proxies = ConceptVectors("proxies", other.sides, other.words, concept.pairs)
    with warnings.catch_warnings(action="ignore", category=IsrWarning):  # few mediators pass in a toy
        words, d, y, x = desip._sets(FitInput((concept,), Options(), vectors, proxies), method, cutoff)
        transform = fit_lists([concept], method, vocabulary=vectors, proxies=proxies)

    def coefficients(responses, *predictors):
        return PLSRegression(1, scale=False, tol=1e-20).fit(np.vstack(predictors).T, responses.T).coef_

    residual = y - LinearRegression().fit(d.T, y.T).predict(d.T).T
    if method == "p-desip":
        p = np.subtract(*proxies.sides)
        kept = coefficients(y, p, x)[:, len(p) :] @ (x - coefficients(x, d, p)[:, len(d) :] @ p)
    else:
        resolving = np.argsort(-cosine_similarity(x, concept.rows).mean(axis=1))[: len(x) // 10]
        kept = coefficients(y, x)[:, resolving] @ x[resolving]
    assert np.abs(kept).max() > 0.01
    np.testing.assert_allclose(transform.apply(vectors)[words], residual + kept, atol=1e-3)
    assert np.array_equal(transform.apply(vectors)["w199"], vectors["w199"])
