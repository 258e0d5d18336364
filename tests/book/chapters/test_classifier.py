"""The chapter on a classifier: its loop against the audit, and a reader's own table."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest

from isrlib.book import read_result, run_chapter
from isrlib.book.runner.execute import notebook_of
from isrlib.files import bundled
from tests.helpers import confounded


def test_the_plain_loop_gives_the_audits_figures():
    cells = nbformat.read(notebook_of("classifier"), 4).cells
    printed = "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", ()))
    accuracy, gap = map(float, re.search(r"debiased: accuracy (\S+), gap (\S+)", printed).groups())
    audited = read_result(bundled("book") / "results", "classifier-scores").table.loc["LP within"]
    assert [accuracy, gap] == pytest.approx([audited["accuracy"], audited["gap"]], abs=0.001)


def test_the_chapter_takes_a_readers_own_table_of_three_classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows, group, task = confounded()
    jobs = np.where(rows[:, 2] > 0.8, 2, task)
    pd.DataFrame({"v": list(rows), "sex": group, "job": jobs}).to_parquet("people.parquet")
    given = {"table": "people.parquet", "vector": "v", "group": "sex", "task": "job"}
    scores = read_result(run_chapter("classifier", given, "out.ipynb"), "classifier-scores").table
    assert scores.loc["LP within", "gap"] < scores.loc["original", "gap"]
    assert "ISR on word lists" not in scores.index
