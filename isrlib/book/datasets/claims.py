"""The paper's main claims in its own words, the index of its tables, and where the book keeps its own results."""

import tomllib
from pathlib import Path
from typing import Literal

import pandas as pd

from isrlib.files import bundled

STORED = bundled("book") / "results"


def read(part: Literal["claims", "tables"]) -> pd.DataFrame:
    """A row for each claim, or for each of the paper's tables and its figure. `claims.toml` explains the columns."""
    file = Path(__file__).parents[1] / "report" / "published" / "claims.toml"
    return pd.DataFrame(tomllib.loads(file.read_text(encoding="utf-8"))[part])
