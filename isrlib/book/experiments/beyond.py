"""Every method on one footing: the same splits, and five scores of each fit."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from isrlib.book.experiments.downstream import Similarity
from isrlib.book.experiments.settings import ORIGINAL, Settings, group_key
from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.folds import divided, halves
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats, loose
from isrlib.errors import IsrError, progress
from isrlib.methods import applied
from isrlib.metrics.weat import effect_size, of_concepts, sweat

SIMILARITY_SPLITS = 3  # it varies little between splits, and costs the most


def scores(groups: Sequence[ConceptSet], settings: Settings, count: int, similarity: Similarity | None) -> pd.DataFrame:
    """As written and by cosine: held-out WEAT and SWEAT, word similarity, distance moved and fitting time."""
    rows = []
    for concepts in progress(groups, desc="Splits"):
        for number, (train, test) in enumerate(halves(concepts, count, settings.seed)):
            for method in (ORIGINAL, *settings.methods):
                start = time.process_time()
                transform = settings.fit(train, method)
                seconds = time.process_time() - start
                first, second = applied(transform, test[:2])
                row = {"group": group_key(concepts), "method": method, "split": number, "fit (ms)": 1000 * seconds}
                row["weat"] = effect_size(first.sides, second.sides)
                row["SWEAT"] = sweat(first.sides, repeats=2, seed=number).mean()
                if similarity and similarity.sets and number < SIMILARITY_SPLITS:
                    moved = similarity.words.through(transform)
                    correlations = similarity.correlations(moved)
                    row["similarity"] = np.mean(list(correlations.values()))
                    # Between unit vectors, so that HD is not charged for normalising.
                    distances = np.linalg.norm(unit(moved) - unit(similarity.words.rows), axis=1)
                    row["moved"] = distances.mean()
                rows.append(row)
    return pd.DataFrame(rows)


def net_bias(weat: Floats) -> float:
    """Of a row for each split and a column for each group: the size of a group's mean, averaged over groups."""
    return float(np.abs(weat.mean(axis=0)).mean())


def typical_bias(weat: Floats) -> float:
    return float(np.abs(weat).mean())


def by_method(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """From `scores`: each method's net and typical bias, with 95% bootstraps over the splits, and its costs."""
    rows = {}
    for method, part in frame.groupby("method", sort=False):
        weat = part.pivot_table("weat", "split", "group").to_numpy()
        row: dict[str, float] = {}
        for name, statistic in {"net bias": net_bias, "typical bias": typical_bias}.items():
            low, high = _interval(weat, statistic, seed)
            row |= {name: statistic(weat), f"{name} low": low, f"{name} high": high}
        costs = part.filter(["SWEAT", "similarity", "moved"]).mean().to_dict()
        rows[method] = row | costs | {"fit (ms)": part["fit (ms)"].median()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def _interval(weat: Floats, statistic: Callable[[Floats], float], seed: int) -> tuple[float, float]:
    if len(weat) < 2:
        return np.nan, np.nan
    splits = np.arange(len(weat))
    rng = np.random.default_rng(seed)
    drawn = bootstrap([splits], lambda at: statistic(weat[at]), n_resamples=1000, method="percentile", random_state=rng)
    return drawn.confidence_interval


def in_order(groups: Sequence[ConceptSet], settings: Settings) -> pd.Series:
    """Each method's typical bias when the first half of each list trains and the second half tests.

    A word that trains in one list is left out of the test in every other.
    """
    rows = []
    for concepts in groups:
        lists = []
        for concept in concepts:
            for side in concept.words:
                lists.append([loose(word) for word in side])
        trained = {word for words in lists for word in words[: len(words) // 2]}
        unseen = [np.array([word not in trained for word in words]) for words in lists]
        if not all(mask.any() for mask in unseen):
            raise IsrError(f"The lists of {group_key(concepts)} overlap too much to split in order. Add words.")
        second_halves = [np.arange(len(words)) >= len(words) // 2 for words in lists]
        train, _ = divided(concepts, second_halves)
        _, test = divided(concepts, unseen)
        row = {}
        for method in (ORIGINAL, *settings.methods):
            transform = settings.fit(train, method)
            row[method] = of_concepts(applied(transform, test[:2]))
        rows.append(row)
    return pd.DataFrame(rows).abs().mean()
