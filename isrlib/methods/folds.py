"""Dividing lists that overlap."""

from collections.abc import Hashable, Sequence

import numpy as np

from isrlib.core.concept_vectors import ConceptVectors


def deal(lists: Sequence[Sequence[Hashable]], parts: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The part that each list's each item falls in.

    The union of the lists is divided once, so an item is in the same part in every list that
    holds it. Items held by the same lists are dealt out in turn, which divides each list evenly too.
    """
    holders: dict[Hashable, int] = {}
    for at, items in enumerate(lists):
        for item in items:
            holders[item] = holders.get(item, 0) | 1 << at
    union, first = list(holders), int(rng.integers(parts))
    order = sorted((union[at] for at in rng.permutation(len(union))), key=holders.__getitem__)
    part_of = {item: (first + at) % parts for at, item in enumerate(order)}
    return [np.array([part_of[item] for item in items]) for items in lists]


def divided(
    group: Sequence[ConceptVectors], held_out: Sequence[np.ndarray]
) -> tuple[list[ConceptVectors], list[ConceptVectors]]:
    """The training and the test rows, given a mask for each list of each concept in turn."""
    masks, train, test = iter(held_out), [], []
    for concept in group:
        own = [next(masks) for _ in concept.sides]
        train.append(concept.keep([np.flatnonzero(~mask).tolist() for mask in own]))
        test.append(concept.keep([np.flatnonzero(mask).tolist() for mask in own]))
    return train, test
