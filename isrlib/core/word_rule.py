"""What HD and DeSIP do by a word's name and not by its vector."""

from collections.abc import Mapping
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

    def finish(self, before: Floats, after: Floats, keys: Mapping[str, int]) -> Floats:
        named = np.zeros(len(before), bool)
        named[[keys[word] for word in self.words if word in keys]] = True
        result = unit(after) if self.unit_length else after
        stay = ~named if self.only else named
        result[stay] = before[stay]
        for word, row in zip(self.fixed_words, self.fixed_rows, strict=True):
            if word in keys:
                result[keys[word]] = row
        return result
