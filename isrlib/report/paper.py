"""The paper's printed tables, and ours set beside them.

Each CSV in `published/` is one table as printed, with this library's names for its rows and
columns. A blank is a cell that our copy of the paper has lost. Figure 1 holds the two
approximate values that its description gives.
"""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

PAPER = "paper"


def published(name: str) -> pd.DataFrame:
    """A table such as `table-03`, with text for its row and column names."""
    frame = pd.read_csv(Path(__file__).with_name("published") / f"{name}.csv", index_col=0, converters={0: str})
    return frame.set_axis(frame.index.map(str))


def by_reading(
    frame: pd.DataFrame, value: str, rows: str | list[str], columns: str | list[str]
) -> dict[str, pd.DataFrame]:
    """A tidy frame as one wide table for each reading. Several keys are joined with " | "."""

    def key(names: str | list[str]) -> pd.Series:
        return frame[[names] if isinstance(names, str) else names].astype(str).agg(" | ".join, axis=1)

    if frame.empty:
        return {}
    keyed = pd.DataFrame({"row": key(rows), "column": key(columns), "value": frame[value].astype(float)})
    name = rows if isinstance(rows, str) else " | ".join(rows)
    return {
        str(reading): part.pivot_table("value", "row", "column", sort=False).rename_axis(index=name, columns=None)
        for reading, part in keyed.groupby(frame["reading"], sort=False)
    }


def beside(name: str, ours: Mapping[str, pd.DataFrame], quoted: tuple[str, ...] = ()) -> pd.DataFrame:
    """Our rows and columns, each row under the paper's where it has one. `quoted` adds rows of the paper's."""
    printed = published(name)
    columns = list(dict.fromkeys(column for table in ours.values() for column in table.columns))
    keys = list(dict.fromkeys(row for table in ours.values() for row in table.index))
    if quoted or set(keys) >= set(printed.index) and not printed.index[0].isdigit():
        keys = [
            *(row for row in printed.index if row in keys or row in quoted),
            *(row for row in keys if row not in printed.index),
        ]
    sources = {PAPER: printed.reindex(columns=columns).dropna(how="all"), **ours}
    rows = {(row, source): table.loc[row] for row in keys for source, table in sources.items() if row in table.index}
    return (
        pd.DataFrame.from_dict(rows, orient="index")
        .reindex(columns=columns)
        .rename_axis([printed.index.name, "source"])
    )


def distance(table: pd.DataFrame) -> dict[str, tuple[float, int]]:
    """For each of our sources in a table from `beside`: the mean absolute gap to the paper, and over how many cells."""
    sources = dict(list(table.groupby(level=1, sort=False)))
    if PAPER not in sources:
        return {}
    printed = sources.pop(PAPER).droplevel(1)
    gaps = {str(source): (part.droplevel(1) - printed).abs().stack().dropna() for source, part in sources.items()}
    return {source: (float(gap.to_numpy().mean()), len(gap)) for source, gap in gaps.items() if len(gap)}
