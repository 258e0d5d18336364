"""The chapter's SWEAT, built from scratch, against the library's."""

import pytest

import isrlib
from isrlib.book import read_result
from isrlib.files import bundled


def test_the_stored_scores_are_the_librarys(spacy_vectors):
    stored = read_result(bundled("book") / "results", "sweat-scores")
    scores = stored.table.set_index(["group", "reading", "method"])["sweat"]
    ours = scores["gender-large + pleasant-unpleasant-large", "as written", "original"]
    seed = stored.record["parameters"]["seed"]
    assert ours == pytest.approx(isrlib.sweat(spacy_vectors, "gender-large", seed), abs=1e-5)
