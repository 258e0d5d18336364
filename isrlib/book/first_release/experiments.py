"""Experiments that today's chapters no longer run."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from isrlib.book.experiments.beyond import net_bias, typical_bias
from isrlib.book.experiments.settings import BASELINES, ORIGINAL, RUN, WRITTEN, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.methods import applied
from isrlib.metrics import weat


def significance(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """Cosine WEAT as written, with its bootstrap interval and permutation p-values."""
    rows = []
    for concepts in groups:
        for (_, method), transform in settings.fit_all(concepts, [WRITTEN]).items():
            targets, attributes = (concept.sides for concept in applied(transform, concepts[:2]))
            leanings = weat.associations(targets, attributes)
            low, high = weat.interval(targets, attributes, "cosine", 1000, settings.seed)
            one, two, _ = weat.p_values(*leanings, 10_000, settings.seed)
            keys = {"group": group_key(concepts), "method": method, "weat": weat.standardised(*leanings)}
            rows.append(keys | {"low": low, "high": high, "p one-sided": one, "p two-sided": two})
    return pd.DataFrame(rows)


def centring(groups: Sequence[ConceptSet], settings: Settings) -> pd.DataFrame:
    """The mean last dot product with and without a centre, holding iOSCaR's knot of each reading fixed."""
    rows = []
    for reading, knot in ((RUN, "released"), (WRITTEN, "correct")):
        for centred, center in (("yes", None), ("no", "origin")):
            fits = [settings.fit(concepts, "isr", reading, knot=knot, center=center) for concepts in groups]
            dot = np.mean([abs(fit.history[-1][0] or 0) for fit in fits])
            rows.append({"reading": reading, "centred": centred, "dot product": dot})
    return pd.DataFrame(rows)


def toy(seed: int, offset: float = 0.0, degrees: float = 40.0) -> ConceptSet:
    """Two made-up concepts in two dimensions, `degrees` apart and `offset` away from the origin."""
    rng = np.random.default_rng(seed)
    angle = np.radians(degrees)
    directions = {"first": np.array([1.0, 0.0]), "second": np.array([np.cos(angle), np.sin(angle)])}
    shift = offset * np.array([-0.6, 0.8])
    concepts = []
    for name, along in directions.items():
        first = shift + along + 0.15 * rng.normal(size=(8, 2))
        second = shift - along + 0.15 * rng.normal(size=(8, 2))
        concepts.append(ConceptVectors(name=name, sides=(first, second)))
    return concepts


def split_summary(frame: pd.DataFrame, by: Sequence[str] = ("group", "reading", "method")) -> pd.DataFrame:
    """Over splits: the paper's summary, the mean of absolute values, and the sample deviation."""
    grouped = frame.assign(size=frame["weat"].abs()).groupby(list(by), sort=False)
    return pd.DataFrame(
        {
            "absolute mean": grouped["weat"].mean().abs(),
            "mean absolute": grouped["size"].mean(),
            "deviation": grouped["weat"].std(),
        }
    ).reset_index()


def method_summary(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """For each method, means over groups. The intervals are 95% bootstraps over splits."""
    rows = {}
    for method, part in frame.groupby("method", sort=False):
        weat = part.pivot_table("weat", "split", "group").to_numpy()
        resamples = np.random.default_rng(seed).integers(len(weat), size=(1000, len(weat)))
        row: dict[str, float] = {}
        for name, statistic in {"absolute mean": net_bias, "mean absolute": typical_bias}.items():
            spread = [statistic(weat[splits]) for splits in resamples]
            low, high = np.percentile(spread, [2.5, 97.5])
            row |= {name: statistic(weat), f"{name} low": low, f"{name} high": high}
        others = [name for name in ("SWEAT", "similarity", "moved") if name in part]
        rows[method] = row | part[others].mean().to_dict() | {"fit (ms)": part["fit (ms)"].median()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def against_goals(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """ISR-calibrated beside what it was built to reach, from each run's `method_summary`."""
    rows = {}
    for name, table in results.items():
        own = table.loc["isr-calibrated"]
        baselines = table.loc[table.index.intersection(BASELINES)]
        rows[name] = {
            "absolute mean \xf7 ISR's (goal: at most 0.5)": own["absolute mean"] / table["absolute mean"]["isr"],
            "\xf7 best baseline's (under 1)": own["absolute mean"] / baselines["absolute mean"].min(),
            "mean absolute \xf7 LP's (under 1)": own["mean absolute"] / table["mean absolute"]["lp"],
            "SWEAT \xf7 original (over 0.95)": own["SWEAT"] / table["SWEAT"][ORIGINAL],
        }
        if "similarity" in table:
            rows[name]["change in similarity (within 0.01)"] = own["similarity"] - table["similarity"][ORIGINAL]
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("run")
