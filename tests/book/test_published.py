"""Against the paper's figures, and against values from a separate implementation."""

import pytest

import isrlib
from isrlib.book.runner.chapter import as_in_the_paper


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("gender", "pleasant-unpleasant"), (-0.0618, -0.9767, -0.0495, -0.9793, -0.0073)),
        (("gender", "career-family"), (0.1554, 0.5666, 0.0107, 0.5351, 0.0022)),
        (("names", "career-family"), (0.1958, 1.7556, -0.0095, 1.7462, 0.0515)),
    ],
)
def test_reference_values_on_spacy(spacy_vectors, pair, expected):
    concepts = [as_in_the_paper(name) for name in pair]
    vectors = spacy_vectors.vectors_for_all([word for concept in concepts for word in concept.words])
    found = [isrlib.weat(vectors, *concepts).dot_product]
    for measure, center in (("cosine", "means"), ("authors", "authors")):
        debiased = isrlib.fit(vectors, concepts, center=center).apply(vectors)
        found += [isrlib.weat(each, *concepts, measure=measure).effect_size for each in (vectors, debiased)]
    assert found == pytest.approx(expected, abs=1e-3)


def test_spacy_keeps_its_unhashed_and_shared_keys_with_frequent_words_first(spacy_vectors):
    assert len(spacy_vectors.vectors) == 342_918
    assert all(word in spacy_vectors for word in ("number", "agent", "The"))
    assert "the" in spacy_vectors.index_to_key[:10]
