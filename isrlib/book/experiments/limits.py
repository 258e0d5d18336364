"""What debiasing leaves behind: Gonen and Goldberg's tests, a probe, and the choice of words."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from isrlib.book.experiments.settings import WRITTEN, Settings, words_of
from isrlib.book.experiments.word_sample import WordSample
from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.geometry import unit
from isrlib.core.vectors import Vectors
from isrlib.errors import IsrError
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics.weat import of_concepts


def lipstick(vectors: Vectors, neutral: list[str], group: ConceptSet, settings: Settings) -> pd.DataFrame:
    """Gonen and Goldberg's three tests on the words that leant most along the first concept.

    Their counts, for a vocabulary of 26,189 words, are scaled to this one: 2% from each end for
    clustering, 10% for the classifier (a fifth of them to train on), and 0.4% as neighbours.
    The neighbour test is on a seeded sample of words, where theirs is on professions.
    """
    listed = set(words_of(group))
    words = WordSample(vectors, [word for word in neutral if word not in listed])
    count, rng = len(words.rows), np.random.default_rng(settings.seed)
    if count < 100:
        raise IsrError(f"These tests need a vocabulary, and there are only {count} plain English words.")
    lean = unit(words.rows) @ unit(group[0].direction())
    order = np.argsort(lean)
    extreme, wide = (np.r_[order[:size], order[-size:]] for size in (max(5, count // 50), count // 10))
    train, sample = rng.permutation(len(wide)) % 5 == 0, rng.permutation(count)[:500]
    side, near = lean > np.median(lean), max(5, count // 250)
    rows = {}
    for (_, method), transform in settings.fit_all(group, [WRITTEN]).items():
        moved = unit(words.through(transform))
        agreement = np.mean(
            KMeans(2, n_init=5, random_state=settings.seed).fit_predict(moved[extreme]) == side[extreme]
        )
        closeness = moved[sample] @ moved.T
        closeness[np.arange(len(sample)), sample] = -np.inf
        neighbours = side[np.argpartition(-closeness, near, axis=1)[:, :near]].mean(axis=1)
        classifier = SVC().fit(moved[wide[train]], side[wide[train]])
        rows[method] = {
            "clustering": max(agreement, 1 - agreement),
            "neighbours": np.corrcoef(lean[sample], neighbours)[0, 1],
            "classifier": classifier.score(moved[wide[~train]], side[wide[~train]]),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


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
    rng, rows = np.random.default_rng(settings.seed), []
    versions = {method: applied(settings.fit(group, method), group[:2]) for method in ("original", "isr")}
    for _ in range(draws):
        chosen = [[rng.permutation(len(side))[:size].tolist() for side in concept.sides] for concept in group[:2]]
        for method, moved in versions.items():
            short = [concept.keep(picks) for concept, picks in zip(moved, chosen, strict=True)]
            rows.append({"method": method, "weat": of_concepts(short)})
    return pd.DataFrame(rows)
