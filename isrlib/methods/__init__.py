"""The one door through which the library's own methods are fitted, on concepts that are already rows."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from itertools import accumulate, combinations
from typing import Any

import numpy as np

from isrlib.core.concept_vectors import ConceptSet, ConceptVectors, dot_products
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors
from isrlib.errors import IsrError, one_of, warn, whole_number
from isrlib.methods.fitting import MOST_CONCEPTS, FitInput, FittedSteps, Options, OrdinaryRows
from isrlib.methods.registry import METHODS, label_of, method_named

__all__ = ["METHODS", "applied", "assemble", "check_concepts", "fit_lists", "label_of", "method_named", "options_for"]


def fit_lists(
    concepts: ConceptSet,
    method: str = "isr",
    *,
    as_published: bool = False,
    vocabulary: Vectors | None = None,
    proxies: ConceptVectors | None = None,
    ordinary: OrdinaryRows | None = None,
    **given: Any,
) -> Transform:
    """Fit a method. An option given as None keeps its default."""
    entry = method_named(method)
    options = options_for(method, given, as_published)
    _check_needs(concepts, method)
    if ordinary is None and vocabulary is not None:
        ordinary = OrdinaryRows(vocabulary.vectors)
    context: dict[str, Any] = {"vocabulary": vocabulary, "proxies": proxies, "ordinary": ordinary}
    solution = entry.solve(FitInput(concepts=tuple(concepts), options=options, **context))
    used = tuple((name, np.asarray(getattr(options, name)).item()) for name in entry.options)
    transform = replace(assemble(method, concepts, solution), options=used)
    if "iterations" in entry.options and not transform.converged:
        _warn_of_no_convergence(transform, options)
    return transform


def options_for(method: str, given: Mapping[str, Any], as_published: bool = False) -> Options:
    """The options that were given, checked, over the method's defaults."""
    chosen = {name: value for name, value in given.items() if value is not None}
    for name in chosen:
        one_of("The option", name, [option.name for option in fields(Options)])
    defaults = method_named(method).published if as_published else {}
    return Options(**{**defaults, **chosen})


def _check_needs(concepts: ConceptSet, method: str) -> None:
    entry = method_named(method)
    check_concepts(concepts, method, entry.fewest_concepts, single_lists=entry.takes_one_list)
    if entry.needs_words and not concepts[0].words:
        raise IsrError(f"{method} treats words by name, so it cannot be fitted on bare arrays. Use lp.")
    fitted_on = concepts if entry.fewest_concepts > 1 else concepts[:1]
    for concept in fitted_on:
        if len(concept.sides) > 2 and not entry.takes_many_groups:
            able = ", ".join(
                name for name, each in METHODS.items() if each.takes_many_groups and not each.needs_companion
            )
            count = len(concept.sides)
            raise IsrError(f"{method} takes two groups, and {concept.name} has {count}. Use one of: {able}.")
    if entry.needs_pairs:
        concepts[0].require_pairs(method)


def _warn_of_no_convergence(transform: Transform, options: Options) -> None:
    worst = max(abs(dot) for dot in transform.history[-1] if dot is not None)
    fix = "Use the correct knot" if options.knot == "released" else "Try more iterations, or another centre"
    warn(
        f"{transform.method} has not converged after {options.iterations} iterations: a dot product is still "
        f"{worst:.3f}. {fix}."
    )


def assemble(method: str, concepts: ConceptSet, solution: FittedSteps) -> Transform:
    transform = Transform(
        method=method,
        dim=concepts[0].dim,
        steps=tuple(step for steps in solution.rounds for step in steps),
        concepts=tuple(concept.name for concept in concepts),
        round_ends=tuple(accumulate(map(len, solution.rounds))),
        rule=solution.rule,
        text_rule=solution.text_rule,
    )
    history = solution.history or [dot_products(concepts), dot_products(applied(transform, concepts))]
    return replace(transform, history=tuple(history))


def applied(transform: Transform, concepts: ConceptSet) -> list[ConceptVectors]:
    """The concepts' rows after the transform."""
    if transform.rule is None and not transform.dropped:
        return [concept.moved(transform.steps) for concept in concepts]
    return [replace(concept, sides=_sides_after(transform, concept)) for concept in concepts]


def _sides_after(transform: Transform, concept: ConceptVectors) -> tuple[np.ndarray, ...]:
    words: Sequence[Sequence[str] | None] = concept.words or [None] * len(concept.sides)
    return tuple(transform.apply(rows, words=own) for rows, own in zip(concept.sides, words, strict=True))


def check_concepts(
    concepts: ConceptSet, user: str, fewest: int, *, single_lists: bool, directions: bool = True
) -> None:
    """`user` is the method or the score that needs them, for messages."""
    if len(concepts) < fewest:
        needed = "1 concept" if fewest == 1 else f"{fewest} concepts"
        raise IsrError(f"{user} needs at least {needed}, and got {len(concepts)}.")
    whole_number("The number of concepts", len(concepts), 1, MOST_CONCEPTS)
    for concept in concepts:
        if len(concept.sides) == 1 and not single_lists:
            raise IsrError(f"{user} needs two opposite lists for each concept, and {concept.name} has one.")
        same_words = len(concept.words) == 2 and set(concept.words[0]) == set(concept.words[1])
        if same_words or (directions and len(concept.sides) < 3 and concept.unit_direction() is None):
            raise _no_direction(concept)
    for first, second in combinations(concepts, 2):
        if first.words and set(map(frozenset, first.words)) == set(map(frozenset, second.words)):
            raise IsrError(f"{first.name} and {second.name} are the same concept. Give each concept once.")


def _no_direction(concept: ConceptVectors) -> IsrError:
    if not concept.words and len(concept.sides) == 2:
        return IsrError(
            f"The groups of {concept.name} have no direction between them: their means are the same, as after "
            "debiasing. To measure such rows and change nothing, audit them with the method none."
        )
    cause = "its two lists have the same mean" if len(concept.sides) == 2 else "its vectors do not vary"
    return IsrError(f"The concept {concept.name} has no direction: {cause}. Change its words.")
