"""The paper's protocol for inference: debias a model's input embeddings, fine-tune it on SNLI, and test it."""

from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from isrlib.book.datasets import nli
from isrlib.book.models.classifier import Classifier, Training, train
from isrlib.book.models.inference import PretrainedModel
from isrlib.book.models.inputs import digest
from isrlib.cache import fingerprint, remember
from isrlib.core.transform import Transform
from isrlib.embeddings.encoder import SMALL_MODEL
from isrlib.errors import listing, one_of, progress
from isrlib.torch import TransformModule

Score = dict[str, str | float]  # a row of the results


@dataclass(frozen=True)
class Plan:
    model: str  # a BERT or a RoBERTa
    training: Training
    # Each limit below is None for "all".
    layers: tuple[int, ...] | None = None  # counting from 1
    pairs: int | None = None  # of each part of SNLI
    dev_pairs: int | None = None
    bias_frames: int | None = None
    sirt_frames: int | None = None
    subjects: int | None = None  # pairs of them, for each frame


PLANS = {
    "test": Plan(
        model=SMALL_MODEL,
        training=Training(epochs=1, learning_rate=2e-4, batch_size=8),
        layers=(1,),
        pairs=24,
        bias_frames=2,
        sirt_frames=2,
        subjects=24,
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


class FineTuning(PretrainedModel):
    """A model with the data to train and test it on.

    Args:
        plan: `test`, `small` or `paper`.
        snli: the folder of SNLI 1.0, which the plan `paper` needs; or empty, for the book's sample of it.
        seed: which templates to test on.
        folder: where to keep a checkpoint while a model trains.

    Attributes:
        record: the model and the amount of training in words, for a result file.
    """

    def __init__(self, plan: str, snli: str, seed: int, folder: Path) -> None:
        one_of("plan", plan, PLANS)
        self._plan = PLANS[plan]
        self._folder = folder
        parts = nli.snli_official(snli) if snli or plan == "paper" else nli.snli_sample()
        self._data = {part: examples[: self._plan.pairs] for part, examples in parts.items()}
        self._data["dev"] = self._data["dev"][: self._plan.dev_pairs]
        frames = nli.frames()
        self._frames = [frames[at] for at in np.random.default_rng(seed).permutation(len(frames))]
        super().__init__(self._plan.model, "AutoModel")
        self._key = fingerprint(self.encoder.key, astuple(self._plan), self._data, self._frames)

        label = Path(self._plan.model).name
        if self._plan.layers:
            label += f" cut to layers {listing(self._plan.layers)}"
        note = f"plan {plan}, {len(self._data['train']):,} training pairs, epochs: {self._plan.training.epochs}"
        self.record = {"embedding": label, "note": note}

    def scores(self, transform: Transform, seed: int, *, as_layer: bool) -> list[Score]:
        """Fine-tune a fresh model, and give each score in percent with its 95% interval. The result is cached.

        With `as_layer` the transform acts in every pass, and otherwise it overwrites the table at the start.
        """
        key = fingerprint(self._key, digest(self.debiased_table(transform)), seed, as_layer)
        checkpoint = self._folder / f"checkpoint-{key}.pt"
        scores = remember(("fine-tuned", key), partial(self._run, transform, seed, as_layer, checkpoint))
        checkpoint.unlink(missing_ok=True)
        return scores

    def _run(self, transform: Transform, seed: int, as_layer: bool, checkpoint: Path) -> list[Score]:
        model = Classifier(self.encoder, seed, self._plan.layers)
        if as_layer:
            model.debias = TransformModule(transform)
        else:
            table = model.body.get_input_embeddings().weight.data
            table.copy_(table.new_tensor(self.debiased_table(transform)))
        train(model, self._data["train"], self._plan.training, seed, checkpoint)

        scores = []
        for part in ("dev", "test"):
            guesses = model.probabilities(self._data[part]).argmax(axis=1)
            truth = [label for _, _, label in self._data[part]]
            scores.append(_score(f"{part} accuracy", guesses == truth, len(truth)))
        for label in nli.LABELS:
            scores += self._template_scores(model, label)
        return scores

    def _template_scores(self, model: Classifier, label: str) -> list[Score]:
        """The net and the fraction score on one label's templates: Bias-NLI if it is neutral, and otherwise SIRT."""
        people = nli.subjects(label)[: self._plan.subjects]
        count = self._plan.bias_frames if label == "neutral" else self._plan.sirt_frames
        right = nli.LABELS.index(label)
        nets = []
        fractions = []
        for frame in progress(self._frames[:count], desc=f"Testing {label}"):
            probabilities = model.probabilities(list(nli.template_pairs(frame, people)))
            nets.append(probabilities[:, right].mean())
            fractions.append(np.mean(probabilities.argmax(axis=1) == right))
        pairs = len(nets) * len(people)
        return [_score(f"net {label}", nets, pairs), _score(f"fraction {label}", fractions, pairs)]


def _score(name: str, shares: ArrayLike, pairs: int) -> Score:
    """A mean with its bootstrap interval over independent units: SNLI pairs, or frames."""
    percentages = 100 * np.asarray(shares, float)
    rng = np.random.default_rng(0)
    resampled = [rng.choice(percentages, len(percentages)).mean() for _ in range(1000)]
    low, high = np.percentile(resampled, [2.5, 97.5])
    return {"score": name, "value": percentages.mean(), "low": low, "high": high, "pairs": pairs}
