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
from isrlib.core.vectors import WordVectors
from isrlib.errors import IsrWarning
from isrlib.fitter import Method, fitter_for
from isrlib.methods import METHODS, fit_lists
from isrlib.methods.fitting import OrdinaryRows

ORIGINAL = "original"  # stands for no debiasing wherever a method's name is expected
PAPER = "paper"  # the printed figures, wherever a reading is expected
RUN = "as run"  # the reading that follows the authors' code
WRITTEN = "as written"  # the reading that follows the paper's text
MEASURE = {RUN: "authors", WRITTEN: "cosine"}
BASELINES = ["lp", "hd", "inlp", "oscar"]  # the earlier methods that the paper compares with


@dataclass(frozen=True)
class Settings:
    methods: Sequence[str] = ("isr",)
    iterations: int = 10
    seed: int = 0
    own: Mapping[str, Method] = field(default_factory=dict)  # the reader's functions among the methods, by name
    vocabulary: Callable[[], WordVectors] | None = None  # for the methods that look past the lists

    def fit(self, group: ConceptSet, method: str, reading: str = WRITTEN, **options: Any) -> Transform:
        """Fit as the paper's text says, or as its code ran, which is one iteration longer."""
        if method == ORIGINAL:
            return Transform(ORIGINAL, group[0].dim, ())
        if method in self.own:
            return self._fit_own(group, self.own[method])
        if self.vocabulary and METHODS[method].looks_past_the_lists and "vocabulary" not in options:
            vocabulary = self.vocabulary()
            options["vocabulary"] = vocabulary
            options["ordinary"] = _ordinary(vocabulary)
        as_run = reading == RUN
        options.setdefault("iterations", self.iterations + 1 if as_run else self.iterations)
        options.setdefault("seed", self.seed)
        with warnings.catch_warnings():
            # The tables show convergence themselves.
            warnings.filterwarnings("ignore", ".* has not converged", IsrWarning)
            return fit_lists(group, method, as_published=as_run, **options)

    def _fit_own(self, concepts: ConceptSet, method: Method) -> Transform:
        listed = WordVectors(words_of(concepts), np.vstack([concept.rows for concept in concepts]))
        vocabulary = self.vocabulary() if self.vocabulary else listed
        fit = fitter_for(method).for_words(vocabulary)
        return fit(concepts)

    def fit_all(
        self, group: ConceptSet, readings: Sequence[str] = (RUN, WRITTEN), **options: Any
    ) -> dict[tuple[str, str], Transform]:
        """A transform for each reading and method. A method that reads the same in both is fitted once."""
        fitted: dict[tuple[str, str], Transform] = {}
        for reading in readings:
            for method in (ORIGINAL, *self.methods):
                if (readings[0], method) in fitted and not _depends_on_reading(method):
                    fitted[reading, method] = fitted[readings[0], method]
                else:
                    fitted[reading, method] = self.fit(group, method, reading, **options)
        return fitted


def _depends_on_reading(method: str) -> bool:
    if method not in METHODS:
        return False
    entry = METHODS[method]
    return bool(entry.published) or "iterations" in entry.options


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
def _ordinary(vocabulary: WordVectors) -> OrdinaryRows:
    return OrdinaryRows(vocabulary.vectors)
