"""Methods that delete the first concept's direction."""

from collections.abc import Sequence
from itertools import chain, product

import numpy as np

from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.geometry import first_component, unit
from isrlib.core.steps import move, projection
from isrlib.core.vectors import Floats, Vectors, take
from isrlib.core.word_rule import WordRule
from isrlib.errors import IsrError
from isrlib.methods.fitting import FitInput, FittedSteps

Pair = tuple[str, str]


def lp(given: FitInput) -> FittedSteps:
    """Linear projection (Dev and Phillips 2019): w - (w . v) v. Of several groups, the span of their means goes."""
    return FittedSteps([[projection(_to_remove(given.concepts[0], given.options.direction))]])


def _to_remove(concept: ConceptVectors, direction: str) -> Floats:
    if len(concept.sides) <= 2:
        return np.array([part.direction(direction) for part in concept.by_kind()])
    if direction != "means":
        raise IsrError(f"{concept.name} has over two groups, so it needs direction='means'. Leave the option out.")
    return concept.all_contrasts()


def sentence_debias(given: FitInput) -> FittedSteps:
    """SentenceDebias (Liang et al. 2020): remove the main direction in which pairs differ."""
    return FittedSteps([[projection(pair_direction(given.concepts[0]))]])


def hd(given: FitInput) -> FittedSteps:
    """Hard debias (Bolukbasi et al. 2016), on unit vectors.

    The concept's own words are exempt, and its pairs are equalised. If all its words come in
    pairs, they give the direction; otherwise the `direction` option does.
    """
    concept = given.concepts[0].map(unit)
    all_paired = all(len(side) == len(concept.pairs) for side in concept.sides) and not concept.kinds
    direction = pair_direction(concept) if all_paired else _to_remove(concept, given.options.direction)
    vocabulary = given.ranked("hd")
    pairs = _in_every_case(concept, vocabulary)
    return hard_debias(unit(direction), list(dict.fromkeys(chain(*concept.words, *pairs))), pairs, vocabulary)


def _in_every_case(concept: ConceptVectors, vocabulary: Vectors) -> list[Pair]:
    """Its pairs; and each in lower, title and upper case, where the embedding has a row of its own for both words."""
    keys, pairs = vocabulary.key_to_index, concept.paired_words
    taken = {keys[word] for word in chain(*concept.words)} | {None}
    for case, (first, second) in product((str.lower, str.title, str.upper), pairs):
        rows = {keys.get(case(first)), keys.get(case(second))}
        if not taken & rows:
            taken |= rows
            pairs.append((case(first), case(second)))
    return pairs


def hard_debias(directions: Floats, exempt: Sequence[str], pairs: Sequence[Pair], vectors: Vectors) -> FittedSteps:
    """Project the span of one direction or several out of all but the `exempt` words, and equalise the pairs."""
    removal = projection(directions)
    words = tuple(pair[side] for side in (0, 1) for pair in pairs)
    first, second = np.split(unit(take(vectors, words).vectors.astype(float)), 2)
    middle = move([removal], (first + second) / 2)
    reach = np.sqrt(np.maximum(0, 1 - np.sum(middle**2, axis=1, keepdims=True)))
    offset = reach * unit((first - second) @ removal.read.T @ removal.read)
    rows = np.vstack([middle + offset, middle - offset])
    rule = WordRule(tuple(exempt), only=False, unit_length=True, fixed_words=words, fixed_rows=rows)
    return FittedSteps([[removal]], rule)


def pair_direction(concept: ConceptVectors) -> Floats:
    """The first principal component of unit vectors, each less its pair's midpoint."""
    first, second = map(unit, concept.paired_rows())
    return unit(first_component(np.vstack([first - second, second - first])))
