"""Dividing lists that overlap."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.vectors import loose
from isrlib.errors import IsrError, listing

FEWEST = 4  # words in a list that can be halved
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


def halves(concepts: ConceptSet, count: int, seed: int) -> Iterator[Division]:
    """Seeded 50/50 splits of the union of the concepts' words into training and test words."""
    for concept in concepts:
        if min(map(len, concept.words)) < FEWEST:
            raise IsrError(f"A list of {concept.name} has under {FEWEST} words, too few to split. Add words.")
    lists = [[loose(word) for word in words] for concept in concepts for words in concept.words]
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        # Only short lists that overlap heavily can end up all on one side; those are dealt again.
        deals = (deal(lists, 2, rng) for _ in range(100))
        dealt = next((each for each in deals if all(0 < half.sum() < len(half) for half in each)), None)
        if dealt is None:
            raise IsrError(f"The lists of {listing(c.name for c in concepts)} overlap too much to split. Add words.")
        yield divided(concepts, [half == 1 for half in dealt])
