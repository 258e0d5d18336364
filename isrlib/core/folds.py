"""Dividing lists that overlap."""

from collections.abc import Hashable, Sequence

import numpy as np

from isrlib.core.concept_vectors import ConceptSet, ConceptVectors

Division = tuple[list[ConceptVectors], list[ConceptVectors]]  # the training rows, and the test rows


def shuffled(lists: Sequence[Sequence[Hashable]], start: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each list's each item's turn to be dealt, counting from `start`.

    The union of the lists is shuffled once, so an item has the same turn in every list that holds it. Items held by
    the same lists come one after another, so that dealing in turn divides each list evenly too.
    """
    holders: dict[Hashable, int] = {}
    for at, items in enumerate(lists):
        for item in items:
            holders[item] = holders.get(item, 0) | 1 << at
    union = list(holders)
    order = sorted((union[at] for at in rng.permutation(len(union))), key=holders.__getitem__)
    turn_of = {item: turn for turn, item in enumerate(order, start)}
    return [np.array([turn_of[item] for item in items]) for items in lists]


def deal(lists: Sequence[Sequence[Hashable]], parts: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The part that each list's each item falls in."""
    return [turns % parts for turns in shuffled(lists, int(rng.integers(parts)), rng)]


def divided(concepts: ConceptSet, held_out: Sequence[np.ndarray]) -> Division:
    """The training and the test rows, given a mask for each list of each concept in turn."""
    masks = iter(held_out)
    train, test = [], []
    for concept in concepts:
        own = [next(masks) for _ in concept.sides]
        train.append(concept.keep([np.flatnonzero(~mask).tolist() for mask in own]))
        test.append(concept.keep([np.flatnonzero(mask).tolist() for mask in own]))
    return train, test
