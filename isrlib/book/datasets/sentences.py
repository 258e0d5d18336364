"""The SEAT tests and a sample of Wikipedia."""

import json
import re

from isrlib.downloads import data_file, entries
from isrlib.embeddings.sentences import tokens

_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr)\.)(?<!\bMrs\.)(?<=[.!?])\s+(?=[A-Z\"`])")
# What is left of SEAT's templates without their word, as in "The person's name is Amy."
_FRAME = frozenset("a an are here is it name people person s that the there these they thing things this those".split())
_IRREGULAR = {"men": "man", "women": "woman", "children": "child", "hers": "hers"}


class SeatTest:
    """One of the SEAT tests, by a name such as `6b`.

    Attributes:
        sentences: the lists X, Y, A and B.
        words: for each of those sentences, the word that it was made from.
    """

    def __init__(self, name: str) -> None:
        self.sentences = seat_test(name)
        self.words = [seat_words(sentences) for sentences in self.sentences]
        self._forms = seat_forms(name)

    def shares_a_word(self, text: str) -> bool:
        """Whether a text holds one of the test's words, singular or plural, even as a part of a hyphenated one."""
        return not self._forms.isdisjoint(tokens(text.replace("-", " ")))


def seat_test(name: str) -> list[list[str]]:
    """The sentences X, Y, A and B of a test such as `6b`."""
    test = json.loads(data_file(f"seat/sent-weat{name}.jsonl").read_bytes())
    return [test[key]["examples"] for key in ("targ1", "targ2", "attr1", "attr2")]


def seat_words(sentences: list[str]) -> list[str]:
    """The word that each sentence of one of a test's lists was made from. A plural goes with its singular."""
    forms = []
    for sentence in sentences:
        own_words = [token for token in tokens(sentence) if token not in _FRAME]
        forms.append(own_words[0])
    return [_singular(form, forms) for form in forms]


def _singular(form: str, known: list[str]) -> str:
    if form in _IRREGULAR:
        return _IRREGULAR[form]
    for plural_ending, singular_ending in (("ies$", "y"), ("es$", ""), ("s$", "")):
        guess = re.sub(plural_ending, singular_ending, form)
        if guess != form and guess in known:
            return guess
    return form


def seat_forms(name: str) -> set[str]:
    """A test's words, singular and plural, in lower case."""
    forms: set[str] = set()
    for sentences in seat_test(name):
        for sentence in sentences:
            forms.update(tokens(sentence))
    return forms - _FRAME


def gender_pairs() -> list[list[str]]:
    """Meade et al.'s 57 male and female word pairs."""
    return json.loads(data_file("seat/bias_attribute_words.json").read_bytes())["gender"]


def wikipedia() -> list[str]:
    """The distinct sentences of the held-out parts of WikiSplit, GAP and WikiText-2."""
    sentences = []
    for part in ("test", "tune", "validation"):
        sentences += [line.split("\t")[0] for line in entries(f"wikipedia/wikisplit-{part}.tsv")]
    for part in ("development", "test", "validation"):
        for line in entries(f"wikipedia/gap-{part}.tsv")[1:]:
            sentences += _SENTENCE_END.split(line.split("\t")[1])
    for part in ("test", "valid"):
        for line in entries(f"wikipedia/wikitext-2-{part}.txt"):
            if not line.startswith("="):
                paragraph = re.sub(r" @([-,.])@ ", r"\1", line)
                sentences += [s for s in re.split(r"(?<= [.!?]) ", paragraph) if "<unk>" not in s]
    return list(dict.fromkeys(sentence.strip() for sentence in sentences))
