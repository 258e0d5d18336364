"""The look that all figures share."""

from collections.abc import Iterable, Sequence
from itertools import product
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

WIDTH = 3.6  # inches: at a phone's width, a panel's labels are then about 12 pixels high

_WAYS = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1)])  # where a label may stand
_LINE = {"arrowstyle": "-", "color": "0.45", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2.5}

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


def spread_labels(axis: Any, points: Any, texts: Any, size: float = 8.5, avoid: Any = ()) -> None:
    """Label points, covering no other label, none of them, and none of the points to `avoid`.

    A label that could be another point's gets a line. Points that coincide share a label, and one with no room for a
    label stays bare.
    """
    axis.figure.draw_without_rendering()
    scale, texts = axis.figure.dpi / 72, list(texts)  # dots to a point
    places = axis.transData.transform(np.reshape([*points, *avoid], (-1, 2)))
    taken = [Bbox([place - 3 * scale, place + 3 * scale]) for place in places]
    apart = np.linalg.norm(places[: len(texts), None] - places, axis=2) / scale
    named_with = [int(np.argmax(row < 2.5)) for row in apart]
    for at in dict.fromkeys(named_with):
        text = fill(", ".join(text for text, first in zip(texts, named_with, strict=True) if first == at), 22)
        sample, others = axis.text(0, 0, text, fontsize=size), apart[at] >= 2.5
        half = sample.get_window_extent().size / 2
        sample.remove()
        for reach, way in product((12, 24, 36, 50) if (apart[at, others] < 14).any() else (4, 12, 24, 36), _WAYS):
            corner = places[at] + way * reach * scale / np.linalg.norm(way)
            middle = corner + way * half
            box, line = Bbox([middle - half, middle + half]), np.linspace(places[at], corner, 12)[1:]
            inside = all(axis.bbox.padded(2).contains(*end) for end in box.get_points())
            crosses = (np.linalg.norm(line[:, None] - places[others], axis=2) < 3 * scale).any()
            if inside and not crosses and not box.count_overlaps(taken):
                axis.annotate(
                    text,
                    points[at],
                    (middle - places[at]) / scale,
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    fontsize=size,
                    in_layout=False,
                    path_effects=[withStroke(linewidth=1.5, foreground="white")],
                    arrowprops=_LINE | {"relpos": (1 - way) / 2} if reach > 4 else None,
                )
                taken.append(box.padded(scale))
                break
