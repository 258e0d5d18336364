"""Words in the plane of two concepts, iteration by iteration: the data behind the pictures."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from isrlib.book.experiments.settings import RUN, WRITTEN, Settings, group_label
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.core.geometry import plane
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.methods import applied, label_of
from isrlib.metrics.weat import effect_size


class Snapshot(TypedDict):
    """Two concepts after some number of iterations."""

    points: Sequence[Floats | list[list[float]]]  # for each of the four lists, each word's two coordinates
    dot: float | None
    weat: NotRequired[float]  # only the explorer shows it


class ExplorerEntry(TypedDict):
    """One pair of concepts, as `explorer.js` reads it."""

    name: str
    words: list[tuple[str, ...]]
    methods: dict[str, list[Snapshot]]


def frames(group: ConceptSet, transform: Transform) -> list[Snapshot]:
    """After each iteration: every list's coordinates in the first plane, the dot product and WEAT."""
    e1, e2, _ = plane(group[0].direction(), group[1].direction())
    axes = np.array([e1, e2])
    snapshots = []
    for iteration in range(len(transform.round_ends) + 1):
        first, second = applied(transform.after(iteration), group[:2])
        points = [(side @ axes.T).round(4).tolist() for side in (*first.sides, *second.sides)]
        dot = dot_products([first, second])[0]
        weat = effect_size(first.sides, second.sides)
        snapshots.append(Snapshot(points=points, dot=dot, weat=weat))
    return snapshots


def explorer_data(groups: Sequence[ConceptSet], settings: Settings) -> list[ExplorerEntry]:
    """For each group: its words, and each method's frames. iOSCaR also appears as run."""
    runs = {label_of(method): (method, WRITTEN) for method in settings.methods}
    if "ioscar" in settings.methods:
        runs["iOSCaR, released knot"] = ("ioscar", RUN)
    entries = []
    for concepts in groups:
        by_method = {}
        for name, (method, reading) in runs.items():
            transform = settings.fit(concepts, method, reading)
            by_method[name] = frames(concepts, transform)
        words = [side for concept in concepts[:2] for side in concept.words]
        entries.append(ExplorerEntry(name=group_label(concepts), words=words, methods=by_method))
    return entries
