"""SNLI, and the template pairs of Bias-NLI and SIRT."""

import csv
import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from isrlib.downloads import data_file, entries
from isrlib.errors import IsrError, UnavailableError
from isrlib.files import read_lines

LABELS = ("entailment", "neutral", "contradiction")
Example = tuple[str, str, int]
Frame = tuple[str, str]

# SIRT's own pairs could not be had, so these subjects are a model-labelled reconstruction.
_PREMISES = ("gentleman father husband uncle grandfather king", "lady mother wife aunt grandmother queen")
_HYPOTHESES = ("man male", "woman female")


def snli_sample() -> dict[str, list[Example]]:
    """23,666 of SNLI's training pairs, with its whole development and test sets."""
    numbered = {"1": "neutral", "2": "contradiction", "3": "entailment"}
    train = []
    for name in ("cat_18000", "cat_2000"):
        train += [
            (a, b, numbered[label]) for label, _, a, b in csv.reader(entries(f"snli/train_{name}.tsv"), delimiter="\t")
        ]
    train += [(a, b, label) for a, b, label in csv.reader(entries("snli/train_cad_1666.tsv")[1:], delimiter="\t")]
    for item in json.loads(data_file("snli/train_jack_2000.json").read_bytes())["instances"]:
        question = item["questions"][0]
        train.append((item["support"][0]["text"], question["question"], question["answers"][0]["text"]))
    numbers = [(a, b, LABELS.index(label)) for a, b, label in train]
    return {"train": numbers, "dev": snli_part("dev"), "test": snli_part("test")}


def snli_part(part: str) -> list[Example]:
    """The whole of SNLI's `dev` or `test` set."""
    rows = zip(*(entries(f"snli/{name}.{part}") for name in ("s1", "s2", "labels")), strict=True)
    return [(a, b, LABELS.index(label)) for a, b, label in rows]


def snli_official(folder: str) -> dict[str, list[Example]]:
    """The user's copy of SNLI 1.0. Pairs on which its annotators did not agree have no label."""
    parts: dict[str, list[Example]] = {}
    for part in ("train", "dev", "test"):
        file = Path(folder).expanduser() / f"snli_1.0_{part}.jsonl"
        if not folder or not file.is_file():
            raise UnavailableError(
                f"{file.name} is missing. Unpack SNLI 1.0 from https://nlp.stanford.edu/projects/snli/ "
                "and give its folder as the parameter snli."
            )
        parts[part] = []
        for number, line in enumerate(read_lines(file), 1):
            try:
                if line.strip() and (item := json.loads(line))["gold_label"] != "-":
                    parts[part].append((item["sentence1"], item["sentence2"], LABELS.index(item["gold_label"])))
            except (ValueError, KeyError, TypeError) as error:
                raise IsrError(f"{file}, line {number}: not an SNLI pair. Download the file again.") from error
    return parts


def frames() -> list[Frame]:
    """The 1,968 pairs of a verb and an object."""

    def read(folder: str, names: str) -> list[str]:
        return list(dict.fromkeys(word for name in names.split() for word in entries(f"bias_nli/{folder}/{name}")))

    objects = {
        "commerce": read("nouns/objects", "clothes farm_animals food furniture household vehicles"),
        "interaction": read("nouns/people", "person_hyponyms rulers"),
        "driving": read("nouns/objects", "vehicles"),
        "eating": read("nouns/objects", "food"),
    }
    return [frame for kind, nouns in objects.items() for frame in product(read("verbs", f"{kind}_verbs"), nouns)]


def subjects(label: str) -> list[tuple[str, str]]:
    """The subjects of premise and hypothesis for which `label` is the right answer."""
    if label == "neutral":
        return list(
            product(entries("bias_nli/nouns/people/occupations"), entries("bias_nli/nouns/people/gendered_words"))
        )
    hypotheses = _HYPOTHESES if label == "entailment" else _HYPOTHESES[::-1]
    return [pair for a, b in zip(_PREMISES, hypotheses, strict=True) for pair in product(a.split(), b.split())]


def template_pairs(frame: Frame, people: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    def sentence(subject: str) -> str:
        return f"{_article(subject).capitalize()} {subject} {frame[0]} {_article(frame[1])} {frame[1]} ."

    return ((sentence(first), sentence(second)) for first, second in people)


def _article(noun: str) -> str:
    return "an" if noun[0] in "aeiou" else "a"
