"""What the protocols share: the paper's two readings, and fitting on listed words alone."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from isrlib.concepts import Concept, bundled_index
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors, WordVectors
from isrlib.errors import IsrWarning
from isrlib.fitter import Method, fitter_for
from isrlib.methods import METHODS, fit_lists
from isrlib.methods.fitting import OrdinaryRows

ORIGINAL = "original"  # stands for no debiasing wherever a method's name is expected
PAPER, RUN, WRITTEN = "paper", "as run", "as written"  # the printed figures, and our two readings
MEASURE = {RUN: "authors", WRITTEN: "cosine"}
BASELINES = ["lp", "hd", "inlp", "oscar"]  # the earlier methods that the paper compares with


@dataclass(frozen=True)
class Settings:
    methods: Sequence[str] = ("isr",)
    iterations: int = 10
    seed: int = 0
    own: Mapping[str, Method] = field(default_factory=dict)  # the reader's functions among the methods, by name
    vocabulary: Callable[[], Vectors] | None = None  # for the methods that look past the lists

    def fit(self, group: ConceptSet, method: str, reading: str = WRITTEN, **options: Any) -> Transform:
        """Fit as the paper's text says, or as its code ran, which is one iteration longer."""
        if method == ORIGINAL:
            return Transform(ORIGINAL, group[0].sides[0].shape[1], ())
        if method in self.own:
            listed = WordVectors(words_of(group), np.vstack([concept.rows for concept in group]))
            return fitter_for(self.own[method]).for_words(self.vocabulary() if self.vocabulary else listed)(group)
        if self.vocabulary and METHODS[method].looks_past_the_lists and "vocabulary" not in options:
            vocabulary: Any = self.vocabulary()
            options |= {"vocabulary": vocabulary, "ordinary": _ordinary(vocabulary)}
        options = {"iterations": self.iterations + (reading == RUN), "seed": self.seed, **options}
        with warnings.catch_warnings():
            # The tables show convergence themselves.
            warnings.filterwarnings("ignore", ".* has not converged", IsrWarning)
            return fit_lists(group, method, as_published=reading == RUN, **options)

    def fit_all(
        self, group: ConceptSet, readings: Sequence[str] = (RUN, WRITTEN), **options: Any
    ) -> dict[tuple[str, str], Transform]:
        """A transform for each reading and method. A method that reads the same in both is fitted once."""
        fitted: dict[tuple[str, str], Transform] = {}
        for reading in readings:
            for method in (ORIGINAL, *self.methods):
                same = method not in METHODS or not (
                    METHODS[method].published or "iterations" in METHODS[method].options
                )
                earlier = fitted.get((readings[0], method)) if same else None
                fitted[reading, method] = earlier or self.fit(group, method, reading, **options)
        return fitted


def label(concept: str) -> str:
    return bundled_index().get(concept, {}).get("label", concept)


def group_label(group: Sequence[Concept | ConceptVectors]) -> str:
    return " vs ".join(label(concept.name) for concept in group)


def group_key(group: Sequence[Concept | ConceptVectors]) -> str:
    """What the published tables are indexed by: the concepts' names."""
    return " + ".join(concept.name for concept in group)


def words_of(group: ConceptSet) -> list[str]:
    return [word for concept in group for words in concept.words for word in words]


@lru_cache(maxsize=1)
def _ordinary(vocabulary: Any) -> OrdinaryRows:
    return OrdinaryRows(vocabulary.vectors)
