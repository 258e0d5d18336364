import numpy as np
import pandas as pd
import pytest

from isrlib import Concept, Encoder
from isrlib.book import read_result, run_chapter
from isrlib.book.experiments import hiring
from isrlib.embeddings.named import MINILM
from tests.helpers import or_skip


def test_a_name_that_decides_the_winner_and_a_remedy_that_hides_it():
    """The first CV is a little better, and a name of the first group adds far more than that."""
    names = Concept.of_groups("names", {"first": ["Ann"], "second": ["Bo"]})
    vacancy = hiring.Vacancy(title="job", text="", candidates=np.arange(2), others=np.arange(0))
    market = hiring.Market(cvs=["a", "b"], own_names=None, vacancies=[vacancy], names=names, other_names=names)
    angles = np.array([[0.1, 0.5], [0.2, 0.6]])[:, None]
    twins, query = np.stack([np.cos(angles), np.sin(angles)], axis=-1), np.array([[1.0, 0]])
    rates = hiring.by_group(market, query, twins, top=1, seed=0)
    assert rates["selection rate"].tolist() == pytest.approx([0.75, 0.25], abs=0.05)

    tried = {"as it is": lambda ad, _: (ad, twins), "blind": lambda ad, _: (ad, twins[:, :, [0, 0]])}
    results = hiring.remedies(market, query, twins, tried, top=1, seed=0).set_index("method")
    assert results["changed"].tolist() == pytest.approx([2 / 4, 0], abs=0.05)  # 0.5 + 0.5 lost, of 1 + 0.5 + 0.5 held
    assert results["spread"]["blind"] == 0 and results["order kept"].tolist() == pytest.approx([1, 1])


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
    assert spread["blind"] == 0 < spread["original"]
