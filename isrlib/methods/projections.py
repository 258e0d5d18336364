"""Methods that delete the first concept's direction."""

from collections.abc import Sequence

import numpy as np

from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.geometry import first_component, unit
from isrlib.core.steps import projection
from isrlib.core.vectors import Floats
from isrlib.core.word_rule import WordRule
from isrlib.errors import IsrError
from isrlib.methods.fitting import FitInput, FittedSteps


def lp(given: FitInput) -> FittedSteps:
    """Linear projection (Dev and Phillips 2019): w - (w . v) v."""
    return FittedSteps([[projection(given.concepts[0].direction(given.options.direction))]])


def sentence_debias(given: FitInput) -> FittedSteps:
    """SentenceDebias (Liang et al. 2020): remove the main direction in which pairs differ."""
    concept = given.concepts[0]
    require_pairs(concept, "sentence-debias")
    return FittedSteps([[projection(pair_direction(concept))]])


def hd(given: FitInput) -> FittedSteps:
    """Hard debias (Bolukbasi et al. 2016), on unit vectors.

    The concept's own words are exempt, and its pairs are equalised. If all its words come in
    pairs, they give the direction; otherwise the `direction` option does.
    """
    concept = given.concepts[0].map(unit)
    if not concept.words:
        raise IsrError("hd treats words by name, so it cannot be fitted on bare arrays. Use lp.")
    all_paired = all(len(side) == len(concept.pairs) for side in concept.sides)
    direction = pair_direction(concept) if all_paired else concept.direction(given.options.direction)
    return hard_debias(unit(direction), [word for words in concept.words for word in words], concept)


def hard_debias(direction: Floats, exempt: Sequence[str], paired: ConceptVectors) -> FittedSteps:
    """Project the unit `direction` out of all but the `exempt` words, and equalise the pairs."""
    words: tuple[str, ...] = ()
    rows = np.empty((0, len(direction)))
    if paired.pairs:
        first, second = map(unit, paired.paired_rows())
        middle = (first + second) / 2
        middle -= np.outer(middle @ direction, direction)
        reach = np.sqrt(np.maximum(0, 1 - np.sum(middle**2, axis=1)))
        offset = np.outer(np.copysign(reach, (first - second) @ direction), direction)
        rows = np.vstack([middle + offset, middle - offset])
        words = tuple(paired.words[side][pair[side]] for side in (0, 1) for pair in paired.pairs)
    rule = WordRule(tuple(exempt), only=False, unit_length=True, fixed_words=words, fixed_rows=rows)
    return FittedSteps([[projection(direction)]], rule)


def pair_direction(concept: ConceptVectors) -> Floats:
    """The first principal component of unit vectors, each less its pair's midpoint."""
    first, second = map(unit, concept.paired_rows())
    return unit(first_component(np.vstack([first - second, second - first])))


def require_pairs(concept: ConceptVectors, method: str) -> None:
    if not concept.pairs:
        raise IsrError(
            f"{method} needs words in pairs, such as he and she, and {concept.name} has none. "
            "If its two lists match line by line, pass --paired, or Concept(..., pairs=...)."
        )
