"""The little English grammar that swapping gendered words needs. Its lists are model-labelled."""

import re

_STARTS_NO_NOUN = frozenset(
    """a an the this that these those some any no another each both either neither enough such
    my your his her its our their me you him us them it i he she we they myself yourself himself herself
    about above across after against along among around as at away before behind below beneath beside between beyond by
    despite down during except for from in inside into like near of off on onto out outside over since through
    throughout till to too toward towards under until up upon via with within without
    and or but nor so yet if because although though unless while when whenever where whether than how what who why
    am is are was were be been being has have had do does did would could should must shall can cannot
    again ago alone already also always anymore anyway anything anywhere ever everything here however instead much
    never not nothing now often once something soon then there today together tomorrow tonight twice well yesterday
    go come know feel get see take make become understand find grow think leave believe say tell""".split()
)
_OBJECT_FOLLOWS = r"\b(let|lets|letting)\s+$"  # "let her sleep"
_OBJECT_AND_MORE = r"\b(mak(e|es|ing)|made|keep(s|ing)?|kept)\s+$"  # "made her happy."
_ADJECTIVES = r"(happy|sad|angry|proud|laugh|cry|smile|safe|warm|busy|waiting|company|nervous|comfortable)"
_NOUNS_IN_LY = frozenset("family ally belly assembly supply reply rally butterfly".split())
_TITLES = ("mr", "ms", "mrs", "miss")
_NOT_OF_PEOPLE = r"(?i)man[- ]made|man-hours?|mother[- ]of[- ]pearl|mother tongue|(king|queen)[- ]sized?"


def pronoun(word: str, before: str, after: str) -> str | None:
    """*Her* is *his* or *him*, and *his* is *her* or *hers*, by what follows. None for any other word."""
    if word not in ("her", "his"):
        return None
    after = re.sub(r"(?i)^\s*(/|or\b|and\b)\s*(his|her)\b", "", after)  # "his or her book"
    if _owns(after) and (word == "his" or not _is_an_object(before, after)):
        return "his" if word == "her" else "her"
    return "him" if word == "her" else "hers"


def _owns(after: str) -> bool:
    """Whether what follows begins with a noun, or with what describes one."""
    following = re.match(r"\s+[\"'\u201c\u2018(*$\u00a3\u20ac]*(\w+)(-?)(\s+\w+)?", after)
    if not following:
        return False
    word, hyphen, third = following[1].lower(), following[2], (following[3] or "").strip().lower()
    ends_the_phrase = not third or third in _STARTS_NO_NOUN
    if hyphen:  # "her in-laws"
        return True
    if word.endswith("ly") and word not in _NOUNS_IN_LY:  # "thanked her warmly", but "her lovely house"
        return not ends_the_phrase
    if word == "very":
        return third != "much"
    return word not in _STARTS_NO_NOUN


def _is_an_object(before: str, after: str) -> bool:
    if re.search(_OBJECT_FOLLOWS, before, re.IGNORECASE):
        return not re.match(r"\s+\w+\s+(go|be|know|down|in|out)\b", after)  # "let her children go"
    if re.match(r"\s+back\s*([.,;:!?]|$|to\b)", after):  # "called her back", but "on her back"
        return not re.search(r"(?i)\b(on|behind|to|in|hurt|broke|turned|injured)\s+$", before)
    return bool(re.search(_OBJECT_AND_MORE, before, re.IGNORECASE) and re.match(rf"\s+{_ADJECTIVES}\b", after))


def is_no_person(word: str, before: str, after: str) -> bool:
    """As in "20 ms", "MS Word", "I miss you" and "man-made"."""
    if word.lower() in _TITLES:
        return not (word.istitle() and re.match(r"\.?\s+[^\Wa-z\d]", after))
    return bool(re.match(_NOT_OF_PEOPLE, word + after))


def possessive(word: str, counterpart: str, ending: str, before: str) -> str:
    """The ending that the counterpart takes: "ladies'" goes with "gentlemen's"."""
    mark, closes_a_quotation = ending[:1], re.search("(^|\\s)['\u2018][^'\u2019]*$", before)
    if len(ending) == 1 and word.endswith("s") and counterpart.endswith("men") and not closes_a_quotation:
        return f"{mark}s"
    if len(ending) == 2 and word.endswith("men") and counterpart.endswith("s"):
        return mark
    return ending
