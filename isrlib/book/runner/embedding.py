"""A chapter's embedding, of which it takes only the rows that it needs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from isrlib.concepts import Concept, bundled_index, load_concept
from isrlib.concepts.lookup import ConceptLookup, find
from isrlib.core.concept_vectors import ConceptSet
from isrlib.core.vectors import Vectors, WordVectors
from isrlib.embeddings import named, open_source
from isrlib.embeddings.formats.reading import FileOptions
from isrlib.embeddings.source import Source


class Embedding:
    def __init__(self, name: str, **file_options: Any) -> None:
        self.name = name
        self.file_options = FileOptions(**file_options)
        self.folded: dict[str, str] = {}
        self._source: Source | None = None
        self._first_words: list[str] = []
        self._listed: dict[str, None] = {}
        self._vocabulary: WordVectors | None = None
        self._vocabulary_counts = (0, 0)  # how many ranked and how many listed words it was loaded for

    @property
    def label(self) -> str:
        """Its name without folders, which belong to one machine."""
        if self.name.startswith("spacy:"):
            return self.name
        without_prefix = re.sub("^(st|hf):", "", self.name)
        return Path(without_prefix).name

    @property
    def about(self) -> str:
        if self.name == named.GLOVE:
            return "the paper's own embedding."
        if self.name == "spacy:en_core_web_lg":
            return "vectors from GloVe 840B. The paper's are from GloVe 6B, so the digits will differ."
        if self.name.startswith(named.MODELS):
            return (
                "a language model that encodes each word on its own. The paper uses GloVe, so the digits will differ."
            )
        return "your own embedding, not the paper's GloVe."

    def load(self, words: Iterable[str] = (), ranked: int = 0) -> WordVectors:
        """The first `ranked` rows, and every spelling of `words`. A file is read through for each call."""
        words = list(words)
        if self._source is None or self.name.startswith(named.MODELS):  # a model's vocabulary is what was asked of it
            self._source = open_source(self.name, words, encode=ranked, options=self.file_options)
        survey = self._source.survey(words, ranked)
        self._first_words = survey.first_words
        return survey.rows

    def vocabulary(self, ranked: int) -> WordVectors:
        """The first `ranked` rows and those of every group so far, loaded once."""
        counts = (ranked, len(self._listed))
        if self._vocabulary is None or self._vocabulary_counts != counts:
            self._vocabulary = self.load(self._listed, ranked)
            self._vocabulary_counts = counts
        return self._vocabulary

    def find(self, vectors: Vectors, concept: Concept) -> ConceptLookup:
        """Look a concept up in rows from `load`, with near matches from the rest of the embedding too."""
        found = find(vectors, concept, self._first_words)
        self.folded |= found.folded
        return found

    def groups(self, specs: Sequence[Sequence[str | Concept]]) -> list[ConceptSet]:
        """The groups' rows. Bundled lists go to lower case, as the paper's embedding is."""
        concepts = {spec: as_in_the_paper(spec) for together in specs for spec in together}
        words = dict.fromkeys(word for concept in concepts.values() for word in concept.words)
        vectors = self.load(words)
        self._listed = self._listed | words
        lists = {spec: self.find(vectors, concept).lists for spec, concept in concepts.items()}
        return [[lists[spec] for spec in together] for together in specs]


def as_in_the_paper(spec: str | Concept) -> Concept:
    concept = load_concept(spec)
    if spec not in bundled_index() or concept.kinds or all(word.islower() for word in concept.words):
        return concept
    pairs = [(a.lower(), b.lower()) for a, b in concept.pairs]
    sides = [[word.lower() for word in side] for side in concept.sides]
    return Concept(concept.name, *sides, pairs=pairs)
