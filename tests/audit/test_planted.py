"""The advice on made-up systems whose truth is known. `book/planted.csv` has the same on more seeds."""

import pandas as pd
import pytest

from benchmarks.planted import FAIR, FIXED, HARMFUL, SEEDS, SYSTEMS
from isrlib.files import bundled

TRIED = 20


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.name)
def test_the_advice_is_seldom_wrong_and_no_estimate_is_outside_its_interval(system):
    results = [system.outcome(seed) for seed in range(TRIED)]
    allowed = {FAIR: 1, FIXED: 2}.get(system.truth, 1)
    assert sum(map(system.is_wrong, results)) <= allowed
    for result in results:
        for figures in filter(None, (result.before, result.after)):
            assert figures["interval"][0] <= figures["score"] <= figures["interval"][1]
        if result.verdict == "no bias found":
            assert result.before["interval"][0] <= 0 <= result.before["interval"][1]
        if result.advice == "deploy":
            assert result.cost["at_most"] <= result.cost["limit"]


def test_the_table_in_the_book_is_of_these_systems_and_misses_the_goals_only_where_it_says():
    table = pd.read_csv(bundled("book") / "planted.csv").set_index("System")
    assert list(table.index) == [system.name for system in SYSTEMS]
    missed = table["Wrong"] > table["Truth"].map({FIXED: 0.1}).fillna(0.05) * SEEDS
    assert table["Wrong"][missed].to_dict() == {"Words": 6}  # which the page on verdicts owns up to
    over_the_budget = (table["Truth"] == HARMFUL) & ~table.index.str.contains("random maps")
    assert not table["Wrong"][over_the_budget].any()
