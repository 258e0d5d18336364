"""Figures of scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from isrlib.book.experiments.settings import RUN, WRITTEN
from isrlib.book.report.canvas import legend, panels, spread_labels, title
from isrlib.book.report.names import PALETTE, colour, pretty
from isrlib.book.report.paper import PAPER

_STYLES: dict[str, dict[str, Any]] = {
    WRITTEN: {"linestyle": "-"},
    RUN: {"linestyle": "--"},
    PAPER: {"linestyle": "", "marker": "o", "markersize": 3.5, "fillstyle": "none"},
}


def curves(
    frame: pd.DataFrame,
    panel: str,
    *,
    x: str = "iteration",
    line: str = "method",
    y_label: str = "",
    columns: int = 4,
    share: bool = True,
) -> Figure:
    """`value` against `x`: a panel for each `panel`, a colour for each `line`, a style for each reading."""
    parts, lines = list(frame.groupby(panel, sort=False)), list(dict.fromkeys(frame[line]))
    figure, axes = panels(len(parts), columns, 2.7 if len(parts) <= columns else 2.2, sharey=share)
    for axis, (name, part) in zip(axes, parts, strict=True):
        for (key, reading), rows in part.groupby([line, "reading"], sort=False):
            shade = colour(str(key)) if line == "method" else PALETTE[(6, 0, 4)[lines.index(key) % 3]]
            axis.plot(rows[x], rows["value"], color=shade, label=f"{pretty(key)}, {reading}", **_STYLES[str(reading)])
        title(axis, pretty(name), 96 // min(columns, len(parts)))
        axis.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axis.set_xlabel(x)
    for axis in axes[::columns]:
        axis.set_ylabel(y_label)
    return legend(figure, 2 if line != "method" else len(lines))


def _method_rows(frame: pd.DataFrame, panel: str, x_label: str, columns: int, share: bool) -> tuple[Figure, list[Any]]:
    """Panels with a row for each method; and for each panel and method, its axis, row, colour and data."""
    parts, methods = list(frame.groupby(panel, sort=False)), list(dict.fromkeys(frame["method"]))
    figure, axes = panels(len(parts), columns, 0.8 + 0.2 * len(methods), sharey=True, sharex=share)
    cells = []
    for axis, (name, part) in zip(axes, parts, strict=True):
        cells += [(axis, methods.index(m), colour(m), rows) for m, rows in part.groupby("method", sort=False)]
        if share:
            axis.axvline(0, color="0.7", linewidth=0.8, zorder=0)
        if "chance" in part:
            axis.axvspan(-part["chance"].mean(), part["chance"].mean(), color="0.9", zorder=-1)
        axis.set_yticks(range(len(methods)), list(map(pretty, methods)))
        axis.set_ylim(len(methods) - 0.4, -0.6)
        axis.tick_params(labelbottom=True)
        title(axis, pretty(name), 92 // min(columns, len(parts)))
    figure.supxlabel(x_label, fontsize=9)
    return figure, cells


def intervals(
    frame: pd.DataFrame, panel: str, value: str, x_label: str, *, columns: int = 4, share: bool = True
) -> Figure:
    """Each method's `value` with the interval from `low` to `high`, in a panel for each `panel`."""
    figure, cells = _method_rows(frame[[panel, "method", value, "low", "high"]], panel, x_label, columns, share)
    for axis, place, shade, rows in cells:
        axis.hlines([place] * len(rows), rows["low"], rows["high"], colors=shade)
        axis.scatter(rows[value], [place] * len(rows), color=shade, s=16, zorder=3)
    return figure


def strips(frame: pd.DataFrame, panel: str, value: str, x_label: str, *, columns: int = 4) -> Figure:
    """A dot for each row and a bar at each method's mean. A `chance` column gives a grey band."""
    figure, cells = _method_rows(frame, panel, x_label, columns, True)
    for axis, place, shade, rows in cells:
        axis.scatter(rows[value], place + np.linspace(-0.2, 0.2, len(rows)), color=shade, s=8, alpha=0.75, linewidths=0)
        axis.vlines(rows[value].mean(), place - 0.35, place + 0.35, color="black", linewidth=1)
    return figure


def scatter(frame: pd.DataFrame, panel: str, x: str, y: str, x_label: str, y_label: str) -> Figure:
    """A labelled point for each method."""
    parts = list(frame.groupby(panel, sort=False))
    figure, axes = panels(len(parts), 3, 3.3, sharex=True, sharey=True)
    for axis, (name, part) in zip(axes, parts, strict=True):
        axis.scatter(part[x], part[y], color=list(map(colour, part["method"])), s=36, zorder=3)
        axis.margins(0.14)
        title(axis, pretty(name))
    figure.supxlabel(x_label, fontsize=9)
    figure.supylabel(y_label, fontsize=9)
    for axis, (_, part) in zip(axes, parts, strict=True):
        spread_labels(axis, part[[x, y]].to_numpy(), map(pretty, part["method"]), 8)
    return figure


def histograms(frame: pd.DataFrame, value: str, x_label: str, y_label: str) -> Figure:
    figure, (axis,) = panels(height=2.6)
    edges = np.histogram_bin_edges(frame[value], 40)
    for method, rows in frame.groupby("method", sort=False):
        axis.hist(rows[value], edges, color=colour(str(method)), alpha=0.6, label=pretty(method))
    axis.set(xlabel=x_label, ylabel=y_label)
    return legend(figure)


def before_and_after(frame: pd.DataFrame, x_label: str, method: str = "isr") -> Figure:
    """For each row, a line from its `before` to its `after`."""
    rows = frame.sort_values("before")
    figure, (axis,) = panels(height=0.9 + 0.2 * len(rows))
    places = range(len(rows))
    axis.hlines(places, rows["before"], rows["after"], color="0.75")
    for when, shade in (("before", colour("original")), ("after", colour(method))):
        axis.scatter(rows[when], places, color=shade, label=when, zorder=3)
    axis.axvline(0, color="0.7", linewidth=0.8, zorder=0)
    axis.set_yticks(places, list(map(str, rows.index)))
    axis.set_xlabel(x_label)
    axis.margins(y=0.6 / len(rows))
    return legend(figure)
