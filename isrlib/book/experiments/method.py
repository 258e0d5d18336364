"""Words in the plane of two concepts, iteration by iteration: the data behind the pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from isrlib.book.experiments.settings import RUN, WRITTEN, Settings, group_label
from isrlib.core.concept_vectors import ConceptSet, dot_products
from isrlib.core.geometry import plane
from isrlib.core.transform import Transform
from isrlib.methods import applied, label_of
from isrlib.metrics.weat import effect_size


def frames(group: ConceptSet, transform: Transform) -> list[dict[str, Any]]:
    """After each iteration: every list's coordinates in the first plane, the dot product and WEAT."""
    axes = np.array(plane(group[0].direction(), group[1].direction())[:2])
    result = []
    for iteration in range(len(transform.round_ends) + 1):
        first, second = applied(transform.after(iteration), group[:2])
        points = [(side @ axes.T).round(4).tolist() for side in (*first.sides, *second.sides)]
        result.append(
            {"points": points, "dot": dot_products([first, second])[0], "weat": effect_size(first.sides, second.sides)}
        )
    return result


def explorer_data(groups: Sequence[ConceptSet], settings: Settings) -> list[dict[str, Any]]:
    """For each group: its words, and each method's frames. iOSCaR also appears as run."""
    runs = {label_of(method): (method, WRITTEN) for method in settings.methods}
    if "ioscar" in settings.methods:
        runs["iOSCaR, released knot"] = ("ioscar", RUN)
    return [
        {
            "name": group_label(group),
            "words": [words for concept in group[:2] for words in concept.words],
            "methods": {name: frames(group, settings.fit(group, *run)) for name, run in runs.items()},
        }
        for group in groups
    ]
