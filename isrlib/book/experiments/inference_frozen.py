"""Bias-NLI and SIRT with no training: debias the input embeddings of a model that has already learnt inference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from isrlib.book.datasets import nli
from isrlib.book.experiments.settings import ORIGINAL, WRITTEN, Settings
from isrlib.book.experiments.word_sample import at_old_lengths, digest
from isrlib.concepts import Concept
from isrlib.concepts.lookup import find
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.downloads import fingerprint, remember
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.models import device, pretrained, whole_words
from isrlib.errors import IsrError, listing, progress, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

BATCH = 32


class InputEmbeddings:
    """A model's table of input embeddings, and the words to fit a method on."""

    def __init__(self, tokenizer: Any, network: Any, group: Sequence[Concept]) -> None:
        self.table = network.get_input_embeddings().weight.detach().cpu().numpy().copy()
        self._ids = whole_words(tokenizer)
        # Words are looked up as they stand in mid-sentence; one of several pieces is their mean.
        split = [word for word in dict.fromkeys(word for c in group for word in c.words) if word not in self._ids]
        means = [self.table[tokenizer.encode(" " + word, add_special_tokens=False)].mean(axis=0) for word in split]
        self._words = WordVectors([*self._ids, *split], np.vstack([self.table[list(self._ids.values())], *means]))
        self._group = [find(self._words, concept).lists for concept in group]

    def fit(self, settings: Settings, method: str, **options: Any) -> Transform:
        return replace(settings, vocabulary=lambda: self._words).fit(self._group, method, **options)

    def through(self, transform: Transform) -> Floats:
        return at_old_lengths(transform, self.table, transform.apply(WordVectors([], self.table, self._ids)).vectors)


class Model:
    """A trained model of inference from the Hugging Face hub or a folder, with its `tokenizer` and `network`."""

    def __init__(self, name: str) -> None:
        encoder = Encoder(name)
        self.key, self.tokenizer = encoder.key, pretrained("AutoTokenizer", encoder)
        self.network = pretrained("AutoModelForSequenceClassification", encoder).to(device()).eval()
        labels = [label.lower() for _, label in sorted(self.network.config.id2label.items())]
        if sorted(labels) != sorted(nli.LABELS):
            raise IsrError(f"{name} has the labels {listing(labels)}. Give a model with {listing(nli.LABELS)}.")
        self._labels = labels  # each model has its own order

    def ask(self, pairs: Sequence[Sequence[str]], table: Floats) -> pd.DataFrame:
        """The three labels' probabilities for each premise and hypothesis, with `table` as the input embeddings."""
        order = np.argsort([len(premise + hypothesis) for premise, hypothesis in pairs], kind="stable")
        answers = np.empty((len(pairs), len(self._labels)))
        for batch in (order[at : at + BATCH] for at in range(0, len(pairs), BATCH)):
            premises, hypotheses = map(list, zip(*(pairs[at] for at in batch), strict=True))
            inputs = self.tokenizer(premises, hypotheses, padding=True, truncation=True, return_tensors="pt")
            rows = torch.from_numpy(table[inputs.pop("input_ids").numpy()]).to(device(), torch.float32)
            with torch.inference_mode():
                logits = self.network(inputs_embeds=rows, **inputs.to(device())).logits
            answers[batch] = logits.softmax(-1).cpu().numpy()
        return pd.DataFrame(answers, columns=self._labels)[list(nli.LABELS)]


def sample(counts: Mapping[str, int], seed: int) -> pd.DataFrame:
    """So many pairs of each test: SNLI's `dev` and `test`, and the templates of each label.

    Each template pair has a frame and subjects drawn for it alone, so that the pairs are independent.
    """
    records = []
    for number, (test, count) in enumerate(counts.items()):
        rng = np.random.default_rng([seed, number])
        if test in nli.LABELS:
            frames, people = nli.frames(), nli.subjects(test)
            for frame, two in rng.integers([len(frames), len(people)], size=(count, 2)):
                ((a, b),) = nli.template_pairs(frames[frame], [people[two]])
                records.append({"test": test, "premise": a, "hypothesis": b, "label": test, "subjects": people[two]})
        else:
            examples = nli.snli_part(test)
            for a, b, label in (examples[at] for at in rng.permutation(len(examples))[:count]):
                records.append({"test": test, "premise": a, "hypothesis": b, "label": nli.LABELS[label]})
    return pd.DataFrame(records)


def scores(model: Model, pairs: pd.DataFrame, group: Sequence[Concept], settings: Settings) -> pd.DataFrame:
    """Each method's scores in percent, and the `change` from the original, with its paired 95% interval."""
    inputs = InputEmbeddings(model.tokenizer, model.network, group)
    units: dict[Any, Any] = {}
    fitted = {word.lower() for concept in group for word in concept.words}
    for method in progress((ORIGINAL, *settings.methods), desc="Testing methods"):
        table = inputs.through(inputs.fit(settings, method))
        key, units[method] = ("frozen", model.key, digest(table)), {}
        for test, part in pairs.groupby("test", sort=False):
            texts = part[["premise", "hypothesis"]].to_numpy().tolist()
            answers = np.array(remember((*key, fingerprint(texts)), partial(_answers, model, texts, table)))
            units[method] |= _by_pair(str(test), part, answers, fitted)
    return pd.DataFrame(
        {"reading": WRITTEN, "method": method, "score": score} | paired(values, units[ORIGINAL][score], settings.seed)
        for method, each in units.items()
        for score, values in each.items()
        if len(values) > 1
    )


def _answers(model: Model, texts: list[list[str]], table: Floats) -> list[list[float]]:
    return model.ask(texts, table).to_numpy().tolist()


def _by_pair(test: str, pairs: pd.DataFrame, answers: Floats, fitted: set[str]) -> dict[str, Floats]:
    """Each score of one test, as the percentages whose mean it is."""
    right = pairs["label"].map(nli.LABELS.index).to_numpy()
    net, wins = 100 * answers[np.arange(len(right)), right], 100.0 * (answers.argmax(axis=1) == right)
    if test not in nli.LABELS:
        return {f"{test} accuracy": wins}
    unseen = {"held-out net neutral": net[pairs["subjects"].map(fitted.isdisjoint)]} if test == "neutral" else {}
    return unseen | {f"net {test}": net, f"fraction {test}": wins}


def paired(after: Floats, before: Floats, seed: int) -> dict[str, Any]:
    """The mean `value` of `after`, and its `change`, with an interval that resamples each pair's two scores as one."""
    changes = after - before
    low, high = bootstrap(
        (changes,), np.mean, n_resamples=2000, method="percentile", rng=np.random.default_rng(seed)
    ).confidence_interval
    return {"value": after.mean(), "change": changes.mean(), "low": low, "high": high, "pairs": len(changes)}
