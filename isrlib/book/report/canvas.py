"""The look that all figures share."""

from math import ceil
from textwrap import fill
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

WIDTH = 7.6  # inches: the page's width at the size of its text

sns.set_theme(style="ticks", font="DejaVu Sans", font_scale=0.8)
# No mathtext, so that a word such as $x$ stays a word.
mpl.rcParams.update(
    {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
)


def panels(count: int = 1, columns: int | None = None, height: float = 3.0, **shared: Any) -> tuple[Figure, list[Any]]:
    columns = min(columns or count, count)
    rows = ceil(count / columns)
    figure = Figure(figsize=(WIDTH, height * rows + 0.3), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.set_visible(False)
    return figure, axes[:count]


def title(axis: Any, text: str, width: int = 30) -> None:
    axis.set_title(fill(text, width), fontsize=9)


def legend(figure: Figure, columns: int = 4) -> Figure:
    """One legend below all panels, with each label once."""
    entries = {
        text: handle for axis in figure.axes for handle, text in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)
    return figure


def spread_labels(axis: Any, points: Any, texts: Any, size: float = 7.5) -> None:
    """Label points, each on the first side where it covers no other label. Those with no room stay bare."""
    axis.figure.draw_without_rendering()
    taken: list[Any] = []
    halo = [withStroke(linewidth=2.5, foreground="white")]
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
