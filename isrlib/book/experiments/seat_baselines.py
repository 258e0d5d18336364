"""The sentences that SentenceDebias and INLP are fitted on, after Meade et al. (2022)."""

from collections.abc import Iterator

import numpy as np

from isrlib.book.datasets.sentences import gender_pairs
from isrlib.embeddings.sentences import Corpus
from isrlib.errors import IsrError


def counterfactuals(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Lower-cased sentences, each with a copy in which one gendered word is swapped; male first."""
    pairs = gender_pairs()
    for sentence in corpus.sentences:
        words = sentence.lower().split(" ")
        for pair in pairs:
            male, female = pair
            for word in pair:
                if word in words:
                    yield _replaced(words, word, male), _replaced(words, word, female)


def _replaced(words: list[str], old: str, new: str) -> str:
    return " ".join(new if word == old else word for word in words)


def gendered_classes(corpus: Corpus, size: int, seed: int) -> list[list[str]]:
    """Male, female and neutral sentences, each cut at a random point that keeps its gendered word."""
    pairs = gender_pairs()
    male_words = {male for male, _ in pairs}
    female_words = {female for _, female in pairs}
    rng = np.random.default_rng(seed)
    classes: dict[str, list[str]] = {"male": [], "female": [], "neutral": []}
    for sentence in corpus.sentences:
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
