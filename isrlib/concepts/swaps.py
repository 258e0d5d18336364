"""Swapping paired words in a text, such as *he* and *she*. All else stays as it is, byte for byte."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from isrlib.concepts import english
from isrlib.files import bundled
from isrlib.text_files import read_lines


@dataclass(frozen=True)
class Swapped:
    text: str
    side: int | None = None  # that of most of the words that the original had, or of the first; None if it had none
    unsure: int = 0  # how many times it had a *her* that might be *him* as well as *his*


class Swapper:
    """Swaps whole words and phrases both ways, in any language that has spaces, and keeps their case."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._other: dict[str, tuple[str, int]] = {}  # a word's counterpart, and its own side
        for first, second in pairs:
            self._other.setdefault(_key(first), (second, 0))
            self._other.setdefault(_key(second), (first, 1))
        self._is_english = "her" in self._other or "his" in self._other
        forms = {unicodedata.normalize(form, word) for word in self._other for form in ("NFC", "NFD")}
        words = "|".join(re.escape(form).replace("'", "['\u2019]") for form in sorted(forms, key=len, reverse=True))
        letter = rf"[\w{marks()}]"
        address = r"(?<!\S)(?:\S{0,200}(?:://|\w@\w)|www\.)\S*"  # of the web or of mail, which is no prose
        code = (
            r"```(?s:.*?)```|`[^`\n]+`|(?<![\w./\\-])[\w./\\-]{1,200}\.(?-i:[a-z][a-z0-9]{1,3})\b"  # or a file's name
        )
        owner = "(?P<owner>['\u2019]s?(?!\\w))?"
        self._pattern = re.compile(
            rf"{address}|{code}|(?<!{letter})(?P<word>{words})(?!{letter}){owner}", re.IGNORECASE
        )

    def swap(self, text: str) -> Swapped:
        sides, doubts = [], []

        def other(match: re.Match[str]) -> str:
            word = match["word"]
            key = _key(word or "")
            if key not in self._other:
                return match[0]
            counterpart, side = self._other[key]
            owner = match["owner"] or ""
            before, after = text[max(0, match.start() - 60) : match.start()], text[match.end("word") : match.end() + 60]
            if self._is_in_a_path(word, before, after):
                return match[0]
            if self._is_english:
                if english.is_no_person(word, before, after) or english.is_in_a_name(word, before, after):
                    return match[0]
                doubts.append(english.is_unsure(key, before, after))
                counterpart = english.pronoun(key, before, after) or counterpart
                owner = english.possessive(key, counterpart, owner, before)
            sides.append(side)
            if word.isupper() and owner != match["owner"]:
                owner = owner.upper()
            return _cased_like(word, counterpart) + owner

        swapped = self._pattern.sub(other, text)
        return Swapped(text=swapped, side=max(sides, key=sides.count, default=None), unsure=sum(doubts))

    def _is_in_a_path(self, word: str, before: str, after: str) -> bool:
        """As in docs/man/, but not he/she or wife/partner."""
        pieces = re.split(r"[/\\]", re.split(r"[^\w/\\.~-]", before)[-1] + word + re.split(r"[^\w/\\-]", after)[0])
        return len(pieces) > 2 and sum(_key(piece) in self._other for piece in pieces) < 2


def gender_swaps() -> list[tuple[str, str]]:
    lines = [line for line in read_lines(bundled("wordlists") / "gender-swaps.csv") if line and line[0] != "#"]
    return [(male, female) for male, female in csv.reader(lines[1:])]


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("\u2019", "'")


def _cased_like(word: str, counterpart: str) -> str:
    if word.isupper() and len(word) > 1:
        return counterpart.upper()
    first = counterpart[0].upper() if word[0].isupper() else counterpart[0].lower()
    return first + (counterpart[1:].lower() if counterpart.isupper() else counterpart[1:])


@cache
def marks() -> str:
    """Accents and vowel signs are parts of a word, which Python's \\w does not know."""
    characters = map(chr, range(0x20000))
    return "".join(each for each in characters if unicodedata.category(each).startswith("M"))
