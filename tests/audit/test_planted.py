"""The advice on systems drawn at random, whose truth is known. `book/planted.csv` has the same on more seeds."""

import pandas as pd
import pytest

from benchmarks.planted import ALARMS, AMPLE, BIASED, FAIR, HARMFUL, KINDS, WORKS, outcome
from isrlib.files import bundled

RIGHT = {
    FAIR: ("nothing to fix", "get more data"),
    AMPLE: ("nothing to fix",),
    BIASED: ("get more data", *ALARMS),
    WORKS: ("deploy",),
    HARMFUL: ("get more data", "do not deploy"),
}


@pytest.mark.parametrize("name", KINDS)
def test_the_advice_on_one_system_of_each_kind(name):
    wrong = []
    for seed in range(len(KINDS[name])):
        system, result = outcome(name, seed)
        if result.advice not in RIGHT[system.truth]:
            wrong.append(system.truth)
        for figures in filter(None, (result.before, result.after)):
            assert figures["interval"][0] <= figures["score"] <= figures["interval"][1]
        assert result.passed <= (result.advice in ("nothing to fix", "deploy"))
    assert len(wrong) <= 1 and not {BIASED, HARMFUL} & set(wrong)  # the others are wrong up to one time in ten


def test_the_table_in_the_book_meets_the_goals():
    table = pd.read_csv(bundled("book") / "planted.csv", index_col=0)
    shares = table.map(lambda cell: int(cell.split()[0]) / int(cell.split()[2]))
    assert list(table) == list(KINDS) and shares.le([0, 0.02, 0.05, 0.1, 0.1], axis=0).all(axis=None)
