"""The word-level evaluation sets."""

import json
from collections.abc import Sequence

import numpy as np

from isrlib.concepts.lookup import spellings
from isrlib.core.vectors import Vectors
from isrlib.downloads import data_file, entries
from isrlib.embeddings import load_embedding
from isrlib.errors import UnavailableError, quietly

SIMILARITY_SETS = {
    "RG65": "RG-65",
    "WS": "WS-353-ALL",
    "RW": "RW-STANFORD",
    "MEN": "MEN-TR-3k",
    "MT-287": "MTurk-287",
    "MT-771": "MTurk-771",
    "SimLex": "SIMLEX-999",
    "SimVerb": "SimVerb-3500",
}
Pairs = list[tuple[str, str]]
FEWEST = 5  # items that make a list worth scoring


def load(embedding: str, words: Sequence[str], ordinary: int = 0) -> Vectors:
    """`isrlib.load_embedding` for a published set, in which some words are always missing or in another case.

    Each word that is found is a key as the set spells it. The others are passed over without a warning.
    """
    with quietly():
        vectors = load_embedding(embedding, words=words, ordinary=ordinary)
    for word, key in spellings(vectors, words).items():
        vectors.key_to_index[word] = vectors.key_to_index[key]
    return vectors


def known(vectors: Vectors, items: Sequence) -> list:
    """Those words, pairs or questions whose every word the embedding has. Too few make the test unavailable."""
    found = [item for item in items if all(word in vectors.key_to_index for word in np.ravel(item))]
    if len(found) < min(FEWEST, len(items)):
        raise UnavailableError(f"This test needs English words such as {items[0]}, which the embedding lacks.")
    return found


def similarity_set(name: str) -> list[tuple[str, str, float]]:
    lines = map(str.split, entries(f"wordsim/EN-{SIMILARITY_SETS[name]}.txt"))
    return [(a, b, float(score)) for a, b, score in lines]


def sembias() -> list[list[list[str]]]:
    """440 questions of four word pairs each, the definitional pair first."""
    return [[pair.split(":") for pair in line.split("\t")] for line in entries("sembias/SemBias")]


def weat_star(kind: str) -> list[list[str]]:
    """The male and female attribute lists, for `definitional_{}` or `gendered_{}_names`."""
    files = [entries(f"weat_star/{kind.format(side)}.txt") for side in ("male", "female")]
    return [[line.rstrip(",") for line in lines] for lines in files]


def gender_specific() -> list[str]:
    """The words that bias by projection leaves out."""
    return entries("desip/male_word_file.txt") + entries("desip/female_word_file.txt")


def debiaswe(name: str) -> list:
    """One of Bolukbasi et al.'s files."""
    return json.loads(data_file(f"debiaswe/{name}.json").read_bytes())


def hard_debias_lists() -> tuple[Pairs, Pairs, list[str]]:
    """Their defining pairs and pairs to equalise, both male first, and exempt words."""
    defining = [(male, female) for female, male in debiaswe("definitional_pairs")]
    return defining, debiaswe("equalize_pairs"), debiaswe("gender_specific_full")
