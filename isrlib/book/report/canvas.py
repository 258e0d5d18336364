"""The look that all figures share."""

from collections.abc import Iterable, Sequence
from textwrap import fill
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

WIDTH = 3.6  # inches: at a phone's width, a panel's labels are then about 12 pixels high

sns.set_theme(style="ticks", font="DejaVu Sans", font_scale=0.85)
# No mathtext, so that a word such as $x$ stays a word.
mpl.rcParams.update(
    {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
)


def panels(titles: Iterable[str], height: float = 2.7, share: str = "") -> list[Any]:
    """An axis for each title, each in a figure of its own. `share` is `x`, `y` or `xy`."""
    axes: list[Any] = []
    for title in titles:
        shared = {f"share{along}": axes[0] for along in share if axes}
        axes.append(Figure(figsize=(WIDTH, height), layout="constrained").add_subplot(**shared))
        axes[-1].set_title(fill(title, 32, max_lines=3), fontsize=9)
    return axes


def finished(axes: Sequence[Any], columns: int = 2) -> list[Figure]:
    """The panels' figures, each with its legend below it."""
    for axis in axes:
        handles, labels = axis.get_legend_handles_labels()
        if labels:
            axis.legend().remove()
            axis.figure.legend(handles, labels, loc="outside lower center", ncols=columns, fontsize=8, columnspacing=1)
    return [axis.figure for axis in axes]


def spread_labels(axis: Any, points: Any, texts: Any, size: float = 8.5) -> None:
    """Label points, each on the first side where it covers no other label. Those with no room stay bare."""
    axis.figure.draw_without_rendering()
    taken: list[Any] = []
    halo = [withStroke(linewidth=1.5, foreground="white")]
    sides = [(4, 2, "left", "bottom"), (4, -2, "left", "top"), (-4, 2, "right", "bottom"), (-4, -2, "right", "top")]
    sides += [(x * 2, y * 6, h, v) for x, y, h, v in sides]
    for point, text in zip(points, texts, strict=True):
        for x, y, horizontal, vertical in sides:
            note = axis.annotate(
                text,
                point,
                (x, y),
                textcoords="offset points",
                ha=horizontal,
                va=vertical,
                fontsize=size,
                in_layout=False,
                path_effects=halo,
            )
            extent = note.get_window_extent()
            if not extent.count_overlaps(taken) and 0 < extent.x0 and extent.x1 < axis.bbox.x1 + 8:
                taken.append(extent)
                break
            note.remove()
