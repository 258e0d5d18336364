"""Training and testing a small tagger on frozen word vectors."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from isrlib.book.datasets.conll import read_conll
from isrlib.book.models.inputs import debiased_rows, digest
from isrlib.book.models.spans import span_scores
from isrlib.cache import fingerprint, remember
from isrlib.concepts.lookup import spellings
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors
from isrlib.downloads import data_file
from isrlib.errors import IsrError, progress, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

TASKS = {1: ["tagging"], 2: ["POS", "chunking"], 3: ["POS", "chunking", "NER"]}  # by the number of columns of tags
BATCH = 64
UNITS = 20
LEARNING_RATE = 0.01


class Tagger(torch.nn.Module):
    """A bidirectional LSTM for one column of tags. A batch has the axes sentence, token and column."""

    def __init__(self, dim: int, column: int, tags: pd.Index) -> None:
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
        parts: the sentences of `train`, `dev` and `test`, each with the number of every word and tag in its place.
    """

    def __init__(self, files: Sequence[str] = (), limit: int | None = None) -> None:
        if len(files) not in (0, 3):
            raise IsrError(f"files lists {len(files)} paths. Give three: training, development and test.")
        paths = files or [str(data_file(f"conll2003/{part}.txt")) for part in ("train", "valid", "test")]
        parts = []
        for path in paths:
            part = read_conll(path)
            if limit:
                sentences = part.index.unique()
                stride = max(1, len(sentences) // limit)
                part = part.loc[sentences[::stride][:limit]]
            parts.append(part)
            if part.shape[1] != parts[0].shape[1]:
                raise IsrError(f"{path} has {part.shape[1]} columns, unlike {paths[0]}. Make them agree.")

        table = pd.concat(parts, keys=["train", "dev", "test"])
        table.iloc[:, 0] = table.iloc[:, 0].str.lower()
        self._key = fingerprint(table.to_csv())
        self._values = []
        for column in table:
            table[column], values = pd.factorize(table[column], sort=True)
            self._values.append(values)
        self.parts = table.groupby(level=[0, 1]).apply(np.array)
        self.tokens = list(self._values[0])
        count = table.shape[1] - 1
        self.tasks = TASKS.get(count) or [f"column {at + 2}" for at in range(count)]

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
        train = self._batches("train", seed)
        dev = self._batches("dev", seed)
        rng = np.random.default_rng(seed)
        optimizer = torch.optim.Adam(tagger.parameters(), LEARNING_RATE, fused=True)
        by_loss = {}
        for _ in progress(range(epochs), desc="Training a tagger"):
            for at in rng.permutation(len(train)):
                optimizer.zero_grad()
                tagger.loss(inputs, train[at]).backward()
                optimizer.step()
            with torch.no_grad():
                dev_loss = sum(tagger.loss(inputs, batch).item() for batch in dev)
            by_loss[dev_loss] = {name: values.tolist() for name, values in tagger.state_dict().items()}
        return by_loss[min(by_loss)]

    @torch.no_grad()
    def test(self, tagger: Tagger, inputs: Floats) -> dict[str, float]:
        """F1, precision and recall on the test sentences where the tags mark spans, and otherwise accuracy."""
        tags = np.array(tagger.tags)
        truth = []
        guessed = []
        for batch in self._batches("test", seed=0):
            truth += tags[batch[..., tagger.column].numpy()].tolist()
            guessed += tags[tagger(inputs, batch).argmax(-1).numpy()].tolist()
        if tagger.tags.str.match("O$|[BIESLU]-").all():
            return span_scores(truth, guessed)
        return {"accuracy": np.mean(np.concatenate(truth) == np.concatenate(guessed))}

    def _batches(self, part: str, seed: int) -> list["torch.Tensor"]:
        """Sentences of one length share a batch, so the LSTM needs no padding."""
        shuffled = pd.Series(np.random.default_rng(seed).permutation(self.parts[part]))
        batches = []
        for _, equally_long in shuffled.groupby(shuffled.map(len), sort=False):
            batches += torch.from_numpy(np.stack(equally_long)).split(BATCH)
        return batches
