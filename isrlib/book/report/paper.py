"""The paper's printed tables, and ours set beside them.

Each CSV in `published/` is one table as printed, with this library's names for its rows and columns: a line for each
key of the columns, a line with the keys of the rows, and the cells. A blank is a cell that could not be read. Figure 1
holds the two approximate values that the paper's text gives.
"""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from isrlib.book.experiments.settings import PAPER


def name_of(item: int | str) -> str:
    """A table goes by its number, and a figure by a name such as `figure-01`."""
    return f"table-{item:02}" if isinstance(item, int) else item


def published(item: int | str) -> pd.DataFrame:
    """A table as printed. The names of its rows and columns are text."""
    cells = pd.read_csv(Path(__file__).with_name("published") / f"{name_of(item)}.csv", header=None, dtype=str)
    top = int(cells.iloc[:, -1].isna().argmax())
    left = int(cells.iloc[top].count())
    heads = cells.iloc[:top, left:].T.set_axis(cells.iloc[:top, 0].tolist(), axis=1)
    body = cells.iloc[top + 1 :].set_index(list(range(left))).rename_axis(cells.iloc[top, :left].tolist())
    return body.astype(float).set_axis(heads.set_index(list(heads)).index, axis=1)


def tidy(item: int | str, value: str = "value") -> pd.DataFrame:
    """A printed table with a row for each cell, as our own scores have. Its `reading` is `paper`."""
    return published(item).melt(value_name=value, ignore_index=False).dropna().reset_index().assign(reading=PAPER)


def beside(item: int | str, ours: pd.DataFrame, value: str = "value", quoted: Iterable[str] = ()) -> pd.DataFrame:
    """Our scores laid out as a printed table, each row under the paper's where it has one.

    `ours` has a row for each cell, with the table's keys and `reading` among its columns. `quoted` names methods for
    which the paper's rows are shown though we have none.
    """
    printed = published(item)
    rows, columns = list(printed.index.names), list(printed.columns.names)
    ours, theirs = ours.astype(dict.fromkeys(rows + columns, str)), tidy(item, value)
    wanted = {key: {*ours[key], *(quoted if key == "method" else ())} for key in rows + columns}
    both = pd.concat([theirs[theirs[list(wanted)].isin(wanted).all(axis=1)], ours]).rename(
        columns={"reading": "source"}
    )
    for key in rows + columns:  # in our order, or the paper's where it has all our names
        order = theirs[key] if wanted[key] <= set(theirs[key]) else pd.concat([ours[key], both[key]])
        both[key] = pd.Categorical(both[key], order.unique())
    both["source"] = pd.Categorical(both["source"], both["source"].unique())
    return both.pivot_table(value, [*rows, "source"], columns, observed=True)


def cells_of(number: int, ours: pd.DataFrame) -> pd.DataFrame:
    """Those of our rows that have a cell in a printed table."""
    cells = tidy(number).drop(columns=["value", "reading"])
    return ours[pd.MultiIndex.from_frame(ours[list(cells)].astype(str)).isin(pd.MultiIndex.from_frame(cells))]


def with_iterations(frame: pd.DataFrame, numbers: Iterable[int], keys: list[str]) -> pd.DataFrame:
    """Add printed tables of iterations to our scores as one more reading, where the `keys` agree."""
    printed = [tidy(number).astype({"iteration": int}).merge(frame[keys].drop_duplicates()) for number in numbers]
    return pd.concat([frame, *printed], ignore_index=True)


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
    sources = {source: part.droplevel("source") for source, part in table.groupby(level="source", sort=False)}
    if (printed := sources.pop(PAPER, None)) is None:
        return {}
    gaps = {str(source): (part - printed).abs().stack().dropna() for source, part in sources.items()}
    return {source: (float(gap.mean()), len(gap)) for source, gap in gaps.items() if len(gap)}
