"""The paper's printed tables, and ours set beside them.

Each CSV in `published/` is one table as printed, with this library's names for its rows and
columns. A blank is a cell that our copy of the paper has lost. Figure 1 holds the two
approximate values that its description gives.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

PAPER = "paper"


def name_of(item: int | str) -> str:
    """A table goes by its number, and a figure by a name such as `figure-01`."""
    return f"table-{item:02}" if isinstance(item, int) else item


def published(item: int | str) -> pd.DataFrame:
    """A table as printed, with text for its row and column names."""
    file = Path(__file__).with_name("published") / f"{name_of(item)}.csv"
    frame = pd.read_csv(file, index_col=0, converters={0: str})
    return frame.set_axis(frame.index.map(str))


def _joined(frame: pd.DataFrame, keys: str | list[str]) -> pd.Series:
    return frame[[keys] if isinstance(keys, str) else keys].astype(str).agg(" | ".join, axis=1)


def by_reading(
    frame: pd.DataFrame, value: str, rows: str | list[str], columns: str | list[str]
) -> dict[str, pd.DataFrame]:
    """A tidy frame as one wide table for each reading. Several keys are joined with " | "."""
    if frame.empty:
        return {}
    keyed = pd.DataFrame(
        {"row": _joined(frame, rows), "column": _joined(frame, columns), "value": frame[value].astype(float)}
    )
    name = rows if isinstance(rows, str) else " | ".join(rows)
    return {
        str(reading): part.pivot_table("value", "row", "column", sort=False).rename_axis(index=name, columns=None)
        for reading, part in keyed.groupby(frame["reading"], sort=False)
    }


def beside(item: int | str, ours: Mapping[str, pd.DataFrame], quoted: tuple[str, ...] = ()) -> pd.DataFrame:
    """Our rows and columns, each row under the paper's where it has one. `quoted` adds rows of the paper's."""
    printed = published(item)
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


def iterations_in(number: int, frame: pd.DataFrame, keys: list[str]) -> dict[str, pd.DataFrame]:
    """Our values for the cells of a published table of iterations, whose columns are `keys`, joined."""
    printed = published(number)
    same = _joined(frame, keys).isin(printed.columns) & frame["iteration"].astype(str).isin(printed.index)
    return by_reading(frame[same], "value", "iteration", keys)


def with_iterations(frame: pd.DataFrame, numbers: Iterable[int], keys: list[str]) -> pd.DataFrame:
    """Add such tables to a tidy frame as one more reading, where it has the same columns."""
    have = set(_joined(frame, keys))
    rows = [
        {"reading": PAPER, "iteration": int(iteration), "value": value}
        | dict(zip(keys, column.split(" | "), strict=True))
        for table in map(published, numbers)
        for column in table.columns
        for iteration, value in table[column].dropna().items()
        if column in have
    ]
    return pd.concat([frame, pd.DataFrame(rows)], ignore_index=True) if rows else frame


def headline(own: pd.DataFrame) -> pd.DataFrame:
    """Mean absolute WEAT of each method, under the paper's if it has all the same pairs."""
    ours = own.pivot_table("weat", "reading", "method", sort=False)
    printed = pd.concat([published(1), published(3)])
    if own["group"].isin(printed.index).all():
        means = printed.loc[own["group"].unique()].mean().reindex(ours.columns).to_frame(PAPER).T
        ours = pd.concat([means, ours])
    return ours.rename_axis("source")


def distance(table: pd.DataFrame) -> dict[str, tuple[float, int]]:
    """For each of our sources in a table from `beside`: the mean absolute gap to the paper, and over how many cells."""
    sources = dict(list(table.groupby(level=1, sort=False)))
    if PAPER not in sources:
        return {}
    printed = sources.pop(PAPER).droplevel(1)
    gaps = {str(source): (part.droplevel(1) - printed).abs().stack().dropna() for source, part in sources.items()}
    return {source: (float(gap.to_numpy().mean()), len(gap)) for source, gap in gaps.items() if len(gap)}
