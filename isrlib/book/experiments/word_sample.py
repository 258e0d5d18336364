"""Words outside the fitted lists, as the tests of a transform take them from an embedding."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from isrlib.concepts.lookup import spellings
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors
from isrlib.errors import IsrError

Load = Callable[..., Vectors]  # (words, ranked=0): an embedding with those words and so many first rows


class WordSample:
    """Some words' rows, to be looked at through one transform after another."""

    def __init__(self, vectors: Vectors, words: Iterable[str]) -> None:
        keys = spellings(vectors, dict.fromkeys(words))
        self._keys = list(dict.fromkeys(keys.values()))
        place = {key: at for at, key in enumerate(self._keys)}
        self.place = {word: place[key] for word, key in keys.items()}
        self.rows = vectors.vectors[[vectors.key_to_index[key] for key in self._keys]]

    def at(self, words: Iterable[str]) -> list[int]:
        """The rows of those words that the embedding has."""
        return [self.place[word] for word in words if word in self.place]

    def need(self, words: Sequence[str]) -> list[int]:
        if not self.at(words):
            raise IsrError(f"This test needs English words such as {words[0]}, which the embedding lacks.")
        return self.at(words)

    def through(self, transform: Transform) -> Floats:
        return transform.apply(self.rows, words=self._keys)


def at_old_lengths(transform: Transform, before: Floats, after: Floats) -> Floats:
    """Undo HD's scaling to length 1, for a model that expects the lengths that it was trained on."""
    if transform.rule is None or not transform.rule.unit_length:
        return after
    old_lengths = np.linalg.norm(before, axis=1, keepdims=True)
    return unit(after) * old_lengths


def digest(rows: Floats) -> str:
    """A name under which to cache what a model makes of these rows. It ignores most noise of rounding."""
    return hashlib.sha256(rows.round(3).tobytes()).hexdigest()[:20]
