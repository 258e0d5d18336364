"""Labels that are probably not what they seem. Each could be meant, so they are named and left as they are."""

import unicodedata
from collections import defaultdict
from contextlib import suppress

from isrlib.concepts.labels import Labels
from isrlib.errors import listing, shown

_FOR_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "?", "-", "--", ""}


def oddities(*columns: Labels) -> list[str]:
    """A sentence for each label that is spelt in two ways, and for each that usually stands for an empty cell."""
    notes = []
    for column in columns:
        spellings = defaultdict(list)
        for name in column.names:
            spellings[_bare(name)].append(name)
        twice = [" and ".join(map(shown, names)) for names in spellings.values() if len(names) > 1]
        missing = [name for bare, names in spellings.items() if bare in _FOR_MISSING for name in names]
        if twice:
            notes.append(
                f"In {column.name}, {listing(twice, 3)} count as different. If they are one, spell them alike."
            )
        if missing:
            notes.append(
                f"In {column.name}, {listing(missing)} counts as a label. If it means missing, empty those cells, or "
                "list the real groups with --only."
            )
    return notes


def _bare(label: str) -> str | float:
    text = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).strip("'\"").rstrip(".,;")
    with suppress(ValueError):
        return text if text.isalpha() else float(text)
    return text
