"""The leaderboard's cases: a concept of several kinds, stereotypes of it, and words that should lose their lean.

The lists are the bundled ones and those in `wordlists/leaderboard`, which says how the test was fixed.
"""

from dataclasses import dataclass

from isrlib.book.datasets.words import debiaswe, vectors
from isrlib.concepts import Concept, load_concept
from isrlib.core.vectors import Vectors, keyed_vectors, take
from isrlib.errors import one_of
from isrlib.files import bundled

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
    """Gender, race, religion, age, wealth or origin, with the embedding's `ordinary` first words."""
    one_of("The concept", name, [*_STEREOTYPES, "age", "wealth", "origin"])
    own = bundled("wordlists/leaderboard") / name
    concept = load_concept(f"{own}.csv" if name in ("wealth", "origin") else f"{name}-broad")
    if name in _STEREOTYPES:
        stereotypes = load_concept(_STEREOTYPES[name])
        neutral = [job for job, definitional, _ in debiaswe("professions") if abs(definitional) < 0.5]
    else:
        stereotypes = load_concept(f"{own}-stereotypes.csv")
        neutral = list(load_concept(f"{own}-neutral.txt").words)
    listed = set(map(str.lower, concept.words + stereotypes.words))
    neutral = [word for word in neutral if word.isalpha() and word not in listed]

    lists = [concept.words, stereotypes.words, neutral, concept.pairs]
    loaded, (words, stereotyped, neutral, pairs) = vectors(embedding, lists, ordinary)
    broken = {word for pair in concept.pairs if pair not in pairs for word in pair}
    return Case(
        concept=concept.keeping(set(words) - broken),
        stereotypes=stereotypes.keeping(stereotyped),
        neutral=neutral,
        ordinary=loaded.index_to_key[:ordinary],
        vectors=loaded,
    )
