"""Those notebooks' tables, in which a key with two parts is one string."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from isrlib.book.experiments.settings import ORIGINAL
from isrlib.book.report import names, paper
from isrlib.book.runner import chapter
from isrlib.embeddings.named import MINILM

JOINT = " | "


class Run(chapter.Run):
    small_model, left_out_of_all = MINILM, ("gated",)

    def compare(self, number: int, ours: Mapping[str, Any], caption: str, quoted: Any = (), **style: Any) -> None:
        if ours := {reading: table for reading, table in ours.items() if not table.empty}:
            methods = [row.split(JOINT)[-1] for row in quoted]
            self.beside_paper(number, _tidy(number, ours), "value", caption, methods, **style)


def start(name: str, namespace: dict[str, Any]) -> Run:
    return Run(name, namespace)


def pretty(key: object) -> str:
    return names.pretty(tuple(str(key).split(JOINT)))


def published(item: int | str) -> pd.DataFrame:
    return _joined(paper.published(item))


def by_reading(frame: pd.DataFrame, value: str, rows: Any, columns: Any) -> dict[str, pd.DataFrame]:
    parts = frame.groupby("reading", sort=False)
    return {reading: _joined(part.pivot_table(value, rows, columns, sort=False)) for reading, part in parts}


def iterations_in(number: int, frame: pd.DataFrame, keys: list[str]) -> dict[str, pd.DataFrame]:
    return by_reading(paper.cells_of(number, frame), "value", "iteration", keys)


def beside(item: int | str, ours: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return paper.beside(item, _tidy(item, ours))


def _joined(table: pd.DataFrame) -> pd.DataFrame:
    keys = ([JOINT.join(map(str, key)) for key in axis.to_frame().to_numpy()] for axis in table.axes)
    return pd.DataFrame(table.to_numpy(float), *keys)


def _tidy(item: int | str, ours: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    keys = [name for axis in paper.published(item).axes for name in axis.names]
    return pd.DataFrame(
        dict(zip(keys, f"{row}{JOINT}{column}".split(JOINT), strict=True), reading=reading, value=value)
        for reading, table in ours.items()
        for (row, column), value in table.stack().items()
    )


def seat(ours: pd.DataFrame, printed: pd.DataFrame) -> str:
    sentences = []
    for model in dict.fromkeys(row.split(" | ")[0] for row in ours.index):
        before, after, text = f"{model} | {ORIGINAL}", f"{model} | isr", ""
        if after in ours.index:
            text = f", and {ours['average'][after]:.3f} after ISR" + (
                f" (the paper has {printed['average'][after]:.3f})" if after in printed.index else ""
            )
        sentences.append(f"{model} averages {ours['average'][before]:.3f}{text}.")
    shared = [row for row in ours.index.intersection(printed.index) if row.endswith(ORIGINAL)]
    if shared:
        gap = (ours.loc[shared].round(3) - printed.loc[shared]).abs().to_numpy().max()
        match = "equal the paper's to three decimals" if gap < 5e-4 else f"differ from the paper's by at most {gap:.3f}"
        sentences.append(f"The unmodified rows {match}.")
    return " ".join(sentences)
