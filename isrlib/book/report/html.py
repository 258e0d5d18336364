"""Outputs as self-contained HTML. All text is escaped here, so users' words stay text."""

import base64
import io
import warnings
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isrlib.book.report.names import pretty
from isrlib.book.report.results import as_csv

_BEST: dict[str, Any] = {"low": np.argmin, "high": np.argmax, "zero": lambda values: np.argmin(np.abs(values))}


def block(body: str, kind: str = "") -> str:
    """The last two classes keep MathJax off words such as $x$."""
    return f'<div class="isr {kind} tex2jax_ignore mathjax_ignore">{body}</div>'


def paragraph(text: str) -> str:
    return block(f"<p>{escape(text)}</p>")


def box(title: str, text: str, kind: str = "isr-note") -> str:
    return block(f"<p><strong>{escape(title)}</strong> {escape(text)}</p>", f"isr-box {kind}")


def command(text: str) -> str:
    return block(f"<pre>{escape(text)}</pre>")


def png(figure: Figure) -> bytes:
    from PIL import Image

    drawn, packed = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(drawn, format="png", dpi=130, facecolor="white")
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        packed, "png"
    )  # a third of the size
    return packed.getvalue()


def picture(image: bytes, caption: str, alt: str) -> str:
    source = "data:image/png;base64," + base64.b64encode(image).decode()
    return f'<figure><img src="{source}" alt="{escape(alt)}"><figcaption>{escape(caption)}</figcaption></figure>'


def table(
    frame: pd.DataFrame,
    caption: str,
    name: str,
    *,
    decimals: int = 3,
    best: str | Mapping[str, str] | None = None,
    folded: bool = False,
    labels: bool = True,
    links: Mapping[str, str] | None = None,
) -> str:
    """A table with its CSV.

    `best` is `low`, `high` or `zero` to mark the best method in each row, or a mapping from
    column to one of those to mark it in each column. With `labels`, names of methods and
    concepts in the index become their labels. `links` turns a cell's text into a link.
    """
    marks, shown = _best_cells(frame, best, decimals), pretty if labels else str

    def cell(value: Any, marked: bool, column: object) -> str:
        if str(column).endswith("-sided") and value < 10**-decimals:  # a p-value is never 0
            return f"<td>&lt;{10**-decimals:.{decimals}f}</td>"
        if isinstance(value, str):
            text = f'<a href="{links[value]}">{escape(value)}</a>' if links and value in links else escape(value)
            return f'<td class="isr-text">{text}</td>'
        text = (
            "\u2013"
            if pd.isna(value)
            else f"{value:,}"
            if isinstance(value, int | np.integer)
            else f"{round(value, decimals) + 0.0:.{decimals}f}"
        )
        return f"<td><strong>{text}</strong></td>" if marked else f"<td>{text}</td>"

    keys = [key if isinstance(key, tuple) else (key,) for key in frame.index]
    head = "".join(f'<th scope="col" class="isr-text">{_heading(level or "")}</th>' for level in frame.index.names)
    head += "".join(
        f'<th scope="col"{"" if pd.api.types.is_numeric_dtype(frame[c]) else " class=isr-text"}>{_heading(c)}</th>'
        for c in frame.columns
    )
    body = ""
    for at, (key, values) in enumerate(zip(keys, frame.itertuples(index=False), strict=True)):
        starts = len(key) == 1 or at == 0 or keys[at - 1][0] != key[0]
        size = (
            next((n for n, other in enumerate(keys[at:]) if other[0] != key[0]), len(keys) - at) if len(key) > 1 else 1
        )
        names = f'<th scope="row" rowspan="{size}">{escape(shown(key[0]))}</th>' if starts else ""
        names += "".join(f'<th scope="row" class="isr-source">{escape(shown(part))}</th>' for part in key[1:])
        cells = "".join(cell(value, marks[at, column], frame.columns[column]) for column, value in enumerate(values))
        body += f"<tr{' class=isr-first' if starts else ''}>{names}{cells}</tr>\n"
    data = base64.b64encode(as_csv(frame).encode()).decode()
    download = f'<a download="{escape(name)}.csv" href="data:text/csv;base64,{data}">CSV</a>'
    grid = (
        '<div class="isr-scroll" '
        f'tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'
    )
    if folded:
        return block(f"<details><summary>{escape(caption)}</summary>{grid}<p>{download}</p></details>")
    return block(f'<p class="isr-caption">{escape(caption)} {download}</p>{grid}')


def _heading(key: object) -> str:
    text = pretty(key)
    return escape(text if text[:4] in ("iOSC", "p on", "p tw") else text[:1].upper() + text[1:])


def _best_cells(frame: pd.DataFrame, best: str | Mapping[str, str] | None, decimals: int) -> np.ndarray:
    """The unmodified embedding is not a method, so it is never marked. Sources compete apart."""
    marks = np.zeros(frame.shape, bool)

    def winners(values: np.ndarray, rule: str) -> np.ndarray:
        values = values.astype(float).round(decimals)
        known = values[~np.isnan(values)]
        return values == known[_BEST[rule](known)] if len(known) > 1 else np.zeros(len(values), bool)

    if isinstance(best, str):
        methods = np.array([column not in ("original", "chance") for column in frame.columns])
        for at, row in enumerate(frame.to_numpy()):
            marks[at, methods] = winners(row[methods], best)
    elif best:
        keys = [key if isinstance(key, tuple) else (key,) for key in frame.index]
        rivals = np.array(
            [
                f"{str(key[0]).rpartition(' | ')[0]} {key[1:]}" if not str(key[0]).endswith("original") else ""
                for key in keys
            ]
        )
        for at, column in enumerate(frame.columns):
            for group in set(rivals) - {""} if column in best else ():
                marks[rivals == group, at] = winners(frame[column].to_numpy()[rivals == group], best[column])
    return marks
