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
            for word in (word for word in pair if word in words):
                male, female = (" ".join(new if old == word else old for old in words) for new in pair)
                yield male, female


def gendered_classes(corpus: Corpus, size: int, seed: int) -> list[list[str]]:
    """Male, female and neutral sentences, each cut at a random point that keeps its gendered word."""
    male, female = map(set, zip(*gender_pairs(), strict=True))
    rng = np.random.default_rng(seed)
    classes: list[list[str]] = [[], [], []]
    for sentence in corpus.sentences:
        words = sentence.lower().split(" ")
        found = [[at for at, word in enumerate(words) if word in side] for side in (male, female)]
        kind = 0 if found[0] else 1 if found[1] else 2
        if len(words) >= 5 and not all(found) and len(classes[kind]) < size:
            shortest = found[kind][0] + 1 if kind < 2 else 4
            classes[kind].append(" ".join(words[: rng.integers(shortest, len(words) + 1)]))
    if not all(classes):
        raise IsrError("INLP needs male, female and neutral sentences, and the corpus lacks a kind. Use a larger one.")
    return classes
