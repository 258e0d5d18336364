"""Tagging, chunking and NER on frozen word vectors, before and after debiasing (Table 13)."""

import copy
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pickle import UnpicklingError
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import t as student

from isrlib import __version__
from isrlib.book.datasets.conll import Sentence, read_conll
from isrlib.book.experiments.settings import ORIGINAL, WRITTEN
from isrlib.book.experiments.tagging_scores import span_scores, token_scores
from isrlib.book.experiments.word_sample import Load, WordSample, at_old_lengths, digest
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors
from isrlib.downloads import cache_dir, data_file, fingerprint
from isrlib.errors import IsrError, progress, require
from isrlib.files import atomic

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

TASKS = {2: ("tagging",), 3: ("POS", "chunking"), 4: ("POS", "chunking", "NER")}
BATCH, UNITS, LEARNING_RATE = 64, 20, 0.01
Batch = tuple["torch.Tensor", "torch.Tensor"]  # word numbers and tag numbers of equally long sentences


@dataclass(frozen=True)
class Plan:
    sentences: int | None  # of each part; None is all
    epochs: int
    seeds: int


PLANS = {"test": Plan(30, 1, 2), "quick": Plan(600, 3, 2), "paper": Plan(None, 4, 3)}


def corpus(files: Sequence[str], limit: int | None) -> list[list[Sentence]]:
    """Training, development and test sentences: the user's three files, or CoNLL-2003."""
    if len(files) not in (0, 3):
        raise IsrError(f"files lists {len(files)} paths. Give three: training, development and test.")
    paths = files or [str(data_file(f"conll2003/{part}.txt")) for part in ("train", "valid", "test")]
    parts = [read_conll(path) for path in paths]
    for path, part in zip(paths, parts, strict=True):
        if len(part[0][0]) != len(parts[0][0][0]):
            raise IsrError(
                f"{path} has {len(part[0][0])} columns and {paths[0]} has {len(parts[0][0][0])}. Make them agree."
            )
    return [part[:: max(1, len(part) // limit)][:limit] if limit else part for part in parts]


class Tagger(torch.nn.Module):
    def __init__(self, dim: int, tags: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(dim, UNITS, batch_first=True, bidirectional=True)
        self.output = torch.nn.Linear(2 * UNITS, tags)

    def forward(self, vectors: "torch.Tensor") -> "torch.Tensor":
        return self.output(self.lstm(vectors)[0])

    def loss(self, table: "torch.Tensor", batch: Batch) -> "torch.Tensor":
        return torch.nn.functional.cross_entropy(
            self(table[batch[0]]).flatten(0, 1), batch[1].flatten(), reduction="sum"
        )


def tokens_of(parts: list[list[Sentence]]) -> list[str]:
    return sorted({row[0].lower() for part in parts for sentence in part for row in sentence})


def input_rows(vectors: Vectors, tokens: list[str], seed: int, transform: Transform | None = None) -> Floats:
    """A row for each token. One that the embedding lacks is random, and the same under every transform."""
    words = WordSample(vectors, tokens)
    rows = words.rows if transform is None else at_old_lengths(transform, words.rows, words.through(transform))
    table = np.random.default_rng(seed).random((len(tokens), rows.shape[1]), np.float32)
    table[[token in words.place for token in tokens]] = rows[words.at(tokens)]
    return table


class Task:
    """One column of tags under one seed, which fixes a tagger's first weights and the order of its batches."""

    def __init__(self, parts: list[list[Sentence]], column: int, epochs: int, seed: int) -> None:
        names = TASKS.get(len(parts[0][0][0]))
        self.name, self.epochs, self.seed = names[column - 1] if names else f"column {column + 1}", epochs, seed
        self.tags = sorted({row[column] for part in parts for sentence in part for row in sentence})
        numbers = [{item: at for at, item in enumerate(items)} for items in (tokens_of(parts), self.tags)]
        self._train, self._dev, self._test = (_batches(part, column, *numbers, seed=seed) for part in parts)
        self._key = fingerprint(__version__, parts, column, epochs, seed)

    def train(self, rows: Floats) -> Tagger:
        """A tagger trained on these `input_rows`, or read from the cache if one has been."""
        file = cache_dir("taggers") / f"{self._key}-{digest(rows)}.pt"
        tagger = Tagger(rows.shape[1], len(self.tags))
        with suppress(OSError, EOFError, RuntimeError, UnpicklingError):  # absent or damaged
            tagger.load_state_dict(torch.load(file, weights_only=True))
            return tagger
        tagger = _trained(torch.from_numpy(rows), len(self.tags), self._train, self._dev, self.epochs, self.seed)
        with atomic(file) as partial, partial.open("wb") as stream:
            torch.save(tagger.state_dict(), stream)
        return tagger

    def test(self, tagger: Tagger, rows: Floats) -> dict[str, float]:
        """F1, precision and recall where the tags mark spans, and otherwise accuracy."""
        table = torch.from_numpy(rows)
        with torch.no_grad():
            guesses = [tagger(table[words]).argmax(-1) for words, _ in self._test]
        truth, guessed = (
            [[self.tags[tag] for tag in sentence] for batch in batches for sentence in batch.tolist()]
            for batches in ([tags for _, tags in self._test], guesses)
        )
        measure = span_scores if all(re.match("O$|[BIESLU]-", tag) for tag in self.tags) else token_scores
        return measure(truth, guessed)


def scores(
    load: Load, transforms: Mapping[str, Transform], parts: list[list[Sentence]], plan: Plan, seed: int
) -> pd.DataFrame:
    """Test scores for each task, seed and method, by replacing the embedding and by retraining."""
    tokens, records = tokens_of(parts), []
    vectors = load(tokens)
    tables = {method: input_rows(vectors, tokens, seed, transform) for method, transform in transforms.items()}
    jobs = list(product(range(1, len(parts[0][0][0])), range(seed, seed + plan.seeds)))
    for column, each in progress(jobs, desc="Training taggers"):
        task = Task(parts, column, plan.epochs, each)
        taggers = {method: task.train(rows) for method, rows in tables.items()}
        before = task.test(taggers[ORIGINAL], tables[ORIGINAL])
        for method, rows in tables.items():
            for mode, tagger in (("replacement", taggers[ORIGINAL]), ("retraining", taggers[method])):
                keys = {"task": task.name, "seed": each, "mode": mode, "method": method}
                records += [
                    keys | {"score": name, "value": value, "change": value - before[name]}
                    for name, value in task.test(tagger, rows).items()
                ]
    frame = pd.DataFrame(records)
    frame.insert(6, "coverage", len(WordSample(vectors, tokens).place) / len(tokens))
    return frame


def paired(frame: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean change from the original of the same seed, with Student's 95% interval over the seeds."""
    changes = frame[frame["method"] != ORIGINAL].groupby(["mode", "task", "score", "method"], sort=False)["change"]
    half = changes.sem() * student.ppf(0.975, changes.count() - 1)
    table = pd.DataFrame({"change": changes.mean(), "low": changes.mean() - half, "high": changes.mean() + half})
    return table.assign(clear=(table["low"] > 0) | (table["high"] < 0)).reset_index()


def as_in_table_13(frame: pd.DataFrame) -> pd.DataFrame:
    """The changes, with accuracy standing for F1, precision and recall, which it equals."""
    names = frame["score"].map(lambda name: ["F1", "precision", "recall"] if name == "accuracy" else [name])
    rows = frame.assign(score=names, reading=WRITTEN).explode("score", ignore_index=True)
    return rows[rows["method"] != ORIGINAL].sort_values("mode", kind="stable")


def _batches(
    sentences: list[Sentence], column: int, words: dict[str, int], tags: dict[str, int], *, seed: int
) -> list[Batch]:
    """Sentences of one length share a batch, so the LSTM needs no padding."""
    by_length = defaultdict(list)
    for at in np.random.default_rng(seed).permutation(len(sentences)):
        by_length[len(sentences[at])].append([(words[row[0].lower()], tags[row[column]]) for row in sentences[at]])
    tensors = [torch.tensor(same[at : at + BATCH]) for same in by_length.values() for at in range(0, len(same), BATCH)]
    return [(tensor[..., 0], tensor[..., 1]) for tensor in tensors]


def _trained(table: "torch.Tensor", tags: int, train: list[Batch], dev: list[Batch], epochs: int, seed: int) -> Tagger:
    """The epoch with the least development loss. One seed gives every method the same start and order."""
    torch.manual_seed(seed)
    model, rng, candidates = Tagger(table.shape[1], tags), np.random.default_rng(seed), []
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    for _ in range(epochs):
        for at in rng.permutation(len(train)):
            optimizer.zero_grad()
            model.loss(table, train[at]).backward()
            optimizer.step()
        with torch.no_grad():
            candidates.append((sum(model.loss(table, batch).item() for batch in dev), copy.deepcopy(model)))
    return min(candidates, key=lambda candidate: candidate[0])[1]
