import re

import pandas as pd
import pytest
from matplotlib.text import Text

from isrlib import IsrError
from isrlib.book.report import charts, findings, html, overview, paper
from isrlib.book.report.page import Page
from isrlib.book.report.results import read_result, write_result
from isrlib.errors import UnavailableError

ODD = ["<b>", "$x^$", "=1+1", "-ing", "'tis", "null", "日本"]
TABLE = pd.DataFrame({"before": [-1.5, *range(6)], "after": 0.0, "near": ODD[::-1]}, index=pd.Index(ODD, name="word"))


def test_odd_words_stay_text_in_pages_plots_and_csv(tmp_path):
    markup = html.table(TABLE, "<i>", "name")
    assert "<b>" not in markup and "<i>" not in markup and "&lt;b&gt;" in markup and "mathjax_ignore" in markup
    assert html.png(*charts.before_and_after(TABLE, "x")).startswith(b"\x89PNG")  # $x^$ is not valid mathtext
    write_result(tmp_path, "t", TABLE, {})
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[1].startswith("<b>,-1.5,") and lines[3].startswith("'=1+1,") and lines[4].endswith(",'-ing")
    pd.testing.assert_frame_equal(read_result(tmp_path, "t").table, TABLE, check_dtype=False)


def test_the_best_method_is_marked_and_the_original_never_is():
    scores = pd.DataFrame({"original": [0.1], "lp": [0.5], "isr": [0.2]})
    for markup in (html.table(scores, "", "", best="low"), html.table(scores.T, "", "", best={0: "low"})):
        assert re.findall(r'isr-best" *>([\d.]+)', markup) == ["0.200"]


def test_a_mark_of_writing_direction_is_spelt_out():
    assert "a\\u202eb" in html.paragraph("a\u202eb")


def test_a_case_that_differs_from_its_cell_is_an_error(tmp_path, monkeypatch):
    monkeypatch.delenv("ISRLIB_STRICT", raising=False)
    page = Page("c", tmp_path, {"parameters": {"size": "test"}})
    shown, scores = [], pd.DataFrame({"method": ["lp", "isr"], "weat": [0.1, 0.2]})
    monkeypatch.setattr(page, "say", shown.append)
    page.confirm(0.2, scores, "weat", method="isr")
    assert shown == ["A check: the case worked above and the full experiment both give 0.2000."]
    with pytest.raises(IsrError, match="its cell of the table is 0.1"):
        page.confirm(0.2, scores, "weat", method="lp")
    page.record["parameters"]["size"] = "quick"  # a reader's run goes on, and is told
    monkeypatch.setattr(page, "note", lambda heading, text: shown.append(heading))
    page.confirm(0.2, scores, "weat", method="lp")
    assert shown[-1] == "These differ:"


def test_the_gap_to_the_paper_by_hand(tmp_path):
    ours = pd.DataFrame({"method": ["original", "isr", "leace"], "value": [0.71, 0.326, 9.0], "reading": "as run"})
    ours["group"] = "gender + pleasant-unpleasant"
    record = {"embedding": "mine", "parameters": {"size": "quick"}, "note": ""}
    write_result(tmp_path, "weat-table-01", paper.beside("table-01", ours), record)
    rows = overview.tables(tmp_path)
    assert rows.loc["Table 1"].tolist()[2:] == ["mine, size quick", "0.200 as run (2 cells)"]
    assert (len(rows), (rows["run on"] == "not run").sum()) == (28, 27)


def test_a_table_of_iterations_keeps_the_cells_that_the_paper_has():
    ours = pd.DataFrame({"iteration": [0, 5, 0], "score": "WEAT", "method": ["isr", "isr", "lp"], "value": [1, 2, 3]})
    ours["reading"] = "as run"
    assert paper.cells_of(2, ours).empty and len(paper.cells_of(2, ours.assign(iteration=10))) == 2
    added = paper.with_iterations(ours, [2], ["score", "method"]).iloc[3:]
    assert added[["reading", "iteration", "method", "value"]].to_numpy().tolist() == [["paper", 10, "isr", 0.026]]


@pytest.mark.parametrize("weak", [False, True])
def test_the_inference_chapter_says_when_a_model_is_too_weak_to_compare(weak):
    runs = {("original", 0): (73, 44, 90), ("lp", 0): (60 if weak else 72, 37, 90)}
    runs["original", 1] = (70, 30, 90)
    names = ("test accuracy", "net neutral", "net contradiction")
    rows = [(*run, *score) for run, values in runs.items() for score in zip(names, values, strict=True)]
    text = findings.inference(pd.DataFrame(rows, columns=["method", "seed", "score", "value"]))
    assert "44.0 with no debiasing, and 37.0 with LP. The seed alone moves it from 30.0 to 44.0 (2 runs)." in text
    assert ("With LP the model learnt the task much less well" in text) == weak


def test_missing_data_gives_a_box_unless_strict(tmp_path, monkeypatch):
    page, shown = Page("c", tmp_path, {}), []
    monkeypatch.setattr(page, "show", shown.append)
    monkeypatch.setenv("ISRLIB_STRICT", "0")
    with page.if_available():
        raise UnavailableError("sembias is missing")
    assert "sembias is missing" in shown[0]
    monkeypatch.setenv("ISRLIB_STRICT", "1")
    with pytest.raises(UnavailableError), page.if_available():
        raise UnavailableError("sembias is missing")


def test_crowded_points_are_each_named_and_no_label_covers_another():
    frame = pd.DataFrame(
        {"method": ["lp", "hd", "sr", "isr", "ioscar"], "x": [0, 0.93, 0.96, 1, 1], "y": [0, 1, 1, 1, 1], "panel": ""}
    )
    (figure,) = charts.scatter(frame, "panel", "x", "y", "", "")
    figure.draw_without_rendering()
    notes = {note.get_text(): note for note in figure.axes[0].texts}
    assert {text: (note.xy[0], bool(note.arrow_patch)) for text, note in notes.items()} == {
        "LP": (0, False),
        "HD": (0.93, True),
        "SR": (0.96, True),
        "ISR, iOSCaR": (1, True),
    }
    boxes = [Text.get_window_extent(note) for note in notes.values()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 4
