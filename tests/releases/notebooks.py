"""The code of the first release's notebooks still runs, and gives the same numbers: `make test-release`.

`0.1.0/results.json` has each table's numbers as that release wrote them at size test, in rising order, so that a
table may be laid out anew.
"""

import json
from pathlib import Path

import numpy as np
import papermill
import pytest

from isrlib.book.report.results import read_result
from tests.helpers import steady_numbers

FIRST = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((FIRST / "results.json").read_text())
TRAINED = {"inference": 1.0, "tagging": 0.02}  # training magnifies rounding, which differs between processors
PERCENT = {"sweat-trade-off"}  # compared as shares, so that the tolerance means what it does in the other tables


# That release let rounding break HD's ties in SemBias. These are its figures for those cells, which are now corrected.
for tied in (0.3477, 0.3477, 0.075, 0.075, 0.9, 0.75):
    EXPECTED["downstream"]["downstream-table-15"].remove(tied)


def numbers(folder, name):
    table = read_result(folder, name).table
    if name == "downstream-table-15":
        ours = [method.startswith("hd") and source != "paper" for method, source in table.index]
        table.loc[ours, ["SemBias", "SemBias*"]] = np.nan
    values = steady_numbers(table).to_numpy(float).ravel()
    return np.sort(values[~np.isnan(values)])


@pytest.mark.parametrize("chapter", sorted(file.stem for file in FIRST.glob("notebooks/*.ipynb")))
def test_a_notebook_of_the_first_release_gives_the_same_numbers(chapter, tmp_path):
    parameters = {"size": "test", "output_dir": str(tmp_path)}
    ran = papermill.execute_notebook(FIRST / "notebooks" / f"{chapter}.ipynb", None, parameters, start_timeout=300)
    if "did not run" in json.dumps(ran):
        pytest.skip("Some data cannot be had.")  # with ISRLIB_STRICT=1 the notebook has failed already
    for name, expected in EXPECTED[chapter].items():
        tolerance = TRAINED.get(chapter, 2e-3) * (100 if name in PERCENT else 1)
        np.testing.assert_allclose(numbers(tmp_path, name), expected, atol=tolerance, err_msg=name)
