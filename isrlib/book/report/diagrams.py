"""Figures of words and points in a plane."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from itertools import combinations
from math import pi

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isrlib.book.experiments.method import ExplorerEntry, Snapshot
from isrlib.book.report import html
from isrlib.book.report.canvas import finished, panels, spread_labels
from isrlib.book.report.names import pretty
from isrlib.core.geometry import graded_turn
from isrlib.core.vectors import Floats
from isrlib.methods.gated import THRESHOLD

LIST_COLOURS = ("#0072B2", "#56B4E9", "#D55E00", "#E69F00", "#009E73")
LIST_MARKERS = "ooss"
_NOTES = {
    "lp": "LP projects the first concept's direction out of every word, so that its two lists fall on one line.",
    "hd": "HD scales every word to length 1 and projects as LP does, but spares the first concept's own words.",
    "inlp": "INLP projects out one classifier's direction after another, until the first two lists look alike.",
    "oscar": "OSCaR makes one graded rotation, about the origin.",
    "sr": "SR makes one graded rotation, about the centre of the four lists.",
    "ioscar": "iOSCaR repeats a graded rotation about the origin.",
    "iOSCaR, released knot": "This is iOSCaR as the paper's tables ran it. It bends the angle at \u03c0/2 \u2212 "
    "\u03b8 and not at \u03b8, so it turns too far once the arrows are nearly at a right angle.",
    "isr": "ISR repeats a graded rotation about the centre of the four lists.",
    "isr-cosine": "ISR-cosine, which is not in the paper, is ISR with the directions taken from words scaled to length "
    "1. It aims at a WEAT of 0, so these arrows need not end at a right angle.",
    "isr-calibrated": "ISR-calibrated, which is not in the paper, shears past the right angle, for the sake of words "
    "that were not fitted. It can overshoot.",
    "leace": "LEACE makes the smallest linear change after which the first concept's two lists have the same mean.",
    "splince": "SPLINCE erases the first concept as LEACE does, but keeps the second concept's difference of means.",
}


def warped_grid(degrees: float) -> list[Figure]:
    """A grid before and after the graded rotation that takes `degrees` to a right angle."""
    theta = np.radians(degrees)
    circle = np.linspace(-pi, pi, 200)
    line = np.linspace(-1, 1, 201)
    axes = panels(["Before", "After"], 3.5)
    for axis, end in zip(axes, (theta, pi / 2), strict=True):
        for level in np.linspace(-1, 1, 11):
            fixed = np.full_like(line, level)
            for p, q in ((line, fixed), (fixed, line)):
                axis.plot(*graded_turn(p, q, theta, end), color="0.7", linewidth=0.7)
        axis.plot(np.cos(circle), np.sin(circle), color="0.4", linewidth=0.7, linestyle=":")
        for angle, shade, text in ((0, LIST_COLOURS[0], "v\u2081"), (end, LIST_COLOURS[2], "v\u2082")):
            tip = np.array([np.cos(angle), np.sin(angle)])
            axis.annotate("", tip, (0, 0), arrowprops={"color": shade, "width": 1.5, "headwidth": 7})
            axis.text(
                *(1.2 * tip),
                text,
                color=shade,
                fontsize=12,
                ha="center",
                va="center",
                bbox={"color": "white", "pad": 1},
            )
        axis.set(
            aspect="equal",
            xlim=(-1.45, 1.45),
            ylim=(-1.45, 1.45),
            xlabel="along e\u2081",
            ylabel="along e\u2082",
        )
    return finished(axes)


def planes(
    frames: Mapping[str, Snapshot], concepts: Sequence[str], words: Sequence[Sequence[str]] = ()
) -> list[Figure]:
    """A panel for each frame: the four lists, and an arrow from mean to mean for each concept."""
    axes = panels(frames, height=4.9 if words else 3.4, share="xy")
    for axis, (name, frame) in zip(axes, frames.items(), strict=True):
        lists = [np.array(points) for points in frame["points"]]
        for at, points in enumerate(lists):
            axis.scatter(*points.T, color=LIST_COLOURS[at], marker=LIST_MARKERS[at], s=16)
        for at in (0, 2):
            arrow = {"color": LIST_COLOURS[at], "arrowstyle": "-|>", "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
            axis.annotate("", lists[at].mean(axis=0), lists[at + 1].mean(axis=0), arrowprops=arrow)
            axis.plot([], [], color=LIST_COLOURS[at], linewidth=2, label=f"direction of {pretty(concepts[at // 2])}")
        dot = "undefined" if frame["dot"] is None else f"{abs(frame['dot']):.3f}"
        axis.set_title(f"{name}\ndot product {dot}", fontsize=9)
        axis.set(aspect="equal", xlabel="along e\u2081", ylabel="along e\u2082")
        axis.margins(0.3 if words else 0.16, 0.1)
    figures = finished(axes, 1)
    for axis, frame in zip(axes, frames.values(), strict=True):
        labelled: list[Floats] = []
        labels: list[str] = []
        for list_points, list_words in zip(frame["points"], words, strict=False):
            labelled.extend(np.array(list_points[:5]))
            labels.extend(list_words[:5])
        spread_labels(axis, labelled, labels, avoid=np.vstack(frame["points"]))
    return figures


def concept_axes(frame: pd.DataFrame) -> list[Figure]:
    """Listed words on each pair of the first three concept axes, with the outermost named."""
    pairs = list(combinations(frame.columns[:3], 2))
    axes = panels([""] * len(pairs), 3.9)
    for axis, (x, y) in zip(axes, pairs, strict=True):
        for at, (concept, rows) in enumerate(frame.groupby(level=0, sort=False)):
            axis.scatter(
                rows[x],
                rows[y],
                color=LIST_COLOURS[2 * at % 5],
                s=7,
                alpha=0.7,
                linewidths=0,
                label=f"{pretty(concept)} words",
            )
        axis.set(xlabel=f"axis: {pretty(x)}", ylabel=f"axis: {pretty(y)}")
        axis.margins(0.12)
    figures = finished(axes, 1)
    for axis, (x, y) in zip(axes, pairs, strict=True):
        ends = pd.concat([frame.loc[name].sort_values(name).iloc[[0, 1, -2, -1]] for name in (x, y)])
        spread_labels(axis, ends[[x, y]].to_numpy(), ends.index)
    return figures


def gate(scores: pd.DataFrame, named: Sequence[str]) -> list[Figure]:
    """Words by the gate's two scores, with the band in which it opens. Some of them are `named`."""
    (axis,) = panels([""], 4.2)
    for shade, (kind, rows) in zip(LIST_COLOURS[::2], scores.groupby("kind", sort=False), strict=False):
        axis.scatter(rows["lean"], rows["kinship"], color=shade, s=9, alpha=0.7, linewidths=0, label=kind)
    axis.margins(0.08)
    ends, heights = np.array(axis.get_xlim()), axis.get_ylim()
    axis.fill_between(ends, THRESHOLD - 0.5 - ends, THRESHOLD + 0.5 - ends, color="0.85", zorder=0, label="the gate")
    axis.set(xlim=ends, ylim=heights, xlabel="|s\u2081|: unexplained lean", ylabel="s\u2082: likeness to the concept")
    figures = finished([axis])
    shown = scores[scores.index.isin(named)]
    spread_labels(axis, shown[["lean", "kinship"]].to_numpy(), shown.index)
    return figures


def explorer(data: list[ExplorerEntry], caption: str) -> str:
    """A static picture that the book's `explorer.js` turns into a chart, from the data beside it."""
    first = data[0]
    name = "ISR" if "ISR" in first["methods"] else next(iter(first["methods"]))
    steps = first["methods"][name]
    ends = {"Before": steps[0], f"After {name}": steps[-1]}
    still = planes(ends, concepts=first["name"].split(" vs "), words=first["words"])
    picture = html.picture(still, caption, f"The words of {first['name']} in their plane, before and after {name}.")
    known = {pretty(method): note for method, note in _NOTES.items()}
    notes = {method: known.get(method, f"The words before and after {method}.") for method in first["methods"]}
    fields = {"start": name, "notes": json.dumps(notes), "frames": json.dumps(data, separators=(",", ":"))}
    attributes = " ".join(f'data-{key}="{escape(value)}"' for key, value in fields.items())
    return html.block(f'<div class="isr-explorer" {attributes}>{picture}</div>')
