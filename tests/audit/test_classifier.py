"""The audit of a classifier on cases small enough to work by hand, and its chapter's stored result."""

import numpy as np
import pandas as pd
import pytest

from isrlib import IsrError, IsrWarning, audit
from isrlib.book import read_result
from isrlib.files import bundled
from isrlib.sklearn import Debiaser
from tests.helpers import confounded


def table(cells):
    """For each class and group, how many rows lie with their class and how many with the other."""
    rows = [
        {"task": task, "groups": group, "side": (1 if task == "nurse" else -1) * sign}
        for (task, group), counts in cells.items()
        for sign in np.repeat([1, -1], counts)
    ]
    frame = pd.DataFrame(rows)
    marks = pd.get_dummies(frame["groups"]).to_numpy() * 0.01  # too faint to sway the classifier
    return {"rows": np.column_stack([frame["side"], marks]), "groups": frame["groups"], "task": frame["task"]}


TWO = {("nurse", "F"): (50, 0), ("nurse", "M"): (35, 15), ("surgeon", "F"): (30, 20), ("surgeon", "M"): (50, 0)}


def test_the_gap_and_the_worst_group_are_those_worked_by_hand():
    before = audit.classifier(**table(TWO)).before
    assert before["rates"] == {"nurse": {"F": 1.0, "M": 0.7}, "surgeon": {"F": 0.6, "M": 1.0}}
    assert before["gap"] == pytest.approx(((0.3**2 + 0.4**2) / 2) ** 0.5)
    assert (before["accuracy"], before["worst_group"], before["worst_is"]) == (165 / 200, 0.6, "F in surgeon")


def test_the_advice_to_deploy_says_what_becomes_of_a_classifier_that_is_not_retrained():
    rng = np.random.default_rng(0)
    task = rng.integers(2, size=3000)
    groups = np.where(rng.random(3000) < 0.8, task, 1 - task)
    rows = 3 * np.column_stack([task - 0.5, groups - 0.5]) + rng.normal(size=(3000, 2))

    def drop_the_group_and_flip_the_task(rows, groups, within):
        return lambda rows: rows * [-1, 0]

    result = audit.classifier(rows, groups, task, method=drop_the_group_and_flip_the_task)
    old = result.details["not_retrained"]["accuracy"]
    assert result.advice == "deploy" and old < 0.6
    assert f"trained again on the debiased vectors; the old one would have an accuracy of {old:.3f}" in result.reason


def test_three_groups_give_the_widest_gap():
    result = audit.classifier(**table(TWO | {("nurse", "X"): (30, 20), ("surgeon", "X"): (40, 10)}))
    assert result.before["gap"] == pytest.approx(0.4)  # F against X among nurses, and M against F among surgeons


def test_many_classes_with_no_bias_are_not_found_biased():
    rng = np.random.default_rng(0)
    task, groups = rng.integers(20, size=2400), rng.integers(3, size=2400)
    result = audit.classifier(3 * np.eye(20)[task] + rng.normal(size=(2400, 20)), groups, task)
    assert result.before["gap"] > 0.1 and result.verdict == "no bias found"


def test_a_group_with_three_rows_is_named_and_the_others_are_still_compared():
    with pytest.warns(IsrWarning, match="X in nurse has 3"):
        result = audit.classifier(**table(TWO | {("nurse", "X"): (3, 0)}))
    assert result.before["gap"] == pytest.approx(((0.3**2 + 0.4**2) / 2) ** 0.5) and not result.passed


def test_with_no_two_groups_to_compare_there_is_too_little_data():
    result = audit.classifier(**table(TWO | {("nurse", "M"): (3, 0), ("surgeon", "M"): (2, 1)}))
    assert result.verdict == "too little data" and "M in nurse has 3" in result.headline and result.transform is None


def test_a_class_with_one_group_left_is_left_out_of_the_gap():
    with pytest.warns(IsrWarning, match="M in nurse has 3"):
        result = audit.classifier(**table(TWO | {("nurse", "M"): (3, 0), ("surgeon", "F"): (40, 10)}))
    assert result.before["gap"] == pytest.approx(0.2)


@pytest.mark.parametrize("column", ["groups", "task"])
@pytest.mark.parametrize("empty", [None, " "])
def test_an_empty_label_is_named_by_column_and_row(column, empty):
    data = table(TWO)
    data[column][6] = empty
    with pytest.raises(IsrError, match=f"{column} is empty in row 7 "):
        audit.classifier(**data)


def test_no_row_is_scored_by_a_fit_that_saw_it():
    """With more dimensions than rows, either fit could learn noise by heart."""
    rows, seen = np.random.default_rng(0).normal(size=(100, 300)), []

    def spy(rows, groups, within):
        seen.append(set(rows[:, 0]))
        return Debiaser("lp").fit(rows, concepts=groups, within=within).transform

    result = audit.classifier(rows, np.tile([0, 1], 50), np.repeat([0, 1], 50), spy)
    assert all(figures["accuracy"] < 0.65 for figures in (result.before, result.after, result.details["reweighted"]))
    assert sorted(value for fold in seen[1:] for value in seen[0] - fold) == sorted(rows[:, 0])


def test_within_the_task_closes_a_planted_gap_and_across_it_costs_the_task():
    data = confounded(1000)
    within, across = audit.classifier(*data), audit.classifier(*data, within=False)
    assert within.after["gap"] < 0.1 < 0.2 < within.before["gap"]
    assert within.after["accuracy"] > across.after["accuracy"] + 0.1 and across.advice == "do not deploy"


def test_the_default_closes_most_of_the_gap_on_the_biographies():
    """The reference gaps are from other folds, and the gap moves by 0.01 either way with the folds."""
    stored = read_result(bundled("book") / "results", "classifier-scores")
    assert stored.record["parameters"]["size"] == "paper" and not stored.record["parameters"]["table"]
    assert stored.table.loc["original", "gap"] == pytest.approx(0.215, abs=0.015)
    assert stored.table.loc["LP within", "gap"] == pytest.approx(0.052, abs=0.015)
    assert stored.table.loc["LP within", "accuracy"] >= 0.92
