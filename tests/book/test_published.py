"""Against the paper's figures, and against values from a separate implementation."""

import pytest
from isrlib.book.experiments.seat import AMOUNTS, TESTS, Study
from isrlib.book.experiments.settings import Settings

import isrlib
from isrlib.book.report.paper import published
from isrlib.book.runner.embedding import as_in_the_paper
from tests.helpers import or_skip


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


def test_unmodified_bert_gives_the_papers_seat_row():
    with or_skip():
        study = Study("google-bert/bert-base-uncased", None, AMOUNTS["test"], Settings())
    ours = [study.score(test, None, with_p=False)["effect_size"] for test in TESTS]
    assert ours == pytest.approx(published(6).loc[("BERT", "original"), list(TESTS)].tolist(), abs=5.1e-4)
