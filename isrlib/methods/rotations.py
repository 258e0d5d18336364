"""ISR and its relatives: graded rotations that make concepts orthogonal."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi

import numpy as np

from isrlib.core.concept_vectors import ConceptSet, ConceptVectors, dot_products
from isrlib.core.geometry import NEGLIGIBLE, nearest_to_lines, plane, span, unit
from isrlib.core.steps import Rotation
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing
from isrlib.methods.fitting import FitInput, FittedSteps, Options

ORTHOGONAL = 1e-12


def isr(given: FitInput) -> FittedSteps:
    """Repeat: take the lists' means, centre, rotate, uncentre (Aboagye et al. 2023)."""
    return iterate(given.concepts, given.options)


def sr(given: FitInput) -> FittedSteps:
    """One iteration of ISR."""
    return iterate(given.concepts, replace(given.options, iterations=1))


def oscar(given: FitInput) -> FittedSteps:
    """One iteration about the origin (Dev et al. 2021)."""
    return iterate(given.concepts, replace(given.options, iterations=1, center="origin"))


def ioscar(given: FitInput) -> FittedSteps:
    """OSCaR repeated, with the directions found anew each time."""
    return iterate(given.concepts, replace(given.options, center="origin"))


def isr_cosine(given: FitInput) -> FittedSteps:
    """ISR on the means of unit-length words, whose dot product is cosine WEAT's numerator."""
    return iterate(given.concepts, given.options, cosine=True)


def iterate(concepts: ConceptSet, options: Options, *, cosine: bool = False) -> FittedSteps:
    """In each iteration, rotate each later concept against the span of the earlier ones."""

    def seen(current: ConceptSet) -> list[ConceptVectors]:
        return [concept.map(unit) if cosine else concept for concept in current]

    rounds, history = [], [dot_products(seen(concepts), options.direction)]
    for _ in range(options.iterations):
        steps = []
        for moving in range(1, len(concepts)):
            # Algorithm 1 finds the directions and the centre once an iteration; its authors' code
            # finds them again before each rotation.
            if moving == 1 or options.center == "authors":
                directions = np.array([c.direction(options.direction) for c in seen(concepts)])
                center = center_of(concepts, moving, options)
            held = held_direction(directions[: moving + 1], [c.name for c in concepts])
            if held is not None:
                e1, e2, theta = plane(held, directions[moving])
                knot = theta if options.knot == "correct" else pi / 2 - theta
                steps.append(Rotation(center, np.array([e1, e2]), knot))
                concepts = [concept.moved(steps[-1:]) for concept in concepts]
        rounds.append(steps)
        history.append(dot_products(seen(concepts), options.direction))
    return FittedSteps(rounds, history=history)


def held_direction(directions: Floats, names: Sequence[str]) -> Floats | None:
    """The last direction's projection on the span of the others; None if there is nothing to do."""
    last, earlier = unit(directions[-1]), span(directions[:-1])
    held = (earlier @ last) @ earlier
    if np.linalg.norm(last - held) < NEGLIGIBLE:
        raise IsrError(
            f"The direction of {names[len(directions) - 1]} is parallel to, or a mix of, "
            f"{listing(names[: len(directions) - 1])}, so there is no plane to rotate in. "
            "Leave one out, or change its words."
        )
    return held if np.linalg.norm(held) > ORTHOGONAL else None


def center_of(concepts: ConceptSet, moving: int, options: Options) -> Floats:
    means = [concept.means() for concept in concepts]
    if options.center == "origin":
        return np.zeros(means[0].shape[1])
    if options.center == "authors":
        return unit(means[moving]).mean(axis=0)
    middles = np.array([pair.mean(axis=0) for pair in means])
    if all(len(concept.sides) == 2 for concept in concepts):
        return middles.mean(axis=0)
    return nearest_to_lines(middles, np.array([c.direction(options.direction) for c in concepts]))
