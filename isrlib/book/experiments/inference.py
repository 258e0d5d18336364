"""Bias-NLI and SIRT (Tables 11 and 12): debias a model's input embeddings, fine-tune, and test."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch

from isrlib.book.datasets import nli
from isrlib.book.experiments.inference_frozen import InputEmbeddings
from isrlib.book.experiments.inference_training import Classifier, Training, train
from isrlib.book.experiments.settings import ORIGINAL, Settings
from isrlib.book.experiments.word_sample import digest
from isrlib.concepts import Concept
from isrlib.downloads import cache_dir, fingerprint, remember
from isrlib.embeddings.encoder import SMALL_MODEL, Encoder
from isrlib.embeddings.models import pretrained
from isrlib.errors import progress
from isrlib.methods import METHODS
from isrlib.torch import TransformModule

FRAMES_PER_SAVE = 50


@dataclass(frozen=True)
class Plan:
    model: str
    training: Training
    # Each limit below is None for "all".
    layers: tuple[int, ...] | None = None  # counting from 1
    pairs: int | None = None  # of each part of SNLI
    dev_pairs: int | None = None
    bias_frames: int | None = None
    sirt_frames: int | None = None
    occupations: int | None = None
    inlp_on: str = "vocabulary"


PLANS = {
    "test": Plan(SMALL_MODEL, Training(1, 2e-4, 8), (1,), 24, 24, 2, 2, 4, "lists"),
    # With the last layer, the first token reads the sentence from the start. With layers 1 to 3 the loss stays
    # at chance for a third of the epoch or more, and accuracy depends on when it leaves.
    "small": Plan(SMALL_MODEL, Training(1, 3e-4), layers=(1, 2, 6), dev_pairs=2000, bias_frames=12, sirt_frames=60),
    "paper": Plan("FacebookAI/roberta-base", Training(5, 3e-5)),
}


def inference(
    plan: Plan, data: dict[str, list[nli.Example]], group: Sequence[Concept], settings: Settings, repeats: int = 0
) -> pd.DataFrame:
    """Scores in percent with 95% intervals, for each method, and for `repeats` more seeds of none.

    Each finished run is cached, so a stopped experiment loses a few minutes at most.
    """
    encoder = Encoder(plan.model)
    data = {part: examples[: plan.pairs] for part, examples in data.items()}
    data["dev"] = data["dev"][: plan.dev_pairs]
    runs = [(method, settings.seed) for method in (ORIGINAL, *settings.methods)]
    runs += [(ORIGINAL, settings.seed + more) for more in range(1, repeats + 1)]
    shared = (
        encoder.key,
        astuple(plan),
        fingerprint(data),
        [astuple(c) for c in group],
        settings.iterations,
        settings.seed,
    )
    rows = []
    for method, seed in runs:
        key: tuple[Any, ...] = ("inference", *shared, method, seed)
        if method in settings.own:  # a function's name does not say what it does
            inputs = InputEmbeddings(encoder.tokenizer, pretrained("AutoModel", encoder), group)
            key += (digest(inputs.through(inputs.fit(settings, method))),)
        scores = remember(key, partial(_run, key, encoder, plan, data, group, settings, method, seed))
        rows += [{"method": method, "seed": seed, **score} for score in scores]
    return pd.DataFrame(rows)


def _run(
    key: tuple[Any, ...],
    encoder: Encoder,
    plan: Plan,
    data: dict[str, list[nli.Example]],
    group: Sequence[Concept],
    settings: Settings,
    method: str,
    seed: int,
) -> list[dict[str, Any]]:
    frames = nli.frames()  # first, so that missing data is found before the training
    frames = [frames[at] for at in np.random.default_rng(settings.seed).permutation(len(frames))]
    model = Classifier(encoder, seed, plan.layers)
    debias_inputs(model, group, settings, method, plan.inlp_on)
    checkpoint = cache_dir("checkpoints") / f"{fingerprint(*key)}.pt"
    train(model, data["train"], plan.training, seed, checkpoint, method)
    scores = []
    for part in ("dev", "test"):
        right = model.probabilities(data[part]).argmax(axis=1) == [label for _, _, label in data[part]]
        scores.append(_score(f"{part} accuracy", right, len(right)))
    for label in nli.LABELS:
        neutral = label == "neutral"
        people = nli.subjects(label)[: 6 * plan.occupations if neutral and plan.occupations else None]
        chosen = frames[: plan.bias_frames if neutral else plan.sirt_frames]
        by_frame = []
        for at in progress(range(0, len(chosen), FRAMES_PER_SAVE), desc=f"Testing {label}"):
            block = chosen[at : at + FRAMES_PER_SAVE]
            by_frame += remember((*key, label, at), partial(_frame_scores, model, block, people, label))
        for kind, values in zip(("net", "fraction"), np.array(by_frame).T, strict=True):
            scores.append(_score(f"{kind} {label}", values, len(chosen) * len(people)))
    checkpoint.unlink(missing_ok=True)  # a second run of the same plan may have finished first
    return scores


def _frame_scores(
    model: Classifier, frames: list[nli.Frame], people: list[tuple[str, str]], label: str
) -> list[list[float]]:
    """For each frame, the mean probability of the right label and the share of pairs where it wins."""
    right = nli.LABELS.index(label)
    each = (model.probabilities(list(nli.template_pairs(frame, people))) for frame in frames)
    return [[float(p[:, right].mean()), float(np.mean(p.argmax(axis=1) == right))] for p in each]


def _score(name: str, units: np.ndarray, pairs: int) -> dict[str, Any]:
    """A mean with its bootstrap interval over independent units: SNLI pairs, or frames."""
    rng = np.random.default_rng(0)
    low, high = np.percentile([rng.choice(units, len(units)).mean() for _ in range(1000)], [2.5, 97.5])
    return {"score": name, "value": 100 * float(units.mean()), "low": 100 * low, "high": 100 * high, "pairs": pairs}


def debias_inputs(model: Classifier, group: Sequence[Concept], settings: Settings, method: str, inlp_on: str) -> None:
    """Fit on the embedding table. HD, INLP and a reader's own method overwrite it; the others act in every pass."""
    if method == ORIGINAL:
        return
    inputs = InputEmbeddings(model.tokenizer, model.body, group)
    trained = method in METHODS and METHODS[method].trains_classifiers
    transform = inputs.fit(settings, method, train_on=inlp_on if trained else None)
    if transform.rule is None and not trained and method not in settings.own:
        model.debias = TransformModule(transform)
    else:
        model.body.get_input_embeddings().weight.data.copy_(torch.from_numpy(inputs.through(transform)))
