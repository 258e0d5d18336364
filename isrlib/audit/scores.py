"""The scores that a researcher compares methods by."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from isrlib.api import Concepts, Method, check_two_sided, fitter, look_up, method_name
from isrlib.concepts import Concept
from isrlib.concepts.lookup import spellings
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.geometry import unit
from isrlib.core.vectors import Vectors, take
from isrlib.errors import listing, warn, whole_number
from isrlib.methods import applied
from isrlib.methods.folds import halves
from isrlib.metrics import weat


def associations(vectors: Vectors, words: Iterable[str], concept: Concept | str) -> pd.Series:
    """Each word's lean: its mean cosine to the concept's first list, less that to the second.

    Args:
        vectors: an embedding, as from `load_embedding`.
        words: the words to score.
        concept: two opposite lists, or what `load_concept` takes.

    Returns:
        A Series with a value for each word. A missing word gets NaN, and a warning.

    >>> associations(example, ["nurse", "pilot"], "gender").gt(0).to_dict()
    {'nurse': False, 'pilot': True}
    """
    (lists,) = _two_sided(vectors, [concept], "associations", 1)
    asked = [words] if isinstance(words, str) else list(words)
    keys = spellings(vectors, asked)
    if missing := [word for word in asked if word not in keys]:
        warn(f"The embedding lacks {listing(missing)}.")
    leans = unit(take(vectors, list(keys.values())).vectors) @ lists.map(unit).direction()
    return pd.Series(leans, list(keys), name=lists.name).reindex(asked)


def sweat(vectors: Vectors, concept: Concept | str, seed: int = 0) -> float:
    """Self-WEAT: how well half of each of a concept's lists identifies the other half.

    Args:
        vectors: an embedding, as from `load_embedding`.
        concept: two opposite lists, or what `load_concept` takes.
        seed: for the ten random halvings that are averaged.

    Returns:
        Nearly 2 if the lists are quite distinct, and 0 or less if they are not.

    >>> sweat(example, "gender") > 1.5
    True
    """
    whole_number("seed", seed, 0)
    return float(weat.sweat(_two_sided(vectors, [concept], "SWEAT", 1)[0].sides, seed=seed).mean())


def held_out(
    vectors: Vectors, concepts: Concepts, method: Method = "isr", splits: int = 30, seed: int = 0, **options: Any
) -> pd.DataFrame:
    """Fit a method on half of the listed words, and take WEAT of the first two concepts on the other half.

    Args:
        vectors: an embedding, as from `load_embedding`.
        concepts: two or more, each with at least four words in a list.
        method: a method's name, or your own `method(vectors, concepts)`. That fits on the concepts that it is given,
            and returns a function from an array of rows to an array of the same shape.
        splits: how many times to halve the words. A word in two lists falls on the same side in both.
        seed: for the splits, and for the method.
        options: those of `fit`.

    Returns:
        A DataFrame with a row for each split, and the signed WEAT `before` and `after`.

    >>> def nothing(vectors, concepts):
    ...     return lambda rows: rows
    >>> scores = held_out(example, ["gender", "career-family"], nothing, splits=5)
    >>> scores["after"].equals(scores["before"])
    True
    """
    group = _two_sided(vectors, concepts, "held_out", 2)
    return _by_split(group, fitter(vectors, method, seed=seed, **options), splits, seed)[["before", "after"]]


def compare(
    vectors: Vectors, concepts: Concepts, methods: Sequence[Method] = ("lp", "isr"), splits: int = 30, seed: int = 0
) -> pd.DataFrame:
    """Score several methods on the same splits.

    Args:
        vectors: an embedding, as from `load_embedding`.
        concepts: two or more, as for `held_out`.
        methods: names, or functions of your own, as for `held_out`.
        splits: how many times to halve the words.
        seed: for the splits, and for the methods.

    Returns:
        A DataFrame with a row for each method. `before` and `after` are held-out WEAT averaged with its sign, in which
        an overshoot cancels a shortfall. `typical` is its mean size after one fit. `kept` is the share of the first
        concept's held-out SWEAT that is left. `fitted` is WEAT on the words fitted, which flatters a method.

    >>> table = compare(example, ["gender", "career-family"], ["lp", "isr"], splits=5)
    >>> table["kept"].idxmax()
    'isr'
    """
    group, rows = _two_sided(vectors, concepts, "compare", 2), []
    methods = [methods] if isinstance(methods, str) or callable(methods) else methods
    for method in methods:
        fit = fitter(vectors, method, seed=seed)
        scores = _by_split(group, fit, splits, seed)
        means = scores.mean()
        rows.append(
            means[["before", "after"]].to_dict()
            | {"typical": scores["after"].abs().mean(), "kept": means["SWEAT after"] / means["SWEAT before"]}
            | {"fitted": weat.of_concepts(applied(fit(group), group))}
        )
    return pd.DataFrame(rows, pd.Index(map(method_name, methods), name="method"))


def _two_sided(vectors: Vectors, concepts: Concepts, user: str, count: int) -> list[ConceptVectors]:
    group = [concept.lists for concept in look_up(vectors, concepts)]
    check_two_sided(group, user, count)
    return group


def _by_split(group: Sequence[ConceptVectors], fit: Any, splits: int, seed: int) -> pd.DataFrame:
    whole_number("splits", splits, 1, 10_000)
    whole_number("seed", seed, 0)
    rows = []
    for train, test in halves(group, splits, seed):
        both = {"before": test, "after": applied(fit(train), test)}
        kept = {f"SWEAT {when}": weat.sweat(each[0].sides, repeats=2).mean() for when, each in both.items()}
        rows.append({when: weat.of_concepts(each) for when, each in both.items()} | kept)
    return pd.DataFrame(rows).rename_axis("split")
