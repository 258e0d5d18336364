"""What debiasing leaves behind: Gonen and Goldberg's tests, a probe, and the choice of words."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from isrlib.book.experiments.settings import ORIGINAL, WRITTEN, Settings, words_of
from isrlib.book.experiments.word_sample import WordSample
from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.folds import halves
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats, Vectors
from isrlib.errors import IsrError
from isrlib.methods import applied
from isrlib.metrics.weat import of_concepts


def lipstick(vectors: Vectors, neutral: list[str], group: ConceptSet, settings: Settings) -> pd.DataFrame:
    """Gonen and Goldberg's three tests on the words that leant most along the first concept.

    Their counts, for a vocabulary of 26,189 words, are scaled to this one: 2% from each end for
    clustering, 10% for the classifier (a fifth of them to train on), and 0.4% as neighbours.
    The neighbour test is on a seeded sample of words, where theirs is on professions.
    """
    listed = set(words_of(group))
    words = WordSample(vectors, [word for word in neutral if word not in listed])
    count = len(words.rows)
    if count < 100:
        raise IsrError(f"These tests need a vocabulary, and there are only {count} plain English words.")
    lean = unit(words.rows) @ unit(group[0].direction())
    side = lean > np.median(lean)
    to_cluster = _both_ends(lean, max(5, count // 50))
    to_classify = _both_ends(lean, count // 10)

    rng = np.random.default_rng(settings.seed)
    for_training = rng.permutation(len(to_classify)) % 5 == 0
    train = to_classify[for_training]
    test = to_classify[~for_training]
    sample = rng.permutation(count)[:500]

    rows = {}
    for (_, method), transform in settings.fit_all(group, [WRITTEN]).items():
        moved = unit(words.through(transform))
        clusters = KMeans(2, n_init=5, random_state=settings.seed).fit_predict(moved[to_cluster])
        agreement = np.mean(clusters == side[to_cluster])
        neighbours = _nearest(moved, sample, max(5, count // 250))
        neighbours_side = side[neighbours].mean(axis=1)
        classifier = SVC().fit(moved[train], side[train])
        rows[method] = {
            "clustering": max(agreement, 1 - agreement),
            "neighbours": np.corrcoef(lean[sample], neighbours_side)[0, 1],
            "classifier": classifier.score(moved[test], side[test]),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _both_ends(lean: Floats, size: int) -> np.ndarray:
    """The places of the `size` lowest values, then of the `size` highest."""
    order = np.argsort(lean)
    return np.concatenate([order[:size], order[-size:]])


def _nearest(rows: Floats, sample: np.ndarray, count: int) -> np.ndarray:
    """For each place in `sample`, the places of the `count` other unit rows that are closest."""
    closeness = rows[sample] @ rows.T
    closeness[np.arange(len(sample)), sample] = -np.inf
    return np.argpartition(-closeness, count, axis=1)[:, :count]


def recoverable(group: ConceptSet, settings: Settings, count: int) -> pd.DataFrame:
    """Cross-validated accuracy of a linear probe for the first concept, on words that the fit never saw."""
    rows = []
    for train, test in halves(group, count, settings.seed):
        for (_, method), transform in settings.fit_all(train, [WRITTEN]).items():
            moved = applied(transform, test[:1])[0]
            folds = min(5, *map(len, moved.sides))
            right = cross_val_score(LogisticRegression(C=100), unit(moved.rows), moved.labels, cv=folds)
            rows.append({"method": method, "accuracy": right.mean()})
    return pd.DataFrame(rows).groupby("method", sort=False)["accuracy"].agg(["mean", "min", "max"])


def word_choice(group: ConceptSet, settings: Settings, size: int = 8, draws: int = 500) -> pd.DataFrame:
    """WEAT of random short lists drawn from the long ones, before and after ISR on the long ones."""
    versions = {method: applied(settings.fit(group, method), group[:2]) for method in (ORIGINAL, "isr")}
    rng = np.random.default_rng(settings.seed)
    rows = []
    for _ in range(draws):
        chosen = []
        for concept in group[:2]:
            chosen.append([rng.permutation(len(side))[:size].tolist() for side in concept.sides])
        for method, moved in versions.items():
            short = [concept.keep(picks) for concept, picks in zip(moved, chosen, strict=True)]
            rows.append({"method": method, "weat": of_concepts(short)})
    return pd.DataFrame(rows)
