"""Words with their vectors: the part of gensim's KeyedVectors that the library uses."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from isrlib.core.made_by import MadeBy
from isrlib.errors import warn

Floats = NDArray[np.floating[Any]]


class Vectors(Protocol):
    """KeyedVectors or `WordVectors`. Several keys may share a row, as in spaCy's models."""

    index_to_key: list[str]
    key_to_index: dict[str, int]
    vectors: Floats


class WordVectors:
    """The lightest `Vectors`, so that the command need not import gensim."""

    made_by: MadeBy | None = None  # the model, if one encoded the words

    def __init__(self, words: Sequence[str], vectors: Floats, keys: dict[str, int] | None = None) -> None:
        self.index_to_key = list(words)
        self.key_to_index = {word: row for row, word in enumerate(words)} if keys is None else keys
        self.vectors = vectors


def take(vectors: Vectors, words: Sequence[str]) -> WordVectors:
    """The rows of these words, each of which must be a key."""
    return WordVectors(words, vectors.vectors[[vectors.key_to_index[word] for word in words]])


def head(vectors: Vectors, limit: int) -> WordVectors:
    keys = {word: row for word, row in vectors.key_to_index.items() if row < limit}
    return WordVectors(vectors.index_to_key[:limit], vectors.vectors[:limit], keys)


def with_matrix(vectors: Vectors, matrix: Floats) -> Any:
    """The same words, in the same kind of container, with new vectors.

    A subclass of KeyedVectors gives the plain class: fastText's would go on composing
    unknown words from subword vectors that were never transformed.
    """
    for kind in type(vectors).__mro__:
        if kind.__name__ == "KeyedVectors":
            result = kind(matrix.shape[1])  # type: ignore[call-arg]
            result.index_to_key = list(vectors.index_to_key)
            result.key_to_index = dict(vectors.key_to_index)
            result.expandos = {k: v.copy() for k, v in getattr(vectors, "expandos", {}).items()}
            result.vectors = matrix
            result.next_index = len(matrix)
            return result
    return WordVectors(vectors.index_to_key, matrix, vectors.key_to_index)


def keyed_vectors(rows: Vectors) -> Any:
    """The same rows as gensim's KeyedVectors, without a copy."""
    from gensim.models import KeyedVectors

    result = KeyedVectors(rows.vectors.shape[1])
    result.index_to_key, result.key_to_index, result.vectors = rows.index_to_key, rows.key_to_index, rows.vectors
    result.next_index = len(rows.vectors)
    result.made_by = getattr(rows, "made_by", None)
    return result


def loose(word: str) -> str:
    """A word without its case, its Unicode form or the way its parts are joined."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("\u2019", "'").replace("\xa0", " ")
    return word.lower().replace("_", " ").replace("-", " ")


def warn_of_zeros(rows: Floats, name: str) -> None:
    count = len(rows) - np.count_nonzero(rows.any(axis=1))
    if count:
        warn(
            f"{count:,} of {name} are all zeros, and count as real vectors. If they stand for failed encodings, remove "
            "them: they can make a bias, or hide one."
        )
