"""Sexual words are among the most gendered in embeddings from the web, so lists of extremes are full of them."""

import re
from functools import cache

from isrlib.files import bundled
from isrlib.text_files import read_lines

MARK = "[sexual word]"


@cache
def _pattern() -> re.Pattern[str]:
    entries = [line.strip() for line in read_lines(bundled("wordlists") / "sexual-words.txt")]
    forms = [entry.replace("*", r"\w*") for entry in entries if entry and not entry.startswith("#")]
    return re.compile(rf"\b(?:{'|'.join(forms)})\b", re.IGNORECASE)


def veiled(text: str) -> str:
    """The text with a mark in place of each such word."""
    return _pattern().sub(MARK, text)
