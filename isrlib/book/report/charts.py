"""Figures of scores. Each takes a frame with a row for each score, and gives a panel for each value of `panel`."""

from itertools import cycle
from textwrap import shorten

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from isrlib.book.report.canvas import finished, panels as panels, spread_labels as spread_labels
from isrlib.book.report.names import PALETTE, PAPER, RUN, WRITTEN, colour as colour, pretty

Keys = str | list[str]
_LINE_COLOURS = (PALETTE[6], PALETTE[0], PALETTE[4])  # for lines that are not methods
_STYLES: dict[str, dict[str, str | int]] = {
    WRITTEN: {"linestyle": "-"},
    RUN: {"linestyle": "--"},
    PAPER: {"linestyle": "", "marker": "o", "markersize": 4, "markeredgewidth": 0},
}


def _facets(frame: pd.DataFrame, panel: Keys, height: float, share: str) -> dict[Axes, pd.DataFrame]:
    titles = []
    parts = []
    for key, part in frame.groupby(panel, sort=False):
        titles.append(pretty(key))
        parts.append(part)
    axes = panels(titles, height, share)
    return dict(zip(axes, parts, strict=True))


def _by_method(frame: pd.DataFrame) -> dict[str, object]:
    return {"hue": "method", "palette": {method: colour(method) for method in frame["method"]}, "legend": False}


def curves(
    frame: pd.DataFrame, panel: Keys, *, x: str = "iteration", line: str = "method", y_label: str = "", **layout: object
) -> list[Figure]:
    """`value` against `x`, with a colour for each `line` and a style for a reading. `share=False` frees the scale."""
    keys = frame[line].unique()
    if line == "method":
        shades = {key: colour(key) for key in keys}
        legend_columns = 2
    else:
        shades = dict(zip(keys, cycle(_LINE_COLOURS)))
        legend_columns = 1
    share = layout.get("share", True)
    facets = _facets(frame, panel, height=3.0, share="y" if share else "")
    for axis, part in facets.items():
        for (key, reading), rows in part.groupby([line, "reading"], sort=False):
            label = f"{pretty(key)}, {reading}"
            style = _STYLES[reading]
            sns.lineplot(rows, x=x, y="value", color=shades[key], label=label, errorbar=None, ax=axis, **style)
        axis.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axis.set_ylabel(y_label)
        axis.figure.set_figheight(2.4 + 0.17 * len(axis.lines) / legend_columns)
    return finished(list(facets), legend_columns)


def _method_rows(
    frame: pd.DataFrame, panel: Keys, value: str, x_label: str, *, share: bool, marker: str, marker_size: int
) -> dict[Axes, pd.DataFrame]:
    """Panels with a row for each method, and a mark at its mean."""
    methods = list(frame["method"].unique())
    labels = [shorten(pretty(method), 28, placeholder="...") for method in methods]
    style = {"order": methods, "errorbar": None, "linestyle": "", "marker": marker, "markersize": marker_size}
    facets = _facets(frame, panel, height=1.0 + 0.2 * len(methods), share="x" if share else "")
    for axis, part in facets.items():
        sns.pointplot(part, x=value, y="method", ax=axis, **style, **_by_method(frame))
        if share:
            axis.axvline(0, color="0.7", linewidth=0.8, zorder=0)
        axis.set_yticks(range(len(methods)), labels)
        axis.set(xlabel="", ylabel="")
        axis.figure.supxlabel(x_label, fontsize=9, wrap=True)
    return facets


def intervals(frame: pd.DataFrame, panel: Keys, value: str, x_label: str, **layout: object) -> list[Figure]:
    """Each method's `value`, with the interval from `low` to `high`. `share=False` frees the x-axes."""
    share = bool(layout.get("share", True))
    facets = _method_rows(frame, panel, value, x_label, share=share, marker="o", marker_size=4)
    for axis, part in facets.items():
        places = pd.Index(frame["method"].unique()).get_indexer(part["method"])
        axis.hlines(places, part["low"], part["high"], colors=list(map(colour, part["method"])))
        axis.set_ylim(frame["method"].nunique() - 0.5, -0.5)
    return finished(list(facets))


def strips(frame: pd.DataFrame, panel: Keys, value: str, x_label: str, **layout: object) -> list[Figure]:
    """A dot for each row and a bar at each method's mean. A `chance` column gives a grey band."""
    share = bool(layout.get("share", True))
    facets = _method_rows(frame, panel, value, x_label, share=share, marker="|", marker_size=11)
    for axis, part in facets.items():
        sns.stripplot(part, x=value, y="method", size=3.5, alpha=0.5, jitter=False, ax=axis, **_by_method(frame))
        axis.set(xlabel="", ylabel="")
        if "chance" in part:
            axis.axvspan(-part["chance"].mean(), part["chance"].mean(), color="0.9", zorder=-1)
    return finished(list(facets))


def by_method(frame: pd.DataFrame, panel: Keys, value: str, x_label: str, *, share: bool = True) -> list[Figure]:
    """A row for each method: its interval from `low` to `high`, or else a dot for each score and a bar at their mean.

    A `chance` column gives a grey band. `share=False` frees the x-axes.
    """
    return (intervals if "low" in frame else strips)(frame, panel, value, x_label, share=share)


def scatter(
    frame: pd.DataFrame, panel: Keys, x: str, y: str, x_label: str, y_label: str, *, from_zero: bool = False
) -> list[Figure]:
    """A labelled point for each method. With `from_zero`, the x-axis starts at 0."""
    facets = _facets(frame, panel, height=3.3, share="xy")
    for axis, part in facets.items():
        sns.scatterplot(part, x=x, y=y, ax=axis, zorder=5, **_by_method(frame))
        axis.set(xlabel=x_label, ylabel=y_label)
        axis.margins(0.14)
        if from_zero:
            axis.set_xlim(0, 1.2 * frame[x].max())
    for axis, part in facets.items():
        spread_labels(axis, part[[x, y]].to_numpy(), map(pretty, part["method"]))
    return finished(list(facets))
