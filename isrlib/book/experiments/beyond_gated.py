"""Does a method take the lean out of ordinary words, and leave it in the words that define the concept?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isrlib.api import fit, look_up
from isrlib.audit.of_words.compare import associations
from isrlib.book.datasets import word_cases
from isrlib.book.datasets.words import Pairs
from isrlib.book.experiments.settings import ORIGINAL, Settings
from isrlib.book.experiments.word_sample import Load
from isrlib.concepts import Concept, edited, load_concept
from isrlib.concepts.lookup import spellings
from isrlib.core.geometry import unit
from isrlib.core.steps import Gate
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors, keyed_vectors, take
from isrlib.errors import UnavailableError
from isrlib.fitter import Method
from isrlib.metrics.weat import of_concepts

ALONE = "Gated, one concept"
RIVALS = ("lp", "isr", "isr-calibrated", "leace")
PROBES = ("math-art", "science-art", "pleasant-unpleasant")


@dataclass(frozen=True)
class Case:
    """A concept to fit on, and words that no method is fitted on to judge by."""

    concept: Concept
    stereotypes: Concept  # the second concept of the fit
    neutral: list[str]  # should lose their lean
    pairs: Pairs  # differ by definition, and should keep their difference
    probes: list[Concept]  # to take WEAT against
    vocabulary: Vectors  # the first words and the concepts' own: what a method is given
    vectors: Vectors  # the rows of all the words above: what it is scored on


def case(name: str, load: Load, ranked: int) -> Case:
    """`gender` or `age`, cut to the words that the embedding has. The vocabulary starts with its first `ranked`."""
    lists = word_cases.lists(name)
    probes = map(load_concept, PROBES) if name == "gender" else ()
    concepts = [_lower_case(each) for each in (lists.concept, lists.stereotypes, *probes)]
    neutral, pairs = lists.neutral, lists.pairs

    listed = [word for concept in concepts for word in concept.words]
    paired = [word for pair in pairs for word in pair]
    wanted = [word for word in (*listed, *neutral, *paired) if word.isalpha()]
    rows = load(wanted, ranked)
    keys = spellings(rows, wanted)

    known = set(keys)
    unseen = known - {*concepts[0].words, *concepts[1].words}
    neutral = [word for word in neutral if word in unseen]
    pairs = [pair for pair in pairs if unseen.issuperset(pair)]
    lacks_a_list = any(known.isdisjoint(side) for concept in concepts for side in concept.sides)
    if not neutral or not pairs or lacks_a_list:
        raise UnavailableError(f"This test needs English words about {name}, which the embedding lacks.")

    listed_keys = [keys[word] for word in listed if word in keys]
    given = [*rows.index_to_key[:ranked], *listed_keys]
    return Case(
        concept=concepts[0],
        stereotypes=concepts[1],
        neutral=neutral,
        pairs=pairs,
        probes=concepts[2:],
        vocabulary=keyed_vectors(take(rows, list(dict.fromkeys(given)))),
        vectors=keyed_vectors(take(rows, list(dict.fromkeys(keys.values())))),
    )


def _lower_case(concept: Concept) -> Concept:
    return edited(concept, lambda side: map(str.lower, side))


def scores(case: Case, settings: Settings) -> pd.DataFrame:
    """For gated, its rivals and the reader's own methods: the lean left, the pairs kept, and WEAT on each probe.

    All are against the fitted words, which flatters a projection. Only release 0.2.0's notebook calls this.
    """
    both = [case.concept, case.stereotypes]
    fits: dict[str, tuple[Method, Sequence[Concept]]] = {name: (name, both) for name in (*RIVALS, "gated")}
    fits[ALONE] = ("gated", [case.concept])
    for name, function in settings.own.items():
        fits[name] = (function, both)
    versions = {ORIGINAL: case.vectors}
    for name, (method, concepts) in fits.items():
        transform = fit(case.vocabulary, concepts, method, iterations=settings.iterations, seed=settings.seed)
        versions[name] = transform.apply(case.vectors)
    rows = {name: left_by(case, vectors) | _probed(case, vectors) for name, vectors in versions.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def left_by(case: Case, debiased: Vectors) -> dict[str, float]:
    """The neutral words' root mean square lean as a share of what it was, and the share of pairs that keep half."""
    lean_before = np.linalg.norm(associations(case.vectors, case.neutral, case.concept))
    lean_after = np.linalg.norm(associations(debiased, case.neutral, case.concept))
    gap_left = _gaps(case, debiased) / _gaps(case, case.vectors)
    return {"lean left": float(lean_after / lean_before), "pairs kept": float(np.mean(gap_left > 0.5))}


def _gaps(case: Case, vectors: Vectors) -> Floats:
    """For each pair, its first word's lean less its second's."""
    first_words, second_words = zip(*case.pairs, strict=True)
    first = associations(vectors, first_words, case.concept)
    second = associations(vectors, second_words, case.concept)
    return first.to_numpy() - second.to_numpy()


def _probed(case: Case, vectors: Vectors) -> dict[str, float]:
    first, *probes = (found.lists for found in look_up(vectors, [case.concept, *case.probes]))
    return {probe.name: of_concepts([first, probe]) for probe in probes}


def mistakes(case: Case) -> pd.DataFrame:
    """The neutral words that pass the gate and the paired words that it stops, strongest lean first.

    A word passes if it keeps over half of its component along the concept's direction.
    """
    paired = list(dict.fromkeys(word for pair in case.pairs for word in pair))
    keys = spellings(case.vectors, [*case.neutral, *paired])
    leans = associations(case.vectors, keys, case.concept)
    order = leans.abs().sort_values(ascending=False).index
    before = take(case.vectors, [keys[word] for word in order]).vectors
    along = look_up(case.vectors, case.concept)[0].lists.direction()
    fitted_on = {ALONE: [case.concept], "gated": [case.concept, case.stereotypes]}
    rows = {}
    for name, concepts in fitted_on.items():
        after = fit(case.vocabulary, concepts, "gated").apply(before)
        passes = (after @ along) / (before @ along) > 0.5
        rows[name] = {
            "passed": [word for word in order[passes] if word in case.neutral],
            "stopped": [word for word in order[~passes] if word in paired],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def gate_scores(case: Case, transform: Transform) -> pd.DataFrame:
    """For each neutral and each paired word: its `kind`, and the gate's two scores, `lean` and `kinship`."""
    (gate,) = transform.steps
    assert isinstance(gate, Gate)
    kinds = dict.fromkeys(case.neutral, "should be projected")
    kinds |= {word: "should pass" for pair in case.pairs for word in pair}
    keys = spellings(case.vectors, kinds)
    lean, kinship = gate.scores @ (unit(take(case.vectors, list(keys.values())).vectors) - gate.center).T
    return pd.DataFrame({"kind": [kinds[word] for word in keys], "lean": abs(lean), "kinship": kinship}, list(keys))
