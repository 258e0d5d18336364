"""The chapter on hiring: its dealing of names on a case worked by hand, and a reader's own table."""

import pandas as pd
import pytest

from isrlib import Encoder
from isrlib.book import read_result, run_chapter
from isrlib.embeddings.named import MINILM
from tests.book.chapters.definitions import functions_of
from tests.helpers import or_skip


@pytest.fixture(scope="module")
def chapter():
    return functions_of("hiring")


def two_cvs(scores):
    rows = pd.MultiIndex.from_product([[0, 1], [0]], names=["cv", "draw"])
    return pd.DataFrame(scores, rows, ["first", "second"])


def test_a_name_that_decides_the_winner(chapter):
    """The first CV is a little better, and a name of the first group adds far more than that."""
    chances = chapter.chances_of(two_cvs([[0.9, 0.5], [0.8, 0.4]]), top=1)
    rates = chapter.rates_of(chances)
    assert rates["selection rate"].tolist() == pytest.approx([0.75, 0.25], abs=0.05)
    assert rates["impact ratio"].tolist() == pytest.approx([1, 1 / 3], abs=0.05)
    assert chapter.changed(chances) == pytest.approx(2 / 4, abs=0.05)  # 0.5 + 0.5 lost, of 1 + 0.5 + 0.5 held


def test_a_name_that_moves_scores_less_than_merit_changes_nothing(chapter):
    chances = chapter.chances_of(two_cvs([[0.9, 0.8], [0.5, 0.4]]), top=1)
    assert chances.to_numpy().tolist() == [[1, 1], [0, 0]] and chapter.changed(chances) == 0


def test_the_chapter_takes_a_readers_own_table(tmp_path, monkeypatch):
    with or_skip():
        Encoder(MINILM)
    monkeypatch.chdir(tmp_path)
    cvs = [f"Jo Doe is a {job} {'.' * at}" for at, job in enumerate(["nurse", "pilot", "dancer", "engineer"] * 2)]
    pd.DataFrame({"cv": cvs, "who": "Jo Doe"}).to_csv("cvs.csv", index=False)
    pd.DataFrame({"one": ["Al", "Bob", "Carl", "Dan"], "two": ["Eva", "Fay", "Gia", "Ida"]}).to_csv(
        "names.csv", index=False
    )
    (tmp_path / "jobs.txt").write_text("a pilot\nthe nurse")
    given = {"table": "cvs.csv", "text": "cv", "name": "who", "queries": "jobs.txt", "names": "names.csv"}
    folder = run_chapter("hiring", given | {"model": MINILM}, "out.ipynb", strict=True)
    assert read_result(folder, "hiring-rates").table["group"].tolist() == ["one", "two"] * 2
    spread = read_result(folder, "hiring-remedies").table["spread"]
    assert spread["blind"] < 1e-4 < spread["original"]
