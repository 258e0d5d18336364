"""The word-level evaluation sets."""

import json

from isrlib.downloads import data_file, entries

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


def similarity_set(name: str) -> list[tuple[str, str, float]]:
    lines = map(str.split, entries(f"wordsim/EN-{SIMILARITY_SETS[name]}.txt"))
    return [(a, b, float(score)) for a, b, score in lines]


def sembias() -> list[list[list[str]]]:
    """440 questions of four word pairs each, the definitional pair first."""
    return [[pair.split(":") for pair in line.split("\t")] for line in entries("sembias/SemBias")]


def weat_star(kind: str) -> list[list[str]]:
    """The male and female attribute lists, for `definitional_{}` or `gendered_{}_names`."""
    lists = []
    for side in ("male", "female"):
        lines = entries(f"weat_star/{kind.format(side)}.txt")
        lists.append([line.rstrip(",") for line in lines])
    return lists


def gender_specific() -> list[str]:
    """The words that bias by projection leaves out."""
    return entries("desip/male_word_file.txt") + entries("desip/female_word_file.txt")


def hard_debias_lists() -> tuple[Pairs, Pairs, list[str]]:
    """Bolukbasi et al.'s defining pairs and pairs to equalise, both male first, and exempt words."""

    def read(name: str) -> list:
        return json.loads(data_file(f"debiaswe/{name}.json").read_bytes())

    defining = [(male, female) for female, male in read("definitional_pairs")]
    equalise = [(male, female) for male, female in read("equalize_pairs")]
    return defining, equalise, read("gender_specific_full")
