"""What a method is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.steps import Step
from isrlib.core.transform import DotProducts
from isrlib.core.vectors import Vectors
from isrlib.core.word_rule import WordRule
from isrlib.errors import IsrError, one_of, whole_number

CHOICES = {
    "center": ("means", "authors", "origin"),
    "knot": ("correct", "released"),
    "direction": ("means", "pca", "classifier"),
    "train_on": ("lists", "vocabulary"),
}


@dataclass(frozen=True)
class Options:
    """Every method's options, with the defaults of the paper's text. `fit` describes them."""

    iterations: int = 10
    center: str = "means"
    knot: str = "correct"
    direction: str = "means"
    train_on: str = "lists"
    shrinkage: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            one_of(name, getattr(self, name), allowed)
        whole_number("iterations", self.iterations, 1)
        whole_number("seed", self.seed, 0)
        if self.shrinkage is not None and not (isinstance(self.shrinkage, int | float) and 0 <= self.shrinkage <= 1):
            raise IsrError(f"shrinkage is {self.shrinkage!r}; give a number from 0 to 1.")


@dataclass(frozen=True)
class FitInput:
    concepts: tuple[ConceptVectors, ...]
    options: Options
    vocabulary: Vectors | None = None  # most frequent words first
    proxies: ConceptVectors | None = None

    def ranked(self, purpose: str) -> Vectors:
        if self.vocabulary is None:
            raise IsrError(f"{purpose} needs the whole vocabulary. Fit it on an embedding with words.")
        return self.vocabulary


@dataclass(frozen=True)
class FittedSteps:
    """The steps of each iteration. Methods that do not iterate give a single list."""

    rounds: Sequence[Sequence[Step]]
    rule: WordRule | None = None
    history: Sequence[DotProducts] | None = None  # if not that of the lists' mean directions
