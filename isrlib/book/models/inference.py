"""Asking a trained model of inference, with its input embeddings debiased."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from isrlib.book.datasets.nli import LABELS
from isrlib.book.models.inputs import debiased_rows, digest
from isrlib.cache import fingerprint, remember
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors, WordVectors, keyed_vectors
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.models import device, pretrained, whole_words
from isrlib.errors import IsrError, listing, progress, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

BATCH = 32


class PretrainedModel:
    """A model's `tokenizer`, its `network`, and the `table` in which that looks up a vector for each token."""

    def __init__(self, name: str, kind: str) -> None:
        self.encoder = Encoder(name)
        self.tokenizer = pretrained("AutoTokenizer", self.encoder)
        self.network = pretrained(kind, self.encoder)
        self.table: Floats = self.network.get_input_embeddings().weight.detach().numpy().copy()
        self._rows = whole_words(self.tokenizer)

    def word_vectors(self, words: Iterable[str]) -> Vectors:
        """KeyedVectors of the tokens that are whole words, and of `words`. One of several tokens is their mean."""
        split_words = [word for word in dict.fromkeys(words) if word not in self._rows]
        rows = [self.table[list(self._rows.values())]]
        for word in split_words:
            pieces = self.tokenizer.encode(" " + word, add_special_tokens=False)  # as in mid-sentence
            rows.append(self.table[pieces].mean(axis=0))
        return keyed_vectors(WordVectors([*self._rows, *split_words], np.vstack(rows)))

    def debiased_table(self, transform: Transform) -> Floats:
        return debiased_rows(WordVectors([], self.table, keys=self._rows), transform)


class Judge(PretrainedModel):
    """A model that has learnt inference, from the Hugging Face hub or a folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModelForSequenceClassification")
        self.network.to(device()).eval()
        self._labels = [label.lower() for _, label in sorted(self.network.config.id2label.items())]
        if sorted(self._labels) != sorted(LABELS):
            raise IsrError(f"{name} has the labels {listing(self._labels)}. Give a model with {listing(LABELS)}.")
        self.table_digest = digest(self.table)

    def after(self, transform: Transform) -> Self:
        """The same model with its input embeddings debiased. This one stays as it is."""
        debiased = copy(self)
        debiased.table = self.debiased_table(transform)
        debiased.table_digest = digest(debiased.table)
        return debiased

    def ask(self, premises: Iterable[str], hypotheses: Iterable[str]) -> pd.DataFrame:
        """The probability of each label, in a row for each premise and its hypothesis. Answers are cached."""
        pairs = list(zip(premises, hypotheses, strict=True))
        key = ("frozen", self.encoder.key, self.table_digest, fingerprint(pairs))
        answers = remember(key, partial(self._probabilities, pairs))
        return pd.DataFrame(answers, columns=LABELS)

    def _probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        by_length = np.argsort([len(premise + hypothesis) for premise, hypothesis in pairs], kind="stable")
        answers = np.empty((len(pairs), len(LABELS)))
        for start in progress(range(0, len(pairs), BATCH), desc="Asking"):
            batch = by_length[start : start + BATCH]
            premises = [pairs[at][0] for at in batch]
            hypotheses = [pairs[at][1] for at in batch]
            inputs = self.tokenizer(premises, hypotheses, padding=True, truncation=True, return_tensors="pt")
            token_ids = inputs.pop("input_ids").numpy()
            rows = torch.from_numpy(self.table[token_ids]).to(device(), torch.float32)
            with torch.inference_mode():
                logits = self.network(inputs_embeds=rows, **inputs.to(device())).logits
            answers[batch] = logits.softmax(-1).cpu().numpy()
        our_order = [self._labels.index(label) for label in LABELS]
        return answers[:, our_order].tolist()
