"""The registry of methods, and the one door through which all are fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import accumulate, combinations
from typing import Any

import numpy as np

from isrlib.core.concept_vectors import ConceptVectors, dot_products
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors
from isrlib.errors import IsrError, one_of, warn, whole_number
from isrlib.methods import calibrated, desip, erasure, gated, inlp, projections, rotations
from isrlib.methods.fitting import MOST_CONCEPTS, FitInput, FittedSteps, Options, OrdinaryRows


@dataclass(frozen=True)
class Method:
    label: str
    solve: Callable[[FitInput], FittedSteps]
    options: str = ""  # the names of the options it reads
    published: Mapping[str, Any] = field(default_factory=dict)  # how the paper's tables were run
    fewest_concepts: int = 1
    single_lists: bool = False
    whole_vocabulary: bool = False
    groups: bool = False  # takes concepts of more than two groups
    family: str = "core"  # core: in every table; beyond: with methods="all"; special: when named


_PCA, _RELEASED, _AUTHORS = {"direction": "pca"}, {"knot": "released"}, {"center": "authors"}
_ELEVEN = {"iterations": 11}

# The order here is the order of every table and legend, and picks each method's colour.
METHODS = {
    "lp": Method("LP", projections.lp, "direction", _PCA, single_lists=True, groups=True),
    "hd": Method("HD", projections.hd, "direction", _PCA, single_lists=True, groups=True),
    "inlp": Method("INLP", inlp.inlp, "train_on seed"),
    "oscar": Method("OSCaR", rotations.oscar, "knot direction", _RELEASED, 2, True),
    "sr": Method("SR", rotations.sr, "center knot direction", _AUTHORS, 2, True),
    "ioscar": Method("iOSCaR", rotations.ioscar, "iterations knot direction", _RELEASED | _ELEVEN, 2, True),
    "isr": Method("ISR", rotations.isr, "iterations center knot direction", _AUTHORS | _ELEVEN, 2, True),
    "isr-cosine": Method("ISR-cosine", rotations.isr_cosine, "iterations center", {}, 2, family="beyond"),
    "isr-calibrated": Method("ISR-calibrated", calibrated.isr_calibrated, "seed", {}, 2, family="beyond"),
    "leace": Method("LEACE", erasure.leace, "train_on shrinkage", groups=True, family="beyond"),
    "splince": Method("SPLINCE", erasure.splince, "train_on shrinkage", {}, 2, groups=True, family="beyond"),
    "gated": Method("Gated", gated.gated, whole_vocabulary=True, family="beyond"),
    "p-desip": Method("P-DeSIP", desip.p_desip, whole_vocabulary=True, family="special"),
    "u-desip": Method("U-DeSIP", desip.u_desip, whole_vocabulary=True, family="special"),
    "sentence-debias": Method("SentenceDebias", projections.sentence_debias, family="special"),
}


def method_named(name: str) -> Method:
    one_of("The method", name, METHODS)
    return METHODS[name]


def label_of(name: str) -> str:
    """A method's name as a reader should see it. Someone's own keeps the name that it has."""
    return METHODS[name].label if name in METHODS else name


def fit_lists(
    concepts: Sequence[ConceptVectors],
    method: str = "isr",
    *,
    as_published: bool = False,
    vocabulary: Vectors | None = None,
    proxies: ConceptVectors | None = None,
    ordinary: OrdinaryRows | None = None,
    **given: Any,
) -> Transform:
    """Fit a method on concepts that are already rows. An option given as None keeps its default."""
    entry = method_named(method)
    given = {name: value for name, value in given.items() if value is not None}
    for name in given:
        one_of("The option", name, [option.name for option in fields(Options)])
    options = Options(**{**(entry.published if as_published else {}), **given})
    used = {name: np.asarray(getattr(options, name)).item() for name in entry.options.split()}
    # Loops over methods pass these two to all of them, so only the others deserve a warning.
    for name in sorted(given.keys() - used.keys() - {"iterations", "seed"}):
        warn(f"{method} has no option {name}, so {name}={given[name]!r} had no effect.")
    check_concepts(concepts, method, entry.fewest_concepts, single_lists=entry.single_lists)
    for concept in concepts if entry.fewest_concepts > 1 else concepts[:1]:
        if len(concept.sides) > 2 and not entry.groups:
            able = ", ".join(name for name, each in METHODS.items() if each.groups)
            raise IsrError(
                f"{method} takes two groups, and {concept.name} has {len(concept.sides)}. Use one of: {able}."
            )
    if ordinary is None and vocabulary is not None:
        ordinary = OrdinaryRows(vocabulary.vectors)
    solution = entry.solve(
        FitInput(concepts=tuple(concepts), options=options, vocabulary=vocabulary, proxies=proxies, ordinary=ordinary)
    )
    transform = replace(assemble(method, concepts, solution), options=tuple(used.items()))
    if "iterations" in used and not transform.converged:
        worst = max(abs(dot) for dot in transform.history[-1] if dot is not None)
        fix = "Use the correct knot" if options.knot == "released" else "Try more iterations, or another centre"
        warn(
            f"{method} has not converged after {options.iterations} iterations: a dot product is still {worst:.3f}. "
            f"{fix}."
        )
    return transform


def assemble(method: str, concepts: Sequence[ConceptVectors], solution: FittedSteps) -> Transform:
    transform = Transform(
        method,
        concepts[0].sides[0].shape[1],
        tuple(step for steps in solution.rounds for step in steps),
        tuple(concept.name for concept in concepts),
        round_ends=tuple(accumulate(map(len, solution.rounds))),
        rule=solution.rule,
    )
    history = solution.history or [dot_products(concepts), dot_products(applied(transform, concepts))]
    return replace(transform, history=tuple(history))


def applied(transform: Transform, concepts: Sequence[ConceptVectors]) -> list[ConceptVectors]:
    """The concepts' rows after the transform."""
    if transform.rule is None:
        return [concept.moved(transform.steps) for concept in concepts]
    return [
        replace(
            c, sides=tuple(transform.apply(rows, words=words) for rows, words in zip(c.sides, c.words, strict=True))
        )
        for c in concepts
    ]


def check_concepts(
    concepts: Sequence[ConceptVectors], user: str, fewest: int, *, single_lists: bool, directions: bool = True
) -> None:
    if len(concepts) < fewest:
        raise IsrError(f"{user} needs at least {fewest} concept{'s' * (fewest > 1)}, and got {len(concepts)}.")
    whole_number("The number of concepts", len(concepts), 1, MOST_CONCEPTS)
    for concept in concepts:
        if len(concept.sides) == 1 and not single_lists:
            raise IsrError(f"{user} needs two opposite lists for each concept, and {concept.name} has one.")
        same_words = len(concept.words) == 2 and set(concept.words[0]) == set(concept.words[1])
        if same_words or (directions and len(concept.sides) < 3 and concept.unit_direction() is None):
            cause = "its two lists have the same mean" if len(concept.sides) == 2 else "its vectors do not vary"
            raise IsrError(f"The concept {concept.name} has no direction: {cause}. Change its words.")
    for first, second in combinations(concepts, 2):
        if first.words and set(map(frozenset, first.words)) == set(map(frozenset, second.words)):
            raise IsrError(f"{first.name} and {second.name} are the same concept. Give each concept once.")
