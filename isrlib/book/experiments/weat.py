"""WEAT on the words that a method was fitted on (Tables 1 to 3 and 5), and by iteration."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from isrlib.book.experiments.settings import MEASURE, RUN, WRITTEN, Group, Settings, group_key
from isrlib.core.concept_vectors import dot_products
from isrlib.methods import applied
from isrlib.metrics import weat


def scores(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """Signed WEAT of each group's first two concepts, for every reading, method and measure."""
    rows = []
    for group in groups:
        for (reading, method), transform in settings.fit_all(group).items():
            first, second = applied(transform, group[:2])
            for measure in weat.MEASURES:
                score = weat.effect_size(first.sides, second.sides, measure)
                rows.append((group_key(group), reading, method, measure, score))
    return pd.DataFrame(rows, columns=["group", "reading", "method", "measure", "weat"])


def own_measure(frame: pd.DataFrame) -> pd.DataFrame:
    """Absolute WEAT, from the rows in which each reading is scored by its own measure."""
    return frame.assign(weat=frame["weat"].abs())[frame["measure"] == frame["reading"].map(MEASURE)]


def significance(groups: Sequence[Group], settings: Settings) -> pd.DataFrame:
    """Cosine WEAT as written, with its bootstrap interval and permutation p-values."""
    rows = []
    for group in groups:
        for (_, method), transform in settings.fit_all(group, [WRITTEN]).items():
            targets, attributes = (concept.sides for concept in applied(transform, group[:2]))
            leanings = weat.associations(targets, attributes)
            low, high = weat.interval(targets, attributes, "cosine", 1000, settings.seed)
            one, two, _ = weat.p_values(*leanings, 10_000, settings.seed)
            rows.append((group_key(group), method, weat.standardised(*leanings), low, high, one, two))
    return pd.DataFrame(rows, columns=["group", "method", "weat", "low", "high", "p one-sided", "p two-sided"])


def by_iteration(
    groups: Sequence[Group], settings: Settings, methods: Sequence[str] = ("ioscar", "isr")
) -> pd.DataFrame:
    """Absolute WEAT and dot product after each iteration, each reading by its own measure."""
    rows = []
    for group in groups:
        for reading in (RUN, WRITTEN):
            for method in methods:
                transform = settings.fit(group, method, reading)
                for iteration in range(settings.iterations + 1):
                    moved = applied(transform.after(iteration), group[:2])
                    for score, _, value in pair_scores(moved, MEASURE[reading]):
                        rows.append((group_key(group), reading, method, iteration, score, value))
    return pd.DataFrame(rows, columns=["group", "reading", "method", "iteration", "score", "value"])


def pair_scores(group: Group, measure: str) -> list[tuple[str, str, float | None]]:
    """(score, pair, absolute value) of WEAT and the dot product, for each pair of concepts."""
    pairs = list(combinations(group, 2))
    return [
        *(("WEAT", group_key(pair), abs(weat.effect_size(pair[0].sides, pair[1].sides, measure))) for pair in pairs),
        *(
            ("dot product", group_key(pair), dot and abs(dot))
            for pair, dot in zip(pairs, dot_products(group), strict=True)
        ),
    ]
