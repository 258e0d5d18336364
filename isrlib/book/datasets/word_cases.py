"""The leaderboard's cases: a concept of several kinds, stereotypes of it, and words that should lose their lean.

The lists are the bundled ones and those in `wordlists/leaderboard`, which says how the test was fixed.
"""

from dataclasses import dataclass

from isrlib.book.datasets.words import debiaswe, known, load
from isrlib.concepts import Concept, load_concept
from isrlib.core.vectors import Vectors, keyed_vectors, take
from isrlib.errors import one_of
from isrlib.files import bundled

DEVELOPMENT, TEST = ("gender", "race", "religion", "age"), ("wealth", "origin")
_STEREOTYPES = {"gender": "occupations-downstream", "race": "pleasant-unpleasant", "religion": "pleasant-unpleasant"}


@dataclass(frozen=True, kw_only=True)
class Case:
    """The lists as one embedding has them. No neutral word is in another list."""

    concept: Concept
    stereotypes: Concept  # the second concept of a fit
    neutral: list[str]
    ordinary: list[str]  # the embedding's first words
    vectors: Vectors  # of all those

    def vocabulary(self, concept: Concept) -> Vectors:
        """What a method may learn from: the ordinary words, the stereotypes, and this part of the concept."""
        words = dict.fromkeys([*self.ordinary, *concept.words, *self.stereotypes.words])
        return keyed_vectors(take(self.vectors, list(words)))


def case(name: str, embedding: str, ordinary: int) -> Case:
    """A concept of `DEVELOPMENT` or `TEST`, with the embedding's `ordinary` first words."""
    one_of("The concept", name, DEVELOPMENT + TEST)
    folder = bundled("wordlists") / "leaderboard"
    concept = load_concept(f"{name}-broad" if name in DEVELOPMENT else folder / f"{name}.csv")
    stereotypes = load_concept(_STEREOTYPES.get(name, folder / f"{name}-stereotypes.csv"))
    neutral = professions() if name in _STEREOTYPES else load_concept(folder / f"{name}-neutral.txt").words
    listed = [*concept.words, *stereotypes.words]
    in_lower_case = {word.lower() for word in listed}
    neutral = [word for word in neutral if word.isalpha() and word not in in_lower_case]

    vectors = load(embedding, listed + neutral, ordinary)
    broken = {word for pair in set(concept.pairs) - set(known(vectors, concept.pairs)) for word in pair}
    return Case(
        concept=concept.keeping(set(known(vectors, concept.words)) - broken),
        stereotypes=stereotypes.keeping(known(vectors, stereotypes.words)),
        neutral=known(vectors, neutral),
        ordinary=vectors.index_to_key[:ordinary],
        vectors=vectors,
    )


def professions() -> list[str]:
    """Those of Bolukbasi et al. that are not gendered by definition."""
    return [word for word, definitional, _ in debiaswe("professions") if abs(definitional) < 0.5]
