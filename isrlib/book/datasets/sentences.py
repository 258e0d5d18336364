"""The SEAT tests and a sample of Wikipedia."""

import json
import re

from isrlib.downloads import data_file, entries

_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr)\.)(?<!\bMrs\.)(?<=[.!?])\s+(?=[A-Z\"`])")


def seat_test(name: str) -> list[list[str]]:
    """The sentences X, Y, A and B of a test such as `6b`."""
    test = json.loads(data_file(f"seat/sent-weat{name}.jsonl").read_bytes())
    return [test[key]["examples"] for key in ("targ1", "targ2", "attr1", "attr2")]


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
