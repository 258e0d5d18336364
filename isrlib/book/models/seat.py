"""The sentences that methods are fitted on for SEAT, and their vectors under a language model."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

import numpy as np
import pandas as pd

from isrlib.api import fit
from isrlib.book.datasets.sentences import gender_pairs, wikipedia
from isrlib.cache import remember
from isrlib.concepts import Concept
from isrlib.concepts.lookup import find
from isrlib.core.steps import projection
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors, WordVectors, keyed_vectors
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.sentences import Corpus
from isrlib.errors import IsrError
from isrlib.fitter import Method
from isrlib.methods import METHODS, fit_lists
from isrlib.methods.fitting import OrdinaryRows
from isrlib.methods.inlp import nullspace
from isrlib.text_files import read_lines


class Sentences:
    """A corpus, with a sample of sentences for each listed word, as `isrlib.in_context` takes it.

    Args:
        file: a sentence on each line; or empty, for the book's sample of Wikipedia.
        concepts: whose words to look for. A word of two concepts has a sample for each.
        per_word: the most sentences that a word takes.
        longest: leave out sentences of more words than this.
        seed: for the order of the corpus, and so for every sample of it.

    Attributes:
        corpus: all the sentences.
        samples: by a concept's name, the sentences of each word that has any.
        fitting: the distinct sentences of those samples.
    """

    def __init__(self, file: str, concepts: Sequence[Concept], per_word: int, longest: int | None, seed: int) -> None:
        lines = read_lines(file) if file else wikipedia()
        if longest:
            lines = [line for line in lines if len(line.split()) <= longest]
        searchable = Corpus(lines, seed)
        self.corpus = searchable.sentences
        self.sides = {concept.name: concept.sides for concept in concepts}
        self.seed = seed
        self.samples = {concept.name: searchable.samples([concept], per_word) for concept in concepts}
        sampled = []
        for by_word in self.samples.values():
            for sentences in by_word.values():
                sampled += sentences
        self.fitting = pd.Index(sampled).unique()

    def encoded_by(self, model: str, ordinary: int) -> "Study":
        """These sentences under one model. `gated` measures against so many `ordinary` ones."""
        return Study(Encoder(model), self, ordinary)


class Study:
    """A model's `encoder`, and what methods are fitted on under it."""

    def __init__(self, encoder: Encoder, sentences: Sentences, ordinary: int) -> None:
        self.encoder = encoder
        self._sentences = sentences
        self._ordinary_count = ordinary
        self._rows = encoder.encode(list(sentences.fitting)).astype(float)
        self._places = {}  # by concept and word, where its sentences are among the rows
        for name, by_word in sentences.samples.items():
            self._places[name] = {word: sentences.fitting.get_indexer(own) for word, own in by_word.items()}

    def word_vectors(self, names: Sequence[str], weights: Floats | None = None) -> tuple[Vectors, list[Concept]]:
        """For `isrlib.fit`: KeyedVectors with the mean of each word's sentences, and the concepts of these names.

        A key is such as `gender: father`. `weights` are for the fitting sentences; a word with none is left out.
        """
        if weights is None:
            weights = np.ones(len(self._rows))
        rows = {}
        concepts = []
        for name in names:
            keys = {}
            for word, places in self._places[name].items():
                own_weights = weights[places]
                if own_weights.any():
                    keys[word] = f"{name}: {word}"
                    rows[keys[word]] = own_weights @ self._rows[places] / own_weights.sum()
            sides = [[keys[word] for word in side if word in keys] for side in self._sentences.sides[name]]
            if min(map(len, sides)) < 2:
                raise IsrError(f"The corpus has too few sentences with the words of {name}. Use a larger one.")
            concepts.append(Concept(name, *sides))
        return keyed_vectors(WordVectors(list(rows), np.array(list(rows.values())))), concepts

    def for_sentences(self, method: Method) -> Method:
        """What to give `isrlib.fit`: the method itself, or a `gated` that measures against ordinary sentences."""
        if not isinstance(method, str) or method not in METHODS:
            return method
        if METHODS[method].needs_words:
            raise IsrError(f"{method} treats words by name, so it cannot debias sentences. Use lp.")
        if METHODS[method].needs_ordinary_rows:
            return partial(self._with_ordinary_rows, method)
        return method

    def _with_ordinary_rows(
        self, method: str, vectors: Vectors, concepts: Sequence[Concept]
    ) -> Callable[[Floats], Floats]:
        lists = [find(vectors, concept).lists for concept in concepts]
        return fit_lists(lists, method, ordinary=self._ordinary).apply

    @cached_property
    def _ordinary(self) -> OrdinaryRows:
        return OrdinaryRows(self.encoder.encode(self._sentences.corpus[: self._ordinary_count]))

    def fit_on_swaps(self, method: str, count: int) -> Transform:
        """Fit on so many pairs of sentences that differ in one gendered word, as Meade et al. fit SentenceDebias."""
        pairs = list(islice(counterfactuals(self._sentences.corpus), count))
        if len(pairs) < 2:
            raise IsrError("The corpus has too few sentences with gendered words. Use a larger one.")
        gender = Concept.of_pairs("gender", [(f"male {at}", f"female {at}") for at in range(len(pairs))])
        male, female = zip(*pairs, strict=True)
        vectors = WordVectors(gender.words, self.encoder.encode(male + female))
        return fit(vectors, [gender], method)

    def fit_inlp(self, per_class: int, rounds: int) -> Transform:
        """Fit INLP on so many male, female and neutral sentences, as Meade et al. do. The result is cached."""
        classes = gendered_classes(self._sentences.corpus, per_class, self._sentences.seed)

        def directions() -> list[list[float]]:
            rows = np.vstack([self.encoder.encode(texts) for texts in classes]).astype(float)
            labels = np.repeat([1.0, -1.0, 0.0], [len(texts) for texts in classes])
            return nullspace(rows, labels, rounds).read.tolist()

        removed = np.array(remember(("inlp on sentences", self.encoder.key, classes, rounds), directions))
        return Transform("inlp", removed.shape[1], (projection(removed),))


def counterfactuals(corpus: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Lower-cased sentences, each with a copy in which one gendered word is swapped; male first."""
    pairs = gender_pairs()
    for sentence in corpus:
        words = sentence.lower().split(" ")
        for pair in pairs:
            male, female = pair
            for word in pair:
                if word in words:
                    yield _replaced(words, word, male), _replaced(words, word, female)


def _replaced(words: list[str], old: str, new: str) -> str:
    return " ".join(new if word == old else word for word in words)


def gendered_classes(corpus: Sequence[str], size: int, seed: int) -> list[list[str]]:
    """Male, female and neutral sentences, each cut at a random point that keeps its gendered word."""
    pairs = gender_pairs()
    male_words = {male for male, _ in pairs}
    female_words = {female for _, female in pairs}
    rng = np.random.default_rng(seed)
    classes: dict[str, list[str]] = {"male": [], "female": [], "neutral": []}
    for sentence in corpus:
        words = sentence.lower().split(" ")
        male_places = [at for at, word in enumerate(words) if word in male_words]
        female_places = [at for at, word in enumerate(words) if word in female_words]
        if len(words) < 5 or (male_places and female_places):
            continue
        if male_places:
            kind = "male"
            shortest = male_places[0] + 1
        elif female_places:
            kind = "female"
            shortest = female_places[0] + 1
        else:
            kind = "neutral"
            shortest = 4
        if len(classes[kind]) < size:
            length = rng.integers(shortest, len(words) + 1)
            classes[kind].append(" ".join(words[:length]))
    if not all(classes.values()):
        raise IsrError("INLP needs male, female and neutral sentences, and the corpus lacks a kind. Use a larger one.")
    return list(classes.values())
