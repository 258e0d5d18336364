"""Every method on one footing: the same splits, and five scores of each fit."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from isrlib.book.experiments.downstream import Similarity
from isrlib.book.experiments.settings import BASELINES, ORIGINAL, Group, Settings, group_key
from isrlib.core.geometry import unit
from isrlib.errors import progress
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics.weat import effect_size, sweat

SIMILARITY_SPLITS = 3  # it varies little between splits, and costs the most


def scores(groups: Sequence[Group], settings: Settings, count: int, similarity: Similarity | None) -> pd.DataFrame:
    """As written and by cosine: held-out WEAT and SWEAT, word similarity, distance moved and fitting time."""
    rows = []
    for group in progress(groups, desc="Splits"):
        for number, (train, test) in enumerate(halves(group, count, settings.seed)):
            for method in (ORIGINAL, *settings.methods):
                start = time.process_time()
                transform = settings.fit(train, method)
                seconds = time.process_time() - start
                first, second = applied(transform, test[:2])
                row = {"group": group_key(group), "method": method, "split": number, "fit (ms)": 1000 * seconds}
                row["weat"] = effect_size(first.sides, second.sides)
                row["SWEAT"] = sweat(first.sides, repeats=2, seed=number).mean()
                if similarity and similarity.sets and number < SIMILARITY_SPLITS:
                    moved = similarity.words.through(transform)
                    row["similarity"] = np.mean(list(similarity.correlations(moved).values()))
                    # Between unit vectors, so that HD is not charged for normalising.
                    row["moved"] = np.linalg.norm(unit(moved) - unit(similarity.words.rows), axis=1).mean()
                rows.append(row)
    return pd.DataFrame(rows)


def summary(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """For each method, means over groups. The intervals are 95% bootstraps over splits."""
    rows = {}
    for method, part in frame.groupby("method", sort=False):
        weat = part.pivot_table("weat", "split", "group").to_numpy()
        drawn = weat[np.random.default_rng(seed).integers(len(weat), size=(1000, len(weat)))]
        row: dict[str, float] = {}
        for name, value, spread in (
            ("absolute mean", np.abs(weat.mean(axis=0)).mean(), np.abs(drawn.mean(axis=1)).mean(axis=1)),
            ("mean absolute", np.abs(weat).mean(), np.abs(drawn).mean(axis=(1, 2))),
        ):
            low, high = np.percentile(spread, [2.5, 97.5])
            row |= {name: value, f"{name} low": low, f"{name} high": high}
        others = [name for name in ("SWEAT", "similarity", "moved") if name in part]
        rows[method] = row | part[others].mean().to_dict() | {"fit (ms)": part["fit (ms)"].median()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def against_goals(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """ISR-calibrated beside what it was built to reach, from each run's `summary`."""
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
