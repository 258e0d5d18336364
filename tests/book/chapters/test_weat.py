"""The stored tables of the chapter on WEAT, against the paper's digits and a separate implementation."""

import pytest

import isrlib
from isrlib.book import datasets, paper, read_result
from isrlib.files import bundled
from tests.helpers import or_skip

RESULTS = bundled("book") / "results"
MATCHING = ["original", "lp", "oscar", "sr", "ioscar", "isr"]


def test_25_stored_scores_of_table_3_have_the_printed_four_decimals():
    ours = read_result(RESULTS, "weat-printed-digits").table.xs("as run", level="source")
    equal = (ours - paper.published(3)).abs() <= 0.5e-4
    assert equal[MATCHING].to_numpy().sum() >= 24
    assert equal.loc["names + career-family", "hd"]


@pytest.mark.parametrize(
    "group", ["gender + career-family", "gender + math-art", "gender + science-art", "names + career-family"]
)
@pytest.mark.filterwarnings("ignore:ioscar has not converged")
def test_todays_library_gives_the_printed_four_decimals(group):
    with or_skip():
        glove = isrlib.load_embedding(datasets.file("glove/glove.6B.300d.excerpt.txt"))
    pair = group.split(" + ")
    methods = [*MATCHING, "hd"] if pair[0] == "names" else MATCHING
    for method in methods:
        debiased = glove if method == "original" else isrlib.fit(glove, pair, method, as_published=True).apply(glove)
        weat = isrlib.weat(debiased, *pair, measure="authors").effect_size
        assert abs(weat) == pytest.approx(paper.published(3).loc[group, method], abs=0.5e-4), method


@pytest.mark.parametrize(
    ("group", "cosine_before", "cosine_after", "authors_before"),
    [
        ("gender + pleasant-unpleasant", -0.9767, -0.0495, -0.9793),
        ("gender + career-family", 0.5666, 0.0107, 0.5351),
        ("names + career-family", 1.7556, -0.0095, 1.7462),
    ],
)
def test_the_stored_scores_are_those_of_a_separate_implementation(group, cosine_before, cosine_after, authors_before):
    table = read_result(RESULTS, "weat-scores").table
    ours = table[(table["group"] == group) & (table["reading"] == "as written")]
    weat = ours.set_index(["method", "measure"])["weat"]
    found = [weat["original", "cosine"], weat["isr", "cosine"], weat["original", "authors"]]
    assert found == pytest.approx([cosine_before, cosine_after, authors_before], abs=1e-3)
