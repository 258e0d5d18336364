"""Finding a person's name in their text, to replace it or take it out. The lists here are model-labelled."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from isrlib.concepts.swaps import marks

SLOT = "{name}"
_NO_SPACES = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Thai, Lao, Japanese, Chinese and Korean
_ADDRESS = r"[\w@.:/\\%+#=&?~'\u2019-]*(@|[^\W_][./\\_][^\W_])[\w@.:/\\%+#=&?~'-]*(?<![.:?'])"
_MONTHS = "(?i:jan|january|march|april|may|june|july|august)"
_PLACES = (
    "(?i:university|college|school|academy|institute|hospital|state|county|city|bank|museum|street|avenue|road|square"
    r"|foundation|post|times|inc|ltd|llc|d\.?c)\b"
)
# Over the kinds of a text's words: P is a part of the name and p one in lower case, I one's initial, x a particle such
# as van, and C any other capitalised word.
_MENTION = re.compile(r"I*x*P(?:[CIx]{0,3}P)*I?|p(?:x*p)+")


def folded(word: str) -> str:
    """Without case, accents or punctuation, and with Müller and Mueller alike."""
    from anyascii import anyascii

    letters = re.sub("[^a-z0-9]", "", anyascii(unicodedata.normalize("NFC", word)).lower())
    return re.sub("(?<=[aou])e", "", letters)


def _words(text: str) -> list[re.Match[str]]:
    letter = rf"(?:[^\W_]|[{marks()}])"
    return list(re.finditer(rf"{letter}+(?:['\u2019]{letter}{{3,}})?", text))


@dataclass(frozen=True)
class _Name:
    """Its words, folded. A title and the letters after it are no part of it."""

    given: set[str]
    family: set[str]
    particles: set[str]

    @classmethod
    def of(cls, name: str) -> "_Name":
        import nameparser

        found = cls(given=set(), family=set(), particles=set())
        for token in nameparser.parse(name).tokens:
            words = {folded(word[0]) for word in _words(token.text) if len(word[0]) > 1}
            if "particle" in token.tags and token.text.islower() and not name.islower():
                found.particles.update(words)
            elif token.role not in ("title", "suffix"):
                (found.family if token.role in ("family", "maiden") else found.given).update(words)
        return found

    @property
    def parts(self) -> set[str]:
        return self.given | self.family

    def is_in(self, address: str) -> bool:
        """As a word of it, or run together as in jsmith."""
        joined = [a + b for a in self.parts for b in self.parts if a != b]
        joined += [given[:1] + family for given in self.given for family in self.family if len(family) > 2]
        joined += [family for family in self.family if len(family) > 5]
        words = map(folded, re.findall(r"[^\W\d_]+", re.sub("['\u2019]", "", address)))
        return not self.parts.isdisjoint(words) or any(each in folded(address) for each in joined)


def renamed(text: str, old: str | None, new: str) -> str:
    """The text with `new` in its slot and in place of the name `old`, or else at its head. An empty name removes.

    Mail addresses and handles go whole, as do links and file names that hold the name.
    """
    replaced, found = text.replace(SLOT, "\0"), SLOT in text
    if old:
        name = _Name.of(old)
        replaced = re.sub(rf"(?<![\w@.:/-])(?:{_ADDRESS})", lambda each: _unless_personal(each[0], name), replaced)
        if re.search(_NO_SPACES, old):
            replaced = re.sub(r"\s?".join(map(re.escape, "".join(old.split()))), "\0", replaced)
        mentions = _mentions(replaced, name, any_case=old.islower() or text.islower())
        for start, end in reversed(mentions):
            replaced = replaced[:start] + _counterpart(replaced[start:end], name, new) + replaced[end:]
        found = bool(mentions) or "\0" in replaced
    return replaced.replace("\0", new) if found or not new else f"{new}\n{replaced}"


def _unless_personal(address: str, name: _Name) -> str:
    is_initials = re.fullmatch(r"(\w\.)+\w+", address) and address[0].isupper()  # as in J.Smith or B.Sc
    return "" if re.search(r"@[^\W\d]", address) or (name.is_in(address) and not is_initials) else address


def _mentions(text: str, name: _Name, *, any_case: bool) -> list[tuple[int, int]]:
    """Where the name stands. A middle name or a nickname that is found inside it counts elsewhere too."""
    for _ in range(2):
        runs = []
        for words in _stretches(text, name):
            kinds = "".join(_kind(word[0], name, any_case) for word in words)
            runs += [words[run.start() : run.end()] for run in _MENTION.finditer(kinds)]
        name.given.update(
            folded(word[0]) for run in runs for word in run[1:-1] if word[0].istitle() and len(word[0]) > 2
        )
    spans = [(run[0].start(), run[-1].end(), len(run)) for run in runs]
    return [(start, end) for start, end, count in spans if count > 1 or not _is_something_else(text, start, end)]


def _stretches(text: str, name: _Name) -> list[list[re.Match[str]]]:
    """The text's words, cut wherever no name could go on."""
    words = _words(text)
    stretches = [words[:1]]
    for before, word in pairwise(words):
        if _is_a_break(before[0], text[before.end() : word.start()], word[0], name):
            stretches.append([])
        stretches[-1].append(word)
    return stretches


def _kind(word: str, name: _Name, any_case: bool) -> str:
    key = folded(word)
    if key in name.particles:
        return "x"
    if key in name.parts:
        return "p" if word.islower() and not any_case else "P"
    if not word[0].isupper():
        return "o"
    return "I" if len(word) == 1 and any(part.startswith(key) for part in name.parts) else "C"


def _is_a_break(before: str, gap: str, after: str, name: _Name) -> bool:
    if gap.strip() == ",":  # the family name came first
        return not (folded(before) in name.family and folded(after) in name.given)
    gap = gap.removeprefix(".") if len(before) == 1 else gap
    return not re.fullmatch(r"(?:[^\S\n]|[-\u2010\u2011\"\u201c\u201d'\u2018\u2019()*_]|&nbsp;){0,4}", gap)


def _is_something_else(text: str, start: int, end: int) -> bool:
    """A word of the name that stands alone may be a month, or part of another name: the University of Washington."""
    before, word, after = text[max(0, start - 30) : start], text[start:end], text[end : end + 30]
    if re.fullmatch(_MONTHS, word) and (
        re.match(r"\.?,? ?['\u2019]?\d", after) or re.search(r"(\d(th)?|\bin) $", before)
    ):
        return True
    return bool(re.search(rf"\b{_PLACES} of $", before) or re.match(rf",? (?=[A-Z])({_PLACES})| on Rails", after))


def _counterpart(mention: str, name: _Name, new: str) -> str:
    """A given name for a given name, a family name for a family name, and the whole for more."""
    own = {folded(word[0]) for word in _words(mention)} - name.particles
    parts = new.split() or [""]
    other = parts[-1] if own <= name.family else parts[0] if own <= name.given and name.family else new
    return other.upper() if mention.isupper() else other


def traces_of(name: str, text: str) -> bool:
    """Whether a text still holds something like a word of the name.

    This judges `renamed`, so it shares none of its rules, and errs toward yes: it goes by likeness of spelling alone.
    """
    from anyascii import anyascii
    from rapidfuzz import fuzz

    words = set(re.findall("[A-Za-z]+", anyascii(text)))
    for part in re.findall("[a-z]{4,}", anyascii(name).lower()):
        for word in words:
            if not word.islower() and fuzz.ratio(part, word.lower()) > 82:
                return True
            if len(part) > 5 and len(word) >= len(part) and fuzz.partial_ratio(part, word.lower()) > 90:
                return True
    return False


def is_a_few(count: int, texts: int) -> bool:
    """Whether so many texts may keep their name: one in fifty, or in a small set up to two."""
    return count <= max(texts / 50, min(2, texts / 10))
