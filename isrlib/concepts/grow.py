"""Growing a long list from a few seed words, as in the paper's Appendix F.1."""

import os
import re
from collections.abc import Iterable

import numpy as np

from isrlib.concepts.concept import Concept
from isrlib.concepts.list_files import read_list
from isrlib.concepts.lookup import find
from isrlib.core.geometry import unit
from isrlib.core.vectors import Vectors, loose
from isrlib.errors import warn, whole_number
from isrlib.files import PathLike


def grow_list(
    vectors: Vectors,
    seeds: Iterable[str],
    size: int = 100,
    *,
    lexicon: "PathLike | Iterable[str] | None" = None,
    exclude: Iterable[str] = (),
) -> list[str]:
    """Return `size` words: the seeds, then the words nearest by cosine to the seeds' mean.

    `lexicon`, a word list or its file, limits the new words; `*` in an entry stands for any
    letters, as in LIWC. Without one, opposites come in too (she is near he), so pass the
    opposite list as `exclude` and read the result. Spellings of one word count once.
    """
    whole_number("size", size, 1)
    found = find(vectors, Concept("the seeds", seeds)).lists
    words = list(vectors.index_to_key)
    if lexicon is not None:
        entries = set(map(loose, read_list(lexicon) if isinstance(lexicon, str | os.PathLike) else lexicon))
        patterns = [".*".join(map(re.escape, re.split(r"\*+", entry))) for entry in entries if "*" in entry]
        wild = re.compile("|".join(patterns) or "(?!)")
        words = [word for word in vectors.key_to_index if loose(word) in entries or wild.fullmatch(loose(word))]
    rows = vectors.vectors[[vectors.key_to_index[word] for word in words]]
    closeness = unit(rows) @ found.sides[0].mean(axis=0).astype(rows.dtype)
    grown = list(found.words[0])[:size]
    taken = set(map(loose, [*grown, *exclude]))
    for at in np.argsort(-closeness, kind="stable"):
        if len(grown) == size:
            break
        if loose(words[at]) not in taken:
            grown.append(words[at])
            taken.add(loose(words[at]))
    if len(grown) < size:
        warn(f"Only {len(grown)} words could be found, not {size}. Use a larger lexicon or vocabulary.")
    return grown
