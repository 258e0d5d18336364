"""The chapter's stored tables agree with each other, and bear out its prose."""

import pytest

from isrlib.book import datasets, read_result


def stored(name):
    return read_result(datasets.file("book/results"), f"ablation-{name}").table


def test_at_the_lists_own_length_the_score_by_size_is_the_usual_held_out_score():
    scores = stored("held-out-size").query("reading == 'as written'").pivot_table("value", "words", "method")
    assert scores["isr"][100] == pytest.approx(stored("centres")["held-out WEAT"]["means, correct knot"], abs=1e-4)
    assert scores["isr"][20] > scores["isr"][100] + 0.1
    assert scores["original"].nunique() == 1  # the held-out words are the same for every length


def test_a_shift_changes_the_map_only_without_the_centre():
    moved = stored("far-from-origin")["words moved by"].unstack(sort=False)
    near, shifted = moved.iloc[0], moved.loc["the same, shifted"]
    assert shifted["means"] == pytest.approx(near["means"], abs=1e-5)
    assert shifted["origin"] > 5 * near["origin"]


def test_the_averages_of_seat_are_those_of_the_stored_table_10():
    table = read_result(datasets.file("book/results"), "seat-table-10").table
    for (model, method), value in stored("seat").stack().items():
        assert value == pytest.approx(table["average"][model, method, "as written"], abs=1e-3), (
            "store the chapter ablation again"
        )
