"""A sample of Wikipedia, and the gendered words by which Meade et al. pick sentences from it."""

import json
import re

from isrlib.downloads import data_file, entries

_SENTENCE_END = r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr)\.)(?<!\bMrs\.)(?<=[.!?])\s+(?=[A-Z\"`])"


def gender_pairs() -> list[list[str]]:
    """Meade et al.'s 57 male and female word pairs."""
    return json.loads(data_file("seat/bias_attribute_words.json").read_bytes())["gender"]


def wikipedia() -> list[str]:
    """The sentences of the held-out parts of WikiSplit, GAP and WikiText-2."""
    sentences = []
    for part in ("test", "tune", "validation"):
        sentences += [line.split("\t")[0] for line in entries(f"wikipedia/wikisplit-{part}.tsv")]
    for part in ("development", "test", "validation"):
        for line in entries(f"wikipedia/gap-{part}.tsv")[1:]:
            sentences += re.split(_SENTENCE_END, line.split("\t")[1])
    for part in ("test", "valid"):
        for line in entries(f"wikipedia/wikitext-2-{part}.txt"):
            if not line.startswith("="):
                paragraph = re.sub(r" @([-,.])@ ", r"\1", line)
                sentences += [each for each in re.split(r"(?<= [.!?]) ", paragraph) if "<unk>" not in each]
    return sentences
