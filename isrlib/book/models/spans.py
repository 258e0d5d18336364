"""Scoring a tagger by the spans that its tags mark."""

Tags = list[list[str]]


def spans(sentences: Tags) -> set[tuple]:
    """Each span as its (sentence, first token, type) and its last token. Tags are BIO, IOB1 or BIOES."""
    last_tokens = {}
    for number, tags in enumerate(sentences):
        open_kind = None
        for at, tag in enumerate(tags):
            mark, _, kind = tag.partition("-")
            if mark not in "IEL" or kind != open_kind:
                first = at
            if tag != "O":
                last_tokens[number, first, kind] = at
            open_kind = kind if mark in "BI" else None
    return set(last_tokens.items())


def span_scores(truth: Tags, predicted: Tags) -> dict[str, float]:
    """Exact-span precision, recall and F1, as in the CoNLL shared tasks."""
    gold = spans(truth)
    guessed = spans(predicted)
    right = len(gold & guessed)
    return {
        "F1": 2 * right / max(len(gold) + len(guessed), 1),
        "precision": right / max(len(guessed), 1),
        "recall": right / max(len(gold), 1),
    }
