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
    from transformers import PreTrainedModel, PreTrainedTokenizerBase
else:
    torch = require("torch", "models")

BATCH = 32


class InputEmbeddings:
    """A model's table of input embeddings, and the words to fit a method on."""

    def __init__(
        self, tokenizer: "PreTrainedTokenizerBase", network: "PreTrainedModel", group: Sequence[Concept]
    ) -> None:
        self.table = network.get_input_embeddings().weight.detach().cpu().numpy().copy()
        self._ids = whole_words(tokenizer)
        whole_rows = self.table[list(self._ids.values())]

        # Words are looked up as they stand in mid-sentence; one of several pieces is their mean.
        listed = dict.fromkeys(word for concept in group for word in concept.words)
        split_words = [word for word in listed if word not in self._ids]
        split_rows = []
        for word in split_words:
            pieces = tokenizer.encode(" " + word, add_special_tokens=False)
            split_rows.append(self.table[pieces].mean(axis=0))

        self._words = WordVectors([*self._ids, *split_words], np.vstack([whole_rows, *split_rows]))
        self._concepts = [find(self._words, concept).lists for concept in group]

    def fit(self, settings: Settings, method: str, **options: Any) -> Transform:
        with_vocabulary = replace(settings, vocabulary=lambda: self._words)
        return with_vocabulary.fit(self._concepts, method, **options)

    def through(self, transform: Transform) -> Floats:
        moved = transform.apply(WordVectors([], self.table, keys=self._ids))
        return at_old_lengths(transform, self.table, moved.vectors)


class Model:
    """A trained model of inference from the Hugging Face hub or a folder, with its `tokenizer` and `network`."""

    def __init__(self, name: str) -> None:
        encoder = Encoder(name)
        self.key = encoder.key
        self.tokenizer = pretrained("AutoTokenizer", encoder)
        self.network = pretrained("AutoModelForSequenceClassification", encoder).to(device()).eval()
        labels = [label.lower() for _, label in sorted(self.network.config.id2label.items())]
        if sorted(labels) != sorted(nli.LABELS):
            raise IsrError(f"{name} has the labels {listing(labels)}. Give a model with {listing(nli.LABELS)}.")
        self._labels = labels  # each model has its own order

    def ask(self, pairs: Sequence[Sequence[str]], table: Floats) -> pd.DataFrame:
        """The three labels' probabilities for each premise and hypothesis, with `table` as the input embeddings."""
        order = np.argsort([len(premise + hypothesis) for premise, hypothesis in pairs], kind="stable")
        answers = np.empty((len(pairs), len(self._labels)))
        for start in range(0, len(pairs), BATCH):
            batch = order[start : start + BATCH]
            premises = [pairs[at][0] for at in batch]
            hypotheses = [pairs[at][1] for at in batch]
            inputs = self.tokenizer(premises, hypotheses, padding=True, truncation=True, return_tensors="pt")
            token_ids = inputs.pop("input_ids").numpy()
            rows = torch.from_numpy(table[token_ids]).to(device(), torch.float32)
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
            frames = nli.frames()
            people = nli.subjects(test)
            drawn = rng.integers([len(frames), len(people)], size=(count, 2))
            for frame_number, people_number in drawn:
                subjects = people[people_number]
                premise, hypothesis = next(nli.template_pairs(frames[frame_number], [subjects]))
                records.append(
                    {"test": test, "premise": premise, "hypothesis": hypothesis, "label": test, "subjects": subjects}
                )
        else:
            examples = nli.snli_part(test)
            for at in rng.permutation(len(examples))[:count]:
                premise, hypothesis, label = examples[at]
                records.append({"test": test, "premise": premise, "hypothesis": hypothesis, "label": nli.LABELS[label]})
    return pd.DataFrame(records)


def scores(model: Model, pairs: pd.DataFrame, group: Sequence[Concept], settings: Settings) -> pd.DataFrame:
    """Each method's scores in percent, and the `change` from the original, with its paired 95% interval."""
    inputs = InputEmbeddings(model.tokenizer, model.network, group)
    fitted_words = {word.lower() for concept in group for word in concept.words}
    by_method: dict[str, dict[str, Floats]] = {}
    for method in progress((ORIGINAL, *settings.methods), desc="Testing methods"):
        table = inputs.through(inputs.fit(settings, method))
        key = ("frozen", model.key, digest(table))
        by_method[method] = {}
        for test, part in pairs.groupby("test", sort=False):
            texts = part[["premise", "hypothesis"]].to_numpy().tolist()
            answers = remember((*key, fingerprint(texts)), partial(_answers, model, texts, table))
            by_method[method] |= _by_pair(str(test), part, np.array(answers), fitted_words)

    rows = []
    for method, by_score in by_method.items():
        for score, after in by_score.items():
            if len(after) > 1:
                before = by_method[ORIGINAL][score]
                keys = {"reading": WRITTEN, "method": method, "score": score}
                rows.append(keys | paired(after, before, settings.seed))
    return pd.DataFrame(rows)


def _answers(model: Model, texts: list[list[str]], table: Floats) -> list[list[float]]:
    return model.ask(texts, table).to_numpy().tolist()


def _by_pair(test: str, pairs: pd.DataFrame, answers: Floats, fitted_words: set[str]) -> dict[str, Floats]:
    """Each score of one test, as the percentages whose mean it is."""
    right = pairs["label"].map(nli.LABELS.index).to_numpy()
    wins = np.where(answers.argmax(axis=1) == right, 100.0, 0.0)
    if test not in nli.LABELS:
        return {f"{test} accuracy": wins}

    net = 100 * answers[np.arange(len(right)), right]
    by_score = {}
    if test == "neutral":
        unseen = pairs["subjects"].map(fitted_words.isdisjoint)
        by_score["held-out net neutral"] = net[unseen]
    by_score[f"net {test}"] = net
    by_score[f"fraction {test}"] = wins
    return by_score


def paired(after: Floats, before: Floats, seed: int) -> dict[str, float]:
    """The mean `value` of `after`, and its `change`, with an interval that resamples each pair's two scores as one."""
    changes = after - before
    rng = np.random.default_rng(seed)
    resampled = bootstrap((changes,), np.mean, n_resamples=2000, method="percentile", rng=rng)
    low, high = resampled.confidence_interval
    return {"value": after.mean(), "change": changes.mean(), "low": low, "high": high, "pairs": len(changes)}
