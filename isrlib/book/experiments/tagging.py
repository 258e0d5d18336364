"""Tagging, chunking and NER on frozen word vectors, before and after debiasing (Table 13)."""

import copy
import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from isrlib.book.datasets.conll import Sentence, read_conll
from isrlib.book.experiments.settings import ORIGINAL, WRITTEN
from isrlib.book.experiments.tagging_scores import span_scores, token_scores
from isrlib.book.experiments.word_sample import Load, WordSample, at_old_lengths
from isrlib.core.transform import Transform
from isrlib.downloads import data_file, fingerprint, remember
from isrlib.errors import IsrError, progress, require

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


def scores(
    load: Load, transforms: Mapping[str, Transform], parts: list[list[Sentence]], plan: Plan, seed: int
) -> pd.DataFrame:
    """Test scores for each task, seed and method, by replacing the embedding and by retraining."""
    tokens = sorted({row[0].lower() for part in parts for sentence in part for row in sentence})
    words = WordSample(load(tokens), tokens)
    known = [at for at, token in enumerate(tokens) if token in words.place]
    unknown = np.random.default_rng(seed).random((len(tokens), words.rows.shape[1]), np.float32)
    tables = {}
    for method, transform in transforms.items():
        table = unknown.copy()
        table[known] = at_old_lengths(transform, words.rows, words.through(transform))[words.at(tokens)]
        tables[method] = torch.from_numpy(table)
    digests = {method: hashlib.sha256(table.numpy().round(3).tobytes()).hexdigest() for method, table in tables.items()}
    width, shared, rows = len(parts[0][0][0]), ("tagging", fingerprint(parts), astuple(plan), digests), []
    names = TASKS.get(width) or [f"column {column + 1}" for column in range(1, width)]
    jobs = [(column, each) for column in range(1, width) for each in range(seed, seed + plan.seeds)]
    for column, each in progress(jobs, desc="Training taggers"):
        results = remember((*shared, column, each), partial(_task, tables, tokens, parts, column, plan.epochs, each))
        rows += [{"task": names[column - 1], "seed": each, **result} for result in results]
    frame = pd.DataFrame(rows).assign(coverage=len(known) / len(tokens))
    base = frame[frame["method"] == ORIGINAL].groupby(["task", "seed", "score"])["value"].first()
    frame["change"] = (
        frame["value"] - base.reindex(pd.MultiIndex.from_frame(frame[["task", "seed", "score"]])).to_numpy()
    )
    return frame


def as_in_table_13(frame: pd.DataFrame) -> pd.DataFrame:
    """The changes, with accuracy standing for F1, precision and recall, which it equals."""
    names = frame["score"].map(lambda name: ["F1", "precision", "recall"] if name == "accuracy" else [name])
    rows = frame.assign(score=names, reading=WRITTEN).explode("score", ignore_index=True)
    return rows[rows["method"] != ORIGINAL].sort_values("mode", kind="stable")


def _task(
    tables: dict[str, "torch.Tensor"],
    tokens: list[str],
    parts: list[list[Sentence]],
    column: int,
    epochs: int,
    seed: int,
) -> list[dict[str, Any]]:
    tags = sorted({row[column] for part in parts for sentence in part for row in sentence})
    numbers = [{item: at for at, item in enumerate(items)} for items in (tokens, tags)]
    train, dev, test = (_batches(part, column, *numbers, seed=seed) for part in parts)
    measure = span_scores if all(re.match("O$|[BIESLU]-", tag) for tag in tags) else token_scores
    truth = [[tags[tag] for tag in sentence] for _, batch in test for sentence in batch.tolist()]
    models = {method: _trained(table, len(tags), train, dev, epochs, seed) for method, table in tables.items()}
    results = []
    for method, table in tables.items():
        for mode, model in (("replacement", models[ORIGINAL]), ("retraining", models[method])):
            with torch.no_grad():
                guessed = [
                    [tags[tag] for tag in sentence]
                    for batch, _ in test
                    for sentence in model(table[batch]).argmax(-1).tolist()
                ]
            results += [
                {"mode": mode, "method": method, "score": name, "value": value}
                for name, value in measure(truth, guessed).items()
            ]
    return results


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
