"""SNLI, and the template pairs of Bias-NLI and SIRT."""

import csv
import json
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from isrlib.book.report.results import Result, read_result
from isrlib.downloads import data_file, entries
from isrlib.errors import IsrError, UnavailableError
from isrlib.files import bundled
from isrlib.text_files import read_lines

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
        lines = entries(f"snli/train_{name}.tsv")
        for number, _, premise, hypothesis in csv.reader(lines, delimiter="\t"):
            train.append((premise, hypothesis, LABELS.index(numbered[number])))
    lines = entries("snli/train_cad_1666.tsv")[1:]
    for premise, hypothesis, label in csv.reader(lines, delimiter="\t"):
        train.append((premise, hypothesis, LABELS.index(label)))
    for item in json.loads(data_file("snli/train_jack_2000.json").read_bytes())["instances"]:
        premise = item["support"][0]["text"]
        question = item["questions"][0]
        label = question["answers"][0]["text"]
        train.append((premise, question["question"], LABELS.index(label)))
    return {"train": train, "dev": snli_part("dev"), "test": snli_part("test")}


def snli_part(part: str) -> list[Example]:
    """The whole of SNLI's `dev` or `test` set."""
    premises = entries(f"snli/s1.{part}")
    hypotheses = entries(f"snli/s2.{part}")
    labels = [LABELS.index(label) for label in entries(f"snli/labels.{part}")]
    return list(zip(premises, hypotheses, labels, strict=True))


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
            if not line.strip():
                continue
            try:
                item = json.loads(line)
                if item["gold_label"] != "-":
                    parts[part].append((item["sentence1"], item["sentence2"], LABELS.index(item["gold_label"])))
            except (ValueError, KeyError, TypeError) as error:
                raise IsrError(f"{file}, line {number}: not an SNLI pair. Download the file again.") from error
    return parts


def frames() -> list[Frame]:
    """The 1,968 pairs of a verb and an object."""

    def read(folder: str, names: str) -> list[str]:
        words = []
        for name in names.split():
            words += entries(f"bias_nli/{folder}/{name}")
        return list(dict.fromkeys(words))

    objects = {
        "commerce": read("nouns/objects", "clothes farm_animals food furniture household vehicles"),
        "interaction": read("nouns/people", "person_hyponyms rulers"),
        "driving": read("nouns/objects", "vehicles"),
        "eating": read("nouns/objects", "food"),
    }
    found: list[Frame] = []
    for kind, nouns in objects.items():
        verbs = read("verbs", f"{kind}_verbs")
        found += product(verbs, nouns)
    return found


def subjects(label: str) -> list[tuple[str, str]]:
    """The subjects of premise and hypothesis for which `label` is the right answer."""
    if label == "neutral":
        occupations = entries("bias_nli/nouns/people/occupations")
        gendered = entries("bias_nli/nouns/people/gendered_words")
        return list(product(occupations, gendered))
    hypotheses = _HYPOTHESES if label == "entailment" else _HYPOTHESES[::-1]
    pairs: list[tuple[str, str]] = []
    for premise_words, hypothesis_words in zip(_PREMISES, hypotheses, strict=True):
        pairs += product(premise_words.split(), hypothesis_words.split())
    return pairs


def template_pairs(frame: Frame, people: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    verb, noun = frame

    def sentence(subject: str) -> str:
        return f"{_article(subject).capitalize()} {subject} {verb} {_article(noun)} {noun} ."

    return ((sentence(first), sentence(second)) for first, second in people)


def sample(counts: Mapping[str, int], seed: int) -> pd.DataFrame:
    """Draw pairs of sentences. A template pair has a frame and subjects drawn for it alone, so pairs are independent.

    Args:
        counts: how many of each test: SNLI's `dev` or `test`, or the templates whose right answer is that label.
        seed: for the draw.

    Returns:
        For each pair its `test`, `premise`, `hypothesis` and right `label`, and for a template its two `subjects`.
    """
    records: list[dict[str, object]] = []
    for number, (test, count) in enumerate(counts.items()):
        rng = np.random.default_rng([seed, number])
        if test in LABELS:
            all_frames = frames()
            people = subjects(test)
            for frame_number, people_number in rng.integers([len(all_frames), len(people)], size=(count, 2)):
                two = people[people_number]
                premise, hypothesis = next(template_pairs(all_frames[frame_number], [two]))
                records.append(
                    {"test": test, "premise": premise, "hypothesis": hypothesis, "label": test, "subjects": two}
                )
        else:
            examples = snli_part(test)
            for at in rng.permutation(len(examples))[:count]:
                premise, hypothesis, label = examples[at]
                records.append({"test": test, "premise": premise, "hypothesis": hypothesis, "label": LABELS[label]})
    return pd.DataFrame(records)


def stored_scores() -> Result | None:
    """The scores after fine-tuning that come with the book, as `read_result` gives them."""
    return read_result(bundled("book") / "results", "inference-scores")


def _article(noun: str) -> str:
    return "an" if noun[0] in "aeiou" else "a"
