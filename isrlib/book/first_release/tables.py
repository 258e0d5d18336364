"""Those notebooks' tables, in which a key with two parts is one string."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from isrlib.book.experiments.settings import ORIGINAL
from isrlib.book.report import names, paper
from isrlib.book.runner import chapter
from isrlib.embeddings.named import MINILM

JOINT = " | "


class Run(chapter.Run):
    small_model = MINILM
    left_out_of_all = ("gated",)

    def compare(
        self, number: int, ours: Mapping[str, pd.DataFrame], caption: str, quoted: Iterable[str] = (), **style: Any
    ) -> None:
        filled = {reading: table for reading, table in ours.items() if not table.empty}
        if filled:
            methods = [row.split(JOINT)[-1] for row in quoted]
            self.beside_paper(number, _tidy(number, filled), "value", caption, methods, **style)


def start(name: str, namespace: dict[str, Any]) -> Run:
    return Run(name, namespace)


def pretty(key: object) -> str:
    return names.pretty(tuple(str(key).split(JOINT)))


def published(item: int | str) -> pd.DataFrame:
    return _joined(paper.published(item))


def by_reading(
    frame: pd.DataFrame, value: str, rows: str | list[str], columns: str | list[str]
) -> dict[str, pd.DataFrame]:
    tables = {}
    for reading, part in frame.groupby("reading", sort=False):
        tables[reading] = _joined(part.pivot_table(value, rows, columns, sort=False))
    return tables


def iterations_in(number: int, frame: pd.DataFrame, keys: list[str]) -> dict[str, pd.DataFrame]:
    return by_reading(paper.cells_of(number, frame), "value", "iteration", keys)


def beside(item: int | str, ours: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return paper.beside(item, _tidy(item, ours))


def _joined(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(table.to_numpy(float), index=_joined_keys(table.index), columns=_joined_keys(table.columns))


def _joined_keys(index: pd.Index) -> list[str]:
    return [JOINT.join(map(str, parts)) for parts in index.to_frame().to_numpy()]


def _tidy(item: int | str, ours: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    printed = paper.published(item)
    key_names = [*printed.index.names, *printed.columns.names]
    cells = []
    for reading, table in ours.items():
        for (row, column), value in table.stack().items():
            parts = f"{row}{JOINT}{column}".split(JOINT)
            keys = dict(zip(key_names, parts, strict=True))
            cells.append(keys | {"reading": reading, "value": value})
    return pd.DataFrame(cells)


def seat(ours: pd.DataFrame, printed: pd.DataFrame) -> str:
    sentences = []
    for model in dict.fromkeys(row.split(JOINT)[0] for row in ours.index):
        before = f"{model}{JOINT}{ORIGINAL}"
        after = f"{model}{JOINT}isr"
        text = f"{model} averages {ours['average'][before]:.3f}"
        if after in ours.index:
            text += f", and {ours['average'][after]:.3f} after ISR"
            if after in printed.index:
                text += f" (the paper has {printed['average'][after]:.3f})"
        sentences.append(f"{text}.")
    shared = [row for row in ours.index.intersection(printed.index) if row.endswith(ORIGINAL)]
    if shared:
        gap = (ours.loc[shared].round(3) - printed.loc[shared]).abs().to_numpy().max()
        match = "equal the paper's to three decimals" if gap < 5e-4 else f"differ from the paper's by at most {gap:.3f}"
        sentences.append(f"The unmodified rows {match}.")
    return " ".join(sentences)
