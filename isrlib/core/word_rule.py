"""What HD and DeSIP do by a word's name and not by its vector."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats


@dataclass(frozen=True, eq=False)
class WordRule:
    """Which words a transform's steps move, and which get a vector set outright."""

    words: tuple[str, ...]
    only: bool  # move these words alone; otherwise all but these
    unit_length: bool
    fixed_words: tuple[str, ...]
    fixed_rows: Floats

    def finish(self, before: Floats, after: Floats, keys: Collection[tuple[str, int]]) -> Floats:
        """`keys` are words with their rows. A word may have several rows, and a row several words."""
        listed, fixed = set(self.words), dict(zip(self.fixed_words, self.fixed_rows, strict=True))
        named = np.zeros(len(before), bool)
        named[[row for word, row in keys if word in listed]] = True
        result = unit(after) if self.unit_length else after
        stay = ~named if self.only else named
        result[stay] = before[stay]
        for word, row in keys:
            if word in fixed:
                result[row] = fixed[word]
        return result
