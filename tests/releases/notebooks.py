"""The code of each release's notebooks still runs, and gives the same numbers: `make test-release`.

A release's `results.json` has every number that it wrote at size test, by table, row and column. A later release may
add to a table. `corrected.toml` lists the cells that were wrong, and why.
"""

import json
import re
import tomllib
from pathlib import Path

import papermill
import pytest

from tests.releases.cells import cells_of

HERE = Path(__file__).parent
CORRECTED = tomllib.loads((HERE / "corrected.toml").read_text(encoding="utf-8"))["cells"]
TRAINED = {"inference": 1.0, "tagging": 0.02}  # training magnifies rounding, which differs between processors
PERCENT = {"sweat-trade-off"}  # compared as shares, so that the tolerance means what it does in the other tables


def was_corrected(release, **cell):
    return any(
        release in entry["releases"] and all(re.fullmatch(entry.get(key, ".*"), cell[key]) for key in cell)
        for entry in CORRECTED
    )


def place(row, column):
    """A cell's keys in any order, since release 0.2.0 moved some keys from the columns to the rows."""
    return tuple(sorted(re.split(r" [|/] ", f"{row} / {column}")))


def differences(release, chapter, found):
    expected = json.loads((HERE / release / "results.json").read_text(encoding="utf-8"))[chapter]
    for table, rows in expected.items():
        tolerance = TRAINED.get(chapter, 2e-3) * (100 if table in PERCENT else 1)
        today = {place(row, key): value for row, cells in found.get(table, {}).items() for key, value in cells.items()}
        for row, cells in rows.items():
            for column, then in cells.items():
                moved = today.get(place(row, column))
                now = found.get(table, {}).get(row, {}).get(column, moved)
                changed = now is None or abs(now - then) > tolerance
                if changed and not was_corrected(release, table=table, row=row, column=column):
                    yield f"{table} | {row} | {column}: {then} then, {now} now"


@pytest.mark.parametrize(
    "notebook", sorted(HERE.glob("*/notebooks/*.ipynb")), ids=lambda file: f"{file.parts[-3]}-{file.stem}"
)
def test_a_released_notebook_gives_the_same_numbers(notebook, tmp_path):
    parameters = {"size": "test", "output_dir": str(tmp_path)}
    ran = papermill.execute_notebook(notebook, None, parameters, start_timeout=300, cwd=tmp_path)
    if "did not run" in json.dumps([cell["outputs"] for cell in ran.cells]):
        pytest.skip("Some data cannot be had.")  # with ISRLIB_STRICT=1 the notebook has failed already
    changed = list(differences(notebook.parts[-3], notebook.stem, cells_of(tmp_path)))
    assert not changed, "\n".join(changed)


def test_two_swapped_methods_would_be_noticed():
    tables = json.loads((HERE / "0.2.0" / "results.json").read_text(encoding="utf-8"))["sweat"]
    assert not list(differences("0.2.0", "sweat", tables))
    for cells in tables["sweat-table-07"].values():
        cells["lp"], cells["isr"] = cells["isr"], cells["lp"]
    assert list(differences("0.2.0", "sweat", tables))
