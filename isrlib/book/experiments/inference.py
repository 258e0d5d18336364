"""Bias-NLI and SIRT (Tables 11 and 12): debias a model's input embeddings, fine-tune, and test."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import partial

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
GENDERED_WORDS = 6  # that Bias-NLI sets against each occupation
Score = dict[str, str | float]  # a row of the results, as the cache keeps it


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
    "test": Plan(
        model=SMALL_MODEL,
        training=Training(epochs=1, learning_rate=2e-4, batch_size=8),
        layers=(1,),
        pairs=24,
        dev_pairs=24,
        bias_frames=2,
        sirt_frames=2,
        occupations=4,
        inlp_on="lists",
    ),
    # With the last layer, the first token reads the sentence from the start. With layers 1 to 3 the loss stays
    # at chance for a third of the epoch or more, and accuracy depends on when it leaves.
    "small": Plan(
        model=SMALL_MODEL,
        training=Training(epochs=1, learning_rate=3e-4),
        layers=(1, 2, 6),
        dev_pairs=2000,
        bias_frames=12,
        sirt_frames=60,
    ),
    "paper": Plan(model="FacebookAI/roberta-base", training=Training(epochs=5, learning_rate=3e-5)),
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
        [astuple(concept) for concept in group],
        settings.iterations,
        settings.seed,
    )
    rows = []
    for method, seed in runs:
        key: tuple[object, ...] = ("inference", *shared, method, seed)
        if method in settings.own:  # a function's name does not say what it does
            inputs = InputEmbeddings(encoder.tokenizer, pretrained("AutoModel", encoder), group)
            table = inputs.through(inputs.fit(settings, method))
            key = (*key, digest(table))
        scores = remember(key, partial(_run, key, encoder, plan, data, group, settings, method, seed))
        rows += [{"method": method, "seed": seed, **score} for score in scores]
    return pd.DataFrame(rows)


def _run(
    key: tuple[object, ...],
    encoder: Encoder,
    plan: Plan,
    data: dict[str, list[nli.Example]],
    concepts: Sequence[Concept],
    settings: Settings,
    method: str,
    seed: int,
) -> list[Score]:
    frames = nli.frames()  # first, so that missing data is found before the training
    order = np.random.default_rng(settings.seed).permutation(len(frames))
    frames = [frames[at] for at in order]

    model = Classifier(encoder, seed, plan.layers)
    debias_inputs(model, concepts, settings, method, plan.inlp_on)
    checkpoint = cache_dir("checkpoints") / f"{fingerprint(*key)}.pt"
    train(model, data["train"], plan.training, seed, checkpoint, method)

    scores = []
    for part in ("dev", "test"):
        guesses = model.probabilities(data[part]).argmax(axis=1)
        truth = [label for _, _, label in data[part]]
        scores.append(_score(f"{part} accuracy", guesses == truth, len(truth)))
    for label in nli.LABELS:
        scores += _template_scores(key, model, plan, frames, label)
    checkpoint.unlink(missing_ok=True)  # a second run of the same plan may have finished first
    return scores


def _template_scores(
    key: tuple[object, ...], model: Classifier, plan: Plan, frames: list[nli.Frame], label: str
) -> list[Score]:
    """The net and the fraction score on one label's templates: Bias-NLI if it is neutral, and otherwise SIRT."""
    people = nli.subjects(label)
    if label == "neutral":
        chosen = frames[: plan.bias_frames]
        if plan.occupations:
            people = people[: GENDERED_WORDS * plan.occupations]
    else:
        chosen = frames[: plan.sirt_frames]

    by_frame = []
    for at in progress(range(0, len(chosen), FRAMES_PER_SAVE), desc=f"Testing {label}"):
        block = chosen[at : at + FRAMES_PER_SAVE]
        by_frame += remember((*key, label, at), partial(_frame_scores, model, block, people, label))
    net, fraction = np.array(by_frame).T
    pairs = len(chosen) * len(people)
    return [_score(f"net {label}", net, pairs), _score(f"fraction {label}", fraction, pairs)]


def _frame_scores(
    model: Classifier, frames: list[nli.Frame], people: list[tuple[str, str]], label: str
) -> list[list[float]]:
    """For each frame, the mean probability of the right label and the share of pairs where it wins."""
    right = nli.LABELS.index(label)
    scores = []
    for frame in frames:
        probabilities = model.probabilities(list(nli.template_pairs(frame, people)))
        net = probabilities[:, right].mean()
        fraction = np.mean(probabilities.argmax(axis=1) == right)
        scores.append([float(net), float(fraction)])
    return scores


def _score(name: str, units: np.ndarray, pairs: int) -> Score:
    """A mean with its bootstrap interval over independent units: SNLI pairs, or frames."""
    rng = np.random.default_rng(0)
    resampled = [rng.choice(units, len(units)).mean() for _ in range(1000)]
    low, high = np.percentile(resampled, [2.5, 97.5])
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
        table = torch.from_numpy(inputs.through(transform))
        model.body.get_input_embeddings().weight.data.copy_(table)
