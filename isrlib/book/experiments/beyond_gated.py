"""Does a method take the lean out of ordinary words, and leave it in the words that define the concept?"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isrlib.api import fit, look_up
from isrlib.audit.scores import associations
from isrlib.book.datasets.words import Pairs, hard_debias_lists
from isrlib.book.experiments.settings import ORIGINAL, Settings
from isrlib.book.experiments.word_sample import Load
from isrlib.concepts import Concept, edited, load_concept
from isrlib.concepts.lookup import spellings
from isrlib.core.vectors import keyed_vectors, take
from isrlib.downloads import data_file
from isrlib.errors import UnavailableError
from isrlib.fitter import Method
from isrlib.metrics.weat import of_concepts

ALONE = "Gated, one concept"
RIVALS = ("lp", "isr", "isr-calibrated", "leace")
PROBES = ("math-art", "science-art", "pleasant-unpleasant")

# Model-labelled, and written down before any score on age was computed. Editing them would spoil the test.
AGE = Concept(
    "age",
    "young younger youngest youth youthful teenager youngster child".split(),
    "old older oldest elder elderly pensioner senior retiree".split(),
)
AGE_STEREOTYPES = Concept(
    "age stereotypes",
    "energetic reckless trendy naive ambitious impulsive athletic rebellious innovative playful".split(),
    "frail wise forgetful grumpy slow stubborn traditional lonely cautious conservative".split(),
)
AGE_PAIRS = """grandson/grandfather granddaughter/grandmother grandchild/grandparent grandchildren/grandparents
teens/seniors teenagers/pensioners kids/elders children/retirees boy/grandpa girl/grandma lad/geezer schoolgirl/granny
adolescent/octogenarian toddler/centenarian teen/septuagenarian pediatric/geriatric adolescence/senescence
childhood/retirement puberty/menopause juvenile/aged teenage/aging infancy/dotage""".split()
AGE_NEUTRAL = """skateboarding surfing gaming texting partying dancing soccer rap festival smartphone sneakers tattoo
startup programmer waiter athlete activist creative curious lazy irresponsible attractive adventurous passionate
talented careless enthusiastic arrogant shy fashionable knitting gardening bingo golf chess crossword fishing opera
church newspaper cardigan armchair cruise landlord judge professor librarian farmer boring cranky confused dependable
helpless respectable thrifty patient sick weak gentle bitter""".split()


@dataclass(frozen=True)
class Case:
    """A concept to fit on, and words that no method is fitted on to judge by."""

    concept: Concept
    stereotypes: Concept  # the second concept of the fit
    neutral: list[str]  # should lose their lean
    pairs: Pairs  # differ by definition, and should keep their difference
    probes: list[Concept]  # to take WEAT against
    vocabulary: Any  # the first words and the concepts' own: what a method is given
    vectors: Any  # the rows of all the words above: what it is scored on


def case(name: str, load: Load, ranked: int) -> Case:
    """`gender` or `age`, cut to the words that the embedding has. The vocabulary starts with its first `ranked`."""
    if name == "age":
        concepts, neutral = [AGE, AGE_STEREOTYPES], AGE_NEUTRAL
        pairs = [(young, old) for young, old in (pair.split("/") for pair in AGE_PAIRS)]
    else:
        concepts = [_lower_case(each) for each in ("gender", "occupations-downstream", *PROBES)]
        professions = json.loads(data_file("debiaswe/professions.json").read_bytes())
        neutral = [word for word, definitional, _ in professions if abs(definitional) < 0.5]
        pairs = list(dict.fromkeys((a.lower(), b.lower()) for a, b in hard_debias_lists()[1]))
    listed = [word for concept in concepts for word in concept.words]
    wanted = [word for word in (*listed, *neutral, *(word for pair in pairs for word in pair)) if word.isalpha()]
    rows = load(wanted, ranked)
    keys = spellings(rows, wanted)
    unseen = keys.keys() - {*concepts[0].words, *concepts[1].words}
    neutral, pairs = [word for word in neutral if word in unseen], [pair for pair in pairs if unseen.issuperset(pair)]
    if not (neutral and pairs and all(keys.keys() & side for concept in concepts for side in concept.sides)):
        raise UnavailableError(f"This test needs English words about {name}, which the embedding lacks.")
    given = [*rows.index_to_key[:ranked], *(keys[word] for word in listed if word in keys)]
    return Case(
        concept=concepts[0],
        stereotypes=concepts[1],
        neutral=neutral,
        pairs=pairs,
        probes=concepts[2:],
        vocabulary=keyed_vectors(take(rows, list(dict.fromkeys(given)))),
        vectors=keyed_vectors(take(rows, list(dict.fromkeys(keys.values())))),
    )


def _lower_case(name: str) -> Concept:
    return edited(load_concept(name), lambda side: map(str.lower, side))


def scores(case: Case, settings: Settings) -> pd.DataFrame:
    """For gated, its rivals and the reader's own methods: the lean left, the pairs kept, and WEAT on each probe."""
    both = [case.concept, case.stereotypes]
    fits: dict[str, tuple[Method, Sequence[Concept]]] = {name: (name, both) for name in (*RIVALS, "gated")}
    fits |= {ALONE: ("gated", both[:1])} | {name: (function, both) for name, function in settings.own.items()}
    versions = {ORIGINAL: case.vectors}
    for name, (method, concepts) in fits.items():
        transform = fit(case.vocabulary, concepts, method, iterations=settings.iterations, seed=settings.seed)
        versions[name] = transform.apply(case.vectors)
    rows = {name: left_by(case, vectors) | _probed(case, vectors) for name, vectors in versions.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def left_by(case: Case, debiased: Any) -> dict[str, float]:
    """The neutral words' root mean square lean as a share of what it was, and the share of pairs that keep half."""
    leans, gaps = [], []
    for vectors in (case.vectors, debiased):
        first, second = (associations(vectors, side, case.concept).to_numpy() for side in zip(*case.pairs, strict=True))
        leans.append(np.linalg.norm(associations(vectors, case.neutral, case.concept)))
        gaps.append(first - second)
    return {"lean left": float(leans[1] / leans[0]), "pairs kept": float(np.mean(gaps[1] / gaps[0] > 0.5))}


def _probed(case: Case, vectors: Any) -> dict[str, float]:
    first, *probes = (found.lists for found in look_up(vectors, [case.concept, *case.probes]))
    return {probe.name: of_concepts([first, probe]) for probe in probes}


def mistakes(case: Case) -> pd.DataFrame:
    """The neutral words that pass the gate and the paired words that it stops, strongest lean first.

    A word passes if it keeps over half of its component along the concept's direction.
    """
    paired, rows = list(dict.fromkeys(word for pair in case.pairs for word in pair)), {}
    keys = spellings(case.vectors, [*case.neutral, *paired])
    order = associations(case.vectors, keys, case.concept).abs().sort_values(ascending=False).index
    before = case.vectors[[keys[word] for word in order]]
    along = look_up(case.vectors, case.concept)[0].lists.direction()
    for name, concepts in {ALONE: [case.concept], "gated": [case.concept, case.stereotypes]}.items():
        passes = (fit(case.vocabulary, concepts, "gated").apply(before) @ along) / (before @ along) > 0.5
        rows[name] = {
            "passed": [word for word in order[passes] if word in case.neutral],
            "stopped": [word for word in order[~passes] if word in paired],
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
