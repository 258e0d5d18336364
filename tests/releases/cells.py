"""A run's result files as plain numbers, each under its table, its row and its column."""

from collections import Counter

import pandas as pd

from isrlib.book.report.results import read_result

UNSTEADY = ("inlp", "fit (ms)")  # INLP's rounds magnify each processor's own rounding


def row_names(table):
    """A row goes by its index, or in a long table by its cells of text. Rows of one name are counted off."""
    labels = table.index.to_frame() if table.index.names != [None] else table.select_dtypes(exclude="number")
    seen, names = Counter(), []
    for cells in labels.to_numpy(object):
        name = " / ".join(map(str, cells))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def cells_of(folder):
    """{table: {row: {column: number}}}, for every result file in a folder."""
    tables = {}
    for file in sorted(folder.glob("*.csv")):
        table = read_result(folder, file.stem).table
        numbers = table.select_dtypes("number").set_axis(row_names(table))
        rows = {
            row: {column: value for column, value in values.items() if pd.notna(value) and _steady(column)}
            for row, values in numbers.astype(float).to_dict("index").items()
            if _steady(row)
        }
        if any(rows.values()):
            tables[file.stem] = rows
    return tables


def _steady(name):
    return not any(word in name.lower() for word in UNSTEADY)
