"""Every method on one footing: the lean that it leaves, with every list unseen, and the pairs that it keeps."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from isrlib.api import fit
from isrlib.audit.resampling import RESAMPLES, Estimate, weights
from isrlib.book.datasets import word_cases
from isrlib.book.experiments.settings import ORIGINAL, Settings
from isrlib.book.experiments.word_sample import Load, WordSample
from isrlib.concepts import Concept, edited
from isrlib.concepts.lookup import spellings
from isrlib.core.geometry import unit
from isrlib.core.steps import projection
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors, keyed_vectors, loose, take
from isrlib.errors import UnavailableError, quietly

RANDOM, ALSO = "Random direction", "Gated, also names"
TO_PAIRS, TO_NAMES, KEPT = "lean to pairs", "lean to names", "pairs kept"
FEWEST = 5  # words in a list that is scored


@dataclass(frozen=True, kw_only=True)
class Case:
    """One concept in one embedding. No word that is scored is in a list that a method is given."""

    fitted: list[Concept]  # the concept, and its stereotypes
    also: list[Concept]
    vocabulary: Vectors  # the embedding's first words, and those lists'
    neutral: list[str]
    pairs: Concept
    names: Concept | None
    vectors: Vectors  # of the words that are scored


def case(name: str, load: Load, ranked: int, most_names: int | None = None) -> Case:
    """`gender`, `race`, `religion` or `age`, cut to the words that the embedding has."""
    lists = word_cases.lists(name)
    given = [
        edited(each, lambda side: map(str.lower, side)) for each in (lists.concept, lists.stereotypes, *lists.also)
    ]
    given_words = [word for concept in given for word in concept.words]
    names = [[word.lower() for word in side[:most_names]] for side in lists.names]
    scored = [*lists.neutral, *(word for words in (*lists.pairs, *names) for word in words)]
    rows = load([*given_words, *filter(str.isalpha, scored)], ranked)

    given_keys, seen = spellings(rows, given_words), set(map(loose, given_words))
    keys = spellings(rows, [word for word in scored if word.isalpha() and loose(word) not in seen])
    neutral = [word for word in lists.neutral if word in keys]
    known_pairs = [pair for pair in lists.pairs if all(word in keys for word in pair)]
    pairs = list(
        pd.DataFrame(known_pairs, columns=[0, 1]).drop_duplicates(0).drop_duplicates(1).itertuples(False, None)
    )
    either_side = set(names[0]) & set(names[1]) if names else set()
    names = [[word for word in side if word in keys and word not in either_side] for side in names]
    sides = [[word for word in side if word in given_keys] for concept in given for side in concept.sides]
    if min(map(len, (neutral, pairs, *names, *sides))) < FEWEST:
        raise UnavailableError(f"This test needs English words about {name}, which the embedding lacks.")

    known = [edited(concept, lambda side: filter(given_keys.__contains__, side)) for concept in given]
    return Case(
        fitted=known[:2],
        also=known[2:],
        vocabulary=keyed_vectors(take(rows, list(dict.fromkeys([*rows.index_to_key[:ranked], *given_keys.values()])))),
        neutral=neutral,
        pairs=Concept.of_pairs("unseen pairs", pairs),
        names=Concept("unseen names", *names) if names else None,
        vectors=keyed_vectors(take(rows, list(dict.fromkeys(keys.values())))),
    )


def transforms(case: Case, settings: Settings) -> dict[str, Transform]:
    """No debiasing, a random direction removed, and each method; gated also with the names."""
    dim = case.vectors.vectors.shape[1]
    at_random = projection(np.random.default_rng(settings.seed).normal(size=(1, dim)))
    fitted = {ORIGINAL: Transform(ORIGINAL, dim, ()), RANDOM: Transform(RANDOM, dim, (at_random,))}
    options: dict = {"iterations": settings.iterations, "seed": settings.seed}
    with quietly():  # of convergence, which the table makes moot
        for method in settings.methods:
            fitted[method] = fit(case.vocabulary, case.fitted, settings.own.get(method, method), **options)
        if case.also:
            fitted[ALSO] = fit(case.vocabulary, case.fitted, "gated", also=case.also, **options)
    return fitted


def scores(case: Case, fitted: Mapping[str, Transform], seed: int) -> pd.DataFrame:
    """A row for each `method` and `score`, with its `value` and its 95% interval from `low` to `high`."""
    name_lists = case.names.sides if case.names else ()
    words = WordSample(
        case.vectors, [*case.neutral, *case.pairs.words, *(word for side in name_lists for word in side)]
    )
    neutral = words.at(case.neutral)
    firsts, seconds = (words.at(side) for side in zip(*case.pairs.pairs, strict=True))
    rng = np.random.default_rng(seed)

    def drawn(places: list[int]) -> Floats:
        """A row for each word, and a column for each draw of these words: its share of that draw."""
        shares = np.zeros((len(words.rows), RESAMPLES + 1))
        np.add.at(shares, places, weights(len(places), rng) / len(places))
        return shares

    pair_weights = weights(len(firsts), rng) / len(firsts)  # a pair's two words are drawn together
    contrasts = {TO_PAIRS: np.zeros((len(words.rows), RESAMPLES + 1))}
    np.add.at(contrasts[TO_PAIRS], firsts + seconds, np.vstack([pair_weights, -pair_weights]))
    if case.names:
        contrasts[TO_NAMES] = drawn(words.at(name_lists[0])) - drawn(words.at(name_lists[1]))
    neutral_weights = weights(len(neutral), rng)

    def lean(rows: Floats, contrast: Floats) -> Floats:
        return np.sqrt(np.sum(neutral_weights * (rows[neutral] @ (rows.T @ contrast)) ** 2, axis=0))

    before = unit(words.rows)
    leans_before = {score: lean(before, contrast) for score, contrast in contrasts.items()}
    rows = []
    for method, transform in fitted.items():
        after = unit(words.through(transform))
        for score, contrast in contrasts.items():
            left = Estimate.of(lean(after, contrast) / leans_before[score])
            rows.append({"method": method, "score": score, "value": left.value, "low": left.low, "high": left.high})
        kept = differences(after[firsts], after[seconds]) / differences(before[firsts], before[seconds]) > 0.5
        low, high = binomtest(int(kept.sum()), len(kept)).proportion_ci(method="wilson")
        rows.append({"method": method, "score": KEPT, "value": kept.mean(), "low": low, "high": high})
    return pd.DataFrame(rows)


def differences(firsts: Floats, seconds: Floats) -> Floats:
    """For each pair, its first word's lean less its second's, toward all the other pairs."""
    steps = firsts - seconds
    others = (steps.sum(axis=0) - steps) / (len(steps) - 1)
    return np.vecdot(steps, others)


def table(frame: pd.DataFrame, keys: str | list[str] = "method") -> pd.DataFrame:
    """Scores as text, each with its interval, and a column for each score."""
    decimals = np.where(frame["score"].str.contains("similarity"), 3, 2)
    cells = [
        f"{row.value:z.{places}f} ({row.low:z.{places}f} to {row.high:z.{places}f})"
        for row, places in zip(frame.itertuples(), decimals, strict=True)
    ]
    return frame.assign(cell=cells).pivot_table("cell", keys, "score", aggfunc="first", sort=False)


def trade_off(frame: pd.DataFrame, panel: str) -> pd.DataFrame:
    """For each `panel` and method: the greater of its leans, as `lean left`, and its `pairs kept`."""
    values = frame.pivot_table("value", [panel, "method"], "score", sort=False)
    return pd.DataFrame({"lean left": values.drop(columns=KEPT).max(axis=1), KEPT: values[KEPT]}).reset_index()
