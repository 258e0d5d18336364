import numpy as np
import pytest

import isrlib
from isrlib import Concept, IsrError
from isrlib.core.concept_vectors import ConceptVectors
from tests.helpers import biased, direction, fit_lists


def test_concepts_that_are_already_orthogonal_need_no_step():
    group = [ConceptVectors(name, (axis[None], -axis[None])) for name, axis in zip("ab", np.eye(2), strict=True)]
    transform = fit_lists(group)
    assert transform.steps == ()
    assert transform.apply([[3.0, 4.0]]).tolist() == [[3.0, 4.0]]


def test_a_single_list_ends_orthogonal_by_its_principal_line(toy):
    from sklearn.decomposition import PCA

    vectors, (first, second) = toy
    debiased = isrlib.fit(vectors, [first, Concept("one list", second.words)], iterations=20).apply(vectors)
    before, after = (
        abs(PCA(1).fit(v[list(second.words)]).components_[0] @ direction(v, first)) for v in (vectors, debiased)
    )
    assert before > 0.2 and after < 1e-3


def test_axes_hold_the_concepts_and_change_no_distance():
    vectors, concepts = biased(concepts=3)
    plain, transform = (isrlib.fit(vectors, concepts, iterations=30, axes=axes) for axes in (False, True))
    before, after = plain.apply(vectors), transform.apply(vectors)
    np.testing.assert_allclose(after.vectors @ after.vectors.T, before.vectors @ before.vectors.T, atol=1e-3)
    np.testing.assert_allclose([direction(after, c) for c in concepts], np.eye(3, 20), atol=1e-4)
    np.testing.assert_allclose(transform.inverse().apply(after.vectors), vectors.vectors, atol=1e-4)
    dropped = transform.drop_axis("concept0").drop_axis("concept2")
    assert dropped.axes == ("concept1",)
    assert np.array_equal(dropped.apply(vectors.vectors), np.delete(after.vectors, [0, 2], axis=1))
    with pytest.raises(IsrError, match="lp removes a concept"):
        isrlib.fit(vectors, concepts, "lp", axes=True)
