"""The leaderboard's measures against a worked example, its cases, and its way in for a reader's method."""

import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest

import isrlib
from isrlib.book import read_result, run_chapter
from isrlib.book.datasets import word_cases
from isrlib.book.runner.execute import notebook_of
from isrlib.errors import UnavailableError
from isrlib.files import bundled
from tests.book.chapters.definitions import embedding_of, functions_of
from tests.helpers import or_skip


def test_the_measures_match_a_worked_example():
    """Only the first coordinate tells the pairs apart. The map zeroes it for *nurse*, and swaps one pair of three."""
    rows = {"pilot": [3, 4], "nurse": [-4, 3], "tom": [1, 0], "ann": [-1, 0]}
    rows |= {f"m{at}": [4, 3] for at in range(3)} | {f"f{at}": [-4, 3] for at in range(3)}
    pairs = [(f"m{at}", f"f{at}") for at in range(3)]
    case = SimpleNamespace(
        neutral=["pilot", "nurse"], pairs=pairs, names=[["tom"], ["ann"]], vectors=embedding_of(rows)
    )
    after = embedding_of(rows | {"nurse": [0, 1], "m0": [-4, 3], "f0": [4, 3]})
    transforms = {"mine": SimpleNamespace(apply=lambda _: after), "nothing": SimpleNamespace(apply=lambda same: same)}

    chapter = functions_of("leaderboard", measures={})
    measures = {"pairs": chapter.lean_to_pairs, "names": chapter.lean_to_names, "kept": chapter.pairs_kept}
    scores = chapter.score_each(case, transforms, measures).set_index(["method", "score"])["value"]
    assert scores["mine"].to_dict() == pytest.approx({"pairs": 0.2, "names": 0.6, "kept": 0})
    assert scores["nothing"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("name", word_cases.CONCEPTS)
def test_no_word_that_is_scored_is_among_those_that_a_method_is_given(name, monkeypatch):
    monkeypatch.setattr(word_cases, "load", lambda _, words, ordinary: embedding_of(dict.fromkeys(words, [1, 1])))
    with or_skip():
        case = word_cases.case(name, "", 0, most_names=700)
    scored = {*case.neutral, *np.ravel(case.pairs), *(word for side in case.names for word in side)}
    assert len(scored) > 100
    assert scored.isdisjoint(case.vocabulary.index_to_key)


def test_an_embedding_without_the_words_skips_the_section(tmp_path):
    isrlib.save_embedding(embedding_of({"jung": [1, 0], "alt": [0, 1]}), tmp_path / "german.txt")
    with pytest.raises(UnavailableError, match="English words"):
        word_cases.case("age", str(tmp_path / "german.txt"), 2)


def test_also_meets_its_target_where_the_controls_do_not():
    stored = read_result(bundled("book") / "results", "leaderboard-gender-scores").table
    points = functions_of("leaderboard", measures={}).trade_off(stored)
    lean, kept = points["lean left"], points["pairs kept"]
    assert (lean["original"], kept["original"]) == (1, 1)
    assert lean["Random direction"] > 0.95 and kept["lp"] < 0.1
    assert lean["Gated, also names"] <= 0.4 and kept["Gated, also names"] >= 0.9


def test_the_printed_line_enters_a_method_and_none_is_taken_for_gated(tmp_path, spacy_vectors):
    with or_skip():
        word_cases.lists("gender")
    notebook = nbformat.read(notebook_of("leaderboard"), 4)
    at = next(at for at, cell in enumerate(notebook.cells) if cell.source.startswith("def halfway"))
    line = re.search("`(entrants.*?)`", notebook.cells[at - 1].source)[1]
    notebook.cells[at].source += f"\n{line}\nentrants['gated_v2'] = halfway"
    nbformat.write(notebook, tmp_path / "mine.ipynb")

    parameters = {"embedding": "spacy:en_core_web_lg", "methods": ["lp", "gated"], "size": "test"}
    run_chapter(str(tmp_path / "mine.ipynb"), parameters | {"output_dir": str(tmp_path)}, tmp_path / "out.ipynb")
    scores = read_result(tmp_path, "leaderboard-test-scores").table.query("score == 'lean to pairs'")
    leans = scores.set_index("method")["value"]
    assert leans["halfway"] == leans["gated_v2"] != leans["gated"]
    assert read_result(tmp_path, "leaderboard-test").table["lean left"].tolist() == [leans["gated"]]
