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
BATCH = 64
UNITS = 20
LEARNING_RATE = 0.01


@dataclass(frozen=True)
class Batch:
    """Equally long sentences as numbers, with a row for each sentence."""

    words: "torch.Tensor"
    tags: "torch.Tensor"


@dataclass(frozen=True)
class Plan:
    sentences: int | None  # of each part; None is all
    epochs: int
    seeds: int


PLANS = {
    "test": Plan(sentences=30, epochs=1, seeds=2),
    "quick": Plan(sentences=600, epochs=3, seeds=2),
    "paper": Plan(sentences=None, epochs=4, seeds=3),
}


def corpus(files: Sequence[str], limit: int | None) -> list[list[Sentence]]:
    """Training, development and test sentences: the user's three files, or CoNLL-2003."""
    if len(files) not in (0, 3):
        raise IsrError(f"files lists {len(files)} paths. Give three: training, development and test.")
    paths = files or [str(data_file(f"conll2003/{part}.txt")) for part in ("train", "valid", "test")]
    parts = [read_conll(path) for path in paths]
    expected = _column_count(parts[0])
    for path, part in zip(paths, parts, strict=True):
        found = _column_count(part)
        if found != expected:
            raise IsrError(f"{path} has {found} columns and {paths[0]} has {expected}. Make them agree.")
    if not limit:
        return parts
    return [_evenly_spaced(part, limit) for part in parts]


def _column_count(sentences: list[Sentence]) -> int:
    first_row = sentences[0][0]
    return len(first_row)


def _evenly_spaced(sentences: list[Sentence], count: int) -> list[Sentence]:
    stride = max(1, len(sentences) // count)
    return sentences[::stride][:count]


class Tagger(torch.nn.Module):
    def __init__(self, dim: int, tags: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(dim, UNITS, batch_first=True, bidirectional=True)
        self.output = torch.nn.Linear(2 * UNITS, tags)

    def forward(self, vectors: "torch.Tensor") -> "torch.Tensor":
        states, _ = self.lstm(vectors)
        return self.output(states)

    def loss(self, table: "torch.Tensor", batch: Batch) -> "torch.Tensor":
        logits = self(table[batch.words])
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), batch.tags.flatten(), reduction="sum")


def tokens_of(parts: list[list[Sentence]]) -> list[str]:
    return sorted({token.lower() for token in _values_in(parts, column=0)})


def _values_in(parts: list[list[Sentence]], column: int) -> set[str]:
    values: set[str] = set()
    for part in parts:
        for sentence in part:
            values.update(row[column] for row in sentence)
    return values


def input_rows(vectors: Vectors, tokens: list[str], seed: int, transform: Transform | None = None) -> Floats:
    """A row for each token. One that the embedding lacks is random, and the same under every transform."""
    words = WordSample(vectors, tokens)
    rows = words.rows
    if transform is not None:
        rows = at_old_lengths(transform, words.rows, words.through(transform))
    table = np.random.default_rng(seed).random((len(tokens), rows.shape[1]), np.float32)
    known = [token in words.place for token in tokens]
    table[known] = rows[words.at(tokens)]
    return table


class Task:
    """One column of tags under one seed, which fixes a tagger's first weights and the order of its batches."""

    def __init__(self, parts: list[list[Sentence]], column: int, epochs: int, seed: int) -> None:
        train, dev, test = parts
        names = TASKS.get(_column_count(train))
        self.name = names[column - 1] if names else f"column {column + 1}"
        self.epochs = epochs
        self.seed = seed
        self.tags = sorted(_values_in(parts, column))
        word_numbers = {word: at for at, word in enumerate(tokens_of(parts))}
        tag_numbers = {tag: at for at, tag in enumerate(self.tags)}
        self._train = _batches(train, column, word_numbers, tag_numbers, seed=seed)
        self._dev = _batches(dev, column, word_numbers, tag_numbers, seed=seed)
        self._test = _batches(test, column, word_numbers, tag_numbers, seed=seed)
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
        truth = []
        guessed = []
        with torch.no_grad():
            for batch in self._test:
                guesses = tagger(table[batch.words]).argmax(-1)
                truth += self._tag_names(batch.tags)
                guessed += self._tag_names(guesses)
        marks_spans = all(re.match("O$|[BIESLU]-", tag) for tag in self.tags)
        if marks_spans:
            return span_scores(truth, guessed)
        return token_scores(truth, guessed)

    def _tag_names(self, numbers: "torch.Tensor") -> list[list[str]]:
        return [[self.tags[number] for number in sentence] for sentence in numbers.tolist()]


def scores(
    load: Load, transforms: Mapping[str, Transform], parts: list[list[Sentence]], plan: Plan, seed: int
) -> pd.DataFrame:
    """Test scores for each task, seed and method, by replacing the embedding and by retraining."""
    tokens = tokens_of(parts)
    vectors = load(tokens)
    coverage = len(WordSample(vectors, tokens).place) / len(tokens)
    tables = {method: input_rows(vectors, tokens, seed, transform) for method, transform in transforms.items()}
    tag_columns = range(1, _column_count(parts[0]))
    seeds = range(seed, seed + plan.seeds)
    jobs = list(product(tag_columns, seeds))

    records = []
    for column, task_seed in progress(jobs, desc="Training taggers"):
        task = Task(parts, column, plan.epochs, task_seed)
        taggers = {method: task.train(rows) for method, rows in tables.items()}
        before = task.test(taggers[ORIGINAL], tables[ORIGINAL])
        for method, rows in tables.items():
            by_mode = {"replacement": taggers[ORIGINAL], "retraining": taggers[method]}
            for mode, tagger in by_mode.items():
                keys = {"task": task.name, "seed": task_seed, "mode": mode, "method": method}
                for name, value in task.test(tagger, rows).items():
                    change = value - before[name]
                    records.append(keys | {"score": name, "value": value, "coverage": coverage, "change": change})
    return pd.DataFrame(records)


def paired(frame: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean change from the original of the same seed, with Student's 95% interval over the seeds."""
    debiased = frame[frame["method"] != ORIGINAL]
    changes = debiased.groupby(["mode", "task", "score", "method"], sort=False)["change"]
    mean = changes.mean()
    margin = changes.sem() * student.ppf(0.975, changes.count() - 1)
    table = pd.DataFrame({"change": mean, "low": mean - margin, "high": mean + margin})
    table["clear"] = (table["low"] > 0) | (table["high"] < 0)
    return table.reset_index()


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
        sentence = sentences[at]
        by_length[len(sentence)].append(sentence)

    batches = []
    for equally_long in by_length.values():
        for start in range(0, len(equally_long), BATCH):
            word_numbers = []
            tag_numbers = []
            for sentence in equally_long[start : start + BATCH]:
                word_numbers.append([words[row[0].lower()] for row in sentence])
                tag_numbers.append([tags[row[column]] for row in sentence])
            batches.append(Batch(words=torch.tensor(word_numbers), tags=torch.tensor(tag_numbers)))
    return batches


def _trained(table: "torch.Tensor", tags: int, train: list[Batch], dev: list[Batch], epochs: int, seed: int) -> Tagger:
    """The epoch with the least development loss. One seed gives every method the same start and order."""
    torch.manual_seed(seed)
    model = Tagger(table.shape[1], tags)
    rng = np.random.default_rng(seed)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    models = []
    dev_losses = []
    for _ in range(epochs):
        for at in rng.permutation(len(train)):
            optimizer.zero_grad()
            model.loss(table, train[at]).backward()
            optimizer.step()
        with torch.no_grad():
            dev_losses.append(sum(model.loss(table, batch).item() for batch in dev))
            models.append(copy.deepcopy(model))
    best_epoch = dev_losses.index(min(dev_losses))
    return models[best_epoch]
