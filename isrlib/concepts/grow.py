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
    """Grow a long list from a few words. Read the result before you use it.

    Args:
        vectors: an embedding, as from `load_embedding`.
        seeds: the words to start from.
        size: how many words to end with.
        lexicon: a list, or its file, of the words that may be added. `*` stands for any letters, as in LIWC.
        exclude: words never to add. Opposites are near each other (she is near he), so give the opposite list.

    Returns:
        The seeds, then the words nearest by cosine to their mean. Spellings of one word count once.

    >>> import isrlib
    >>> example = isrlib.example()
    >>> len(isrlib.grow_list(example, ["he", "man"], 5))
    5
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
