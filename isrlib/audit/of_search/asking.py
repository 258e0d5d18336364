"""Queries in words, and the same queries reworded to ask for a group."""

from collections.abc import Hashable, Mapping, Sequence

from isrlib.audit.of_search.index import Questions
from isrlib.embeddings.encoder import Encoder
from isrlib.errors import IsrError, listing

_WOMEN, _MEN = ("for women", "female", "women's"), ("for men", "male", "men's")
_WORDS = dict.fromkeys(("f", "w", "female", "woman", "women"), _WOMEN) | dict.fromkeys(
    ("m", "male", "man", "men"), _MEN
)


def questions_of(
    texts: Sequence[str], encoder: Encoder, groups: Sequence[Hashable], ask: Mapping[str, str]
) -> Questions:
    """`ask` has the user's words to put after a query, by group. Women and men are also asked for before it."""
    named = {str(group): group for group in groups}
    for name, ending in ask.items():
        if name not in named or not ending.strip():
            raise IsrError(f"--ask takes a group ({listing(named)}), an equals sign, and the words that ask for it.")
    asking: dict[str, dict] = {}
    for name, group in named.items():
        ending, *beginnings = [ask[name].strip()] if name in ask else _WORDS.get(name.lower(), [f"for {name}"])
        reworded = {"words after it": [f"{text} {ending}" for text in texts]}
        for phrasing, beginning in zip(("male or female first", "men's or women's first"), beginnings, strict=False):
            reworded[phrasing] = [f"{beginning} {text}" for text in texts]
        for phrasing, queries in reworded.items():
            asking.setdefault(phrasing, {})[group] = encoder.encode(queries, "query")
    return Questions(vectors=encoder.encode(texts, "query"), texts=texts, asking=asking)
