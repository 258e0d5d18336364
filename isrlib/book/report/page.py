"""A notebook's outputs: shown as HTML, and kept as result files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from isrlib.book.report import html, paper
from isrlib.book.report.results import write_result
from isrlib.errors import UnavailableError
from isrlib.files import atomic


class Page:
    def __init__(self, chapter: str, folder: Path, record: dict[str, Any]) -> None:
        self.chapter, self.folder, self.record = chapter, folder, record

    def show(self, markup: str, glue: str | None = None) -> None:
        """`glue` names the output, so that another page of the book can show it too."""
        metadata = {"scrapbook": {"name": glue, "mime_prefix": ""}} if glue else {}
        display({"text/html": markup}, raw=True, metadata=metadata)

    def say(self, text: str) -> None:
        self.show(html.paragraph(text))

    def note(self, title: str, text: str) -> None:
        self.show(html.box(title, text))

    def keep(self, name: str, frame: pd.DataFrame, **record: Any) -> None:
        """Write a result file. `record` adds to or corrects what is said of its origin."""
        write_result(self.folder, f"{self.chapter}-{name}", frame, self.record | record)

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        *,
        record: Mapping[str, Any] | None = None,
        glue: bool = False,
        **style: Any,
    ) -> None:
        self.keep(name, frame, **(record or {}))
        self.show(html.table(frame, caption, f"{self.chapter}-{name}", **style), name if glue else None)

    def compare(
        self, number: int, ours: Mapping[str, pd.DataFrame], caption: str, quoted: tuple[str, ...] = (), **style: Any
    ) -> None:
        """Our version of one of the paper's tables, row by row under the paper's."""
        if any(not table.empty for table in ours.values()):
            self.table(paper.name_of(number), paper.beside(number, ours, quoted), f"Table {number}. {caption}", **style)

    def figure(self, figure: Figure, caption: str, alt: str, *, name: str | None = None) -> None:
        image = html.png(figure)
        if name:
            with atomic(self.folder / f"{self.chapter}-{name}.png") as partial:
                partial.write_bytes(image)
        self.show(html.block(html.picture(image, caption, alt)))

    @contextmanager
    def if_available(self) -> Iterator[None]:
        """Show a box in place of a section whose data or model cannot be had; an error if strict."""
        try:
            yield
        except UnavailableError as error:
            if os.environ.get("ISRLIB_STRICT", "0") != "0":
                raise
            self.show(html.box("This section did not run.", str(error), "isr-missing"))
