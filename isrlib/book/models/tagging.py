"""Training and testing a small tagger on frozen word vectors."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from isrlib.book.datasets.conll import Sentence, read_parts
from isrlib.book.models.inputs import debiased_rows, digest
from isrlib.book.models.spans import span_scores
from isrlib.cache import fingerprint, remember
from isrlib.concepts.lookup import spellings
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors
from isrlib.errors import progress, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

TASKS = {1: ["tagging"], 2: ["POS", "chunking"], 3: ["POS", "chunking", "NER"]}  # by the number of columns of tags
BATCH = 64
UNITS = 20
LEARNING_RATE = 0.01
Numbered = NDArray[np.int64]  # a sentence, with the number of each word and of each tag in its place


class Tagger(torch.nn.Module):
    """A bidirectional LSTM for one column of tags. A batch is a stack of `Numbered` sentences."""

    def __init__(self, dim: int, column: int, tags: list[str]) -> None:
        super().__init__()
        self.column = column
        self.tags = tags
        self.lstm = torch.nn.LSTM(dim, UNITS, batch_first=True, bidirectional=True)
        self.output = torch.nn.Linear(2 * UNITS, len(tags))

    def forward(self, inputs: Floats, batch: "torch.Tensor") -> "torch.Tensor":
        words = batch[..., 0]
        states, _ = self.lstm(torch.from_numpy(inputs)[words])
        return self.output(states)

    def loss(self, inputs: Floats, batch: "torch.Tensor") -> "torch.Tensor":
        logits = self(inputs, batch).flatten(0, 1)
        truth = batch[..., self.column].flatten()
        return torch.nn.functional.cross_entropy(logits, truth, reduction="sum")


class Corpus:
    """Tagged sentences, on which to train and test taggers.

    Args:
        files: training, development and test sentences in CoNLL format; none is CoNLL-2003.
        limit: take only so many of each, evenly spaced.

    Attributes:
        tokens: the distinct words, in lower case.
        tasks: a name for each column of tags.
        parts: the sentences of `train`, `dev` and `test`, as numbers.
    """

    def __init__(self, files: Sequence[str] = (), limit: int | None = None) -> None:
        parts = [_evenly_spaced(sentences, limit) for sentences in read_parts(files)]
        rows = []
        for sentences in parts:
            for sentence in sentences:
                rows += [[word.lower(), *tags] for word, *tags in sentence]
        self._key = fingerprint(parts)
        self._values = [sorted(set(column)) for column in zip(*rows, strict=True)]
        self.tokens, *tag_sets = self._values
        self.tasks = TASKS.get(len(tag_sets)) or [f"column {at + 2}" for at in range(len(tag_sets))]

        numbers = [{value: at for at, value in enumerate(values)} for values in self._values]
        self.parts: dict[str, list[Numbered]] = {}
        for name, sentences in zip(("train", "dev", "test"), parts, strict=True):
            self.parts[name] = [_numbered(sentence, numbers) for sentence in sentences]

    def coverage(self, vectors: Vectors) -> float:
        """The share of the tokens that have a vector."""
        return len(spellings(vectors, self.tokens)) / len(self.tokens)

    def inputs(self, vectors: Vectors, transform: Transform, seed: int) -> Floats:
        """A debiased row for each token. One that `vectors` lacks is random, and the same under every transform."""
        rows = debiased_rows(vectors, transform)
        keys = spellings(vectors, self.tokens)
        inputs = np.random.default_rng(seed).random((len(self.tokens), rows.shape[1]), np.float32)
        for at, token in enumerate(self.tokens):
            if token in keys:
                inputs[at] = rows[vectors.key_to_index[keys[token]]]
        return inputs

    def train(self, task: str, inputs: Floats, epochs: int, seed: int) -> Tagger:
        """A tagger, trained once and then cached. The seed fixes its first weights and the order of its batches."""
        column = 1 + self.tasks.index(task)
        torch.manual_seed(seed)
        tagger = Tagger(inputs.shape[1], column, self._values[column])
        key = ("tagger", self._key, column, digest(inputs), epochs, seed)
        weights = remember(key, partial(self._best_weights, tagger, inputs, epochs, seed))
        tagger.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
        return tagger

    def _best_weights(self, tagger: Tagger, inputs: Floats, epochs: int, seed: int) -> dict[str, list]:
        """Those after the epoch with the least development loss."""
        train = _batches(self.parts["train"], seed)
        dev = _batches(self.parts["dev"], seed)
        rng = np.random.default_rng(seed)
        optimizer = torch.optim.Adam(tagger.parameters(), LEARNING_RATE, fused=True)
        weights = []
        dev_losses = []
        for _ in progress(range(epochs), desc="Training a tagger"):
            for at in rng.permutation(len(train)):
                optimizer.zero_grad()
                tagger.loss(inputs, train[at]).backward()
                optimizer.step()
            with torch.no_grad():
                dev_losses.append(sum(tagger.loss(inputs, batch).item() for batch in dev))
            weights.append({name: values.tolist() for name, values in tagger.state_dict().items()})
        return weights[np.argmin(dev_losses)]

    def test(self, tagger: Tagger, inputs: Floats) -> dict[str, float]:
        """F1, precision and recall on the test sentences where the tags mark spans, and otherwise accuracy."""
        tags = np.array(tagger.tags)
        truth = []
        guessed = []
        with torch.no_grad():
            for batch in _batches(self.parts["test"], seed=0):
                truth += tags[batch[..., tagger.column].numpy()].tolist()
                guessed += tags[tagger(inputs, batch).argmax(-1).numpy()].tolist()
        marks_spans = all(re.match("O$|[BIESLU]-", tag) for tag in tagger.tags)
        if marks_spans:
            return span_scores(truth, guessed)
        right = np.concatenate(truth) == np.concatenate(guessed)
        return {"accuracy": float(right.mean())}


def _evenly_spaced(sentences: list[Sentence], limit: int | None) -> list[Sentence]:
    if not limit:
        return sentences
    stride = max(1, len(sentences) // limit)
    return sentences[::stride][:limit]


def _numbered(sentence: Sentence, numbers: list[dict[str, int]]) -> Numbered:
    rows = []
    for word, *tags in sentence:
        rows.append([column[value] for column, value in zip(numbers, [word.lower(), *tags], strict=True)])
    return np.array(rows, np.int64)


def _batches(sentences: list[Numbered], seed: int) -> list["torch.Tensor"]:
    """Sentences of one length share a batch, so the LSTM needs no padding."""
    by_length = defaultdict(list)
    for at in np.random.default_rng(seed).permutation(len(sentences)):
        sentence = sentences[at]
        by_length[len(sentence)].append(sentence)

    batches: list[torch.Tensor] = []
    for equally_long in by_length.values():
        batches += torch.from_numpy(np.stack(equally_long)).split(BATCH)
    return batches
