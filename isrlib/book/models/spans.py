"""Scoring a tagger by the spans that its tags mark."""

from collections.abc import Sequence

Tags = Sequence[Sequence[str]]


def spans(sentences: Tags) -> set[tuple[int, int, int, str]]:
    """(sentence, start, end, type) of each span, from BIO tags or their IOB1 and BIOES variants."""
    found = set()
    for number, tags in enumerate(sentences):
        start, open_type = 0, None
        for at, tag in enumerate([*tags, "O"]):
            mark, _, kind = tag.partition("-")
            if open_type is not None and (mark not in "IEL" or kind != open_type):
                found.add((number, start, at, open_type))
                open_type = None
            if tag != "O" and open_type is None:
                start, open_type = at, kind
            if open_type is not None and mark in "ELSU":
                found.add((number, start, at + 1, open_type))
                open_type = None
    return found


def span_scores(truth: Tags, predicted: Tags) -> dict[str, float]:
    """Exact-span precision, recall and F1, as in the CoNLL shared tasks."""
    gold, guessed = spans(truth), spans(predicted)
    right = len(gold & guessed)
    return {
        "F1": 2 * right / max(len(gold) + len(guessed), 1),
        "precision": right / max(len(guessed), 1),
        "recall": right / max(len(gold), 1),
    }
