"""Experiments that today's chapters no longer run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isrlib.book.experiments.settings import RUN, WRITTEN, Group, Settings, group_key
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.methods import applied
from isrlib.metrics import weat


def significance(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """Cosine WEAT as written, with its bootstrap interval and permutation p-values."""
    rows = []
    for group in groups:
        for (_, method), transform in settings.fit_all(group, [WRITTEN]).items():
            targets, attributes = (concept.sides for concept in applied(transform, group[:2]))
            leanings = weat.associations(targets, attributes)
            low, high = weat.interval(targets, attributes, "cosine", 1000, settings.seed)
            one, two, _ = weat.p_values(*leanings, 10_000, settings.seed)
            keys = {"group": group_key(group), "method": method, "weat": weat.standardised(*leanings)}
            rows.append(keys | {"low": low, "high": high, "p one-sided": one, "p two-sided": two})
    return pd.DataFrame(rows)


def centring(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """The mean last dot product with and without a centre, holding iOSCaR's knot of each reading fixed."""
    rows = []
    for reading, knot in ((RUN, "released"), (WRITTEN, "correct")):
        for centred, center in (("yes", None), ("no", "origin")):
            fits = [settings.fit(group, "isr", reading, knot=knot, center=center) for group in groups]
            dot = np.mean([abs(fit.history[-1][0] or 0) for fit in fits])
            rows.append({"reading": reading, "centred": centred, "dot product": dot})
    return pd.DataFrame(rows)


def toy(seed: int, offset: float = 0.0, degrees: float = 40.0) -> Group:
    """Two made-up concepts in two dimensions, `degrees` apart and `offset` away from the origin."""
    rng, angle = np.random.default_rng(seed), np.radians(degrees)
    directions = {"first": np.array([1.0, 0.0]), "second": np.array([np.cos(angle), np.sin(angle)])}
    shift = offset * np.array([-0.6, 0.8])
    return [
        ConceptVectors(name, tuple(shift + sign * along + 0.15 * rng.normal(size=(8, 2)) for sign in (1, -1)))
        for name, along in directions.items()
    ]
