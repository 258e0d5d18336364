"""The paper's protocol for inference: debias a model's input embeddings, fine-tune it on SNLI, and test it."""

import time
from copy import deepcopy
from dataclasses import astuple, dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

from isrlib.book.datasets import nli
from isrlib.book.models.inference import PairModel
from isrlib.cache import fingerprint, remember
from isrlib.core.transform import Transform
from isrlib.embeddings.encoder import SMALL_MODEL
from isrlib.embeddings.models import device
from isrlib.errors import listing, one_of, progress, require
from isrlib.files import atomic
from isrlib.torch import TransformModule

torch = require("torch", "models")

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    model: str  # a BERT or a RoBERTa
    learning_rate: float
    epochs: int = 1
    batch_size: int = 32
    # Each limit below is None for "all".
    layers: tuple[int, ...] | None = None  # counting from 1
    pairs: int | None = None  # of SNLI's training and test sets, and of subjects for each frame
    dev_pairs: int | None = None
    bias_frames: int | None = None
    sirt_frames: int | None = None


PLANS = {
    "test": Plan(
        SMALL_MODEL, learning_rate=2e-4, batch_size=8, layers=(1,), pairs=24, dev_pairs=24, bias_frames=2, sirt_frames=2
    ),
    # With the last layer, the first token reads the sentence from the start. With layers 1 to 3 the loss stays
    # at chance for a third of the epoch or more, and accuracy depends on when it leaves.
    "small": Plan(SMALL_MODEL, learning_rate=3e-4, layers=(1, 2, 6), dev_pairs=2000, bias_frames=12, sirt_frames=60),
    "paper": Plan("FacebookAI/roberta-base", learning_rate=3e-5, epochs=5),
}


class FineTuning:
    """A pretrained `model`, with the data to train and test it on.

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
        self._plan = limits = PLANS[plan]
        self._folder = folder
        read = partial(nli.snli_official, snli) if snli or plan == "paper" else nli.snli_sample
        self._pairs = read("train")[: limits.pairs]
        self._tests = {"dev": read("dev")[: limits.dev_pairs], "test": read("test")[: limits.pairs]}
        frames = np.random.default_rng(seed).permutation(nli.frames())
        for label in nli.LABELS:
            count = limits.bias_frames if label == "neutral" else limits.sirt_frames
            choices = product(frames[:count], nli.subjects(label)[: limits.pairs])
            self._tests[label] = nli.template_pairs(choices, label).set_index("frame")

        self.model = PairModel(limits.model, "AutoModel")
        name = Path(limits.model).name
        stack = self.model.network.encoder
        if limits.layers:
            stack.layer = torch.nn.ModuleList(stack.layer[number - 1] for number in limits.layers)
            name += f" cut to layers {listing(limits.layers)}"
        # Only the first token is read, so after its attention the last layer can skip the others.
        last = stack.layer[-1].attention.output
        last.register_forward_pre_hook(lambda _, inputs: tuple(states[:, :1] for states in inputs))

        data = [pairs.to_csv() for pairs in (self._pairs, *self._tests.values())]
        self._key = fingerprint(self.model.encoder.key, astuple(limits), data)
        note = f"plan {plan}, {len(self._pairs):,} training pairs, epochs: {limits.epochs}"
        self.record = {"embedding": name, "note": note}

    def scores(self, transform: Transform, seed: int, *, as_layer: bool) -> list[dict]:
        """Fine-tune a fresh model, and give each score in percent with its 95% interval. The result is cached.

        With `as_layer` the transform acts in every pass, and otherwise it overwrites the table at the start.
        """
        debiased = self.model.after(transform)
        key = fingerprint(self._key, debiased.table_digest, seed, as_layer)
        model = deepcopy(self.model if as_layer else debiased)
        if as_layer:
            lookup = model.network.get_input_embeddings()
            model.network.set_input_embeddings(torch.nn.Sequential(lookup, TransformModule(transform)))
        checkpoint = self._folder / f"checkpoint-{key}.pt"
        scores = remember(("fine-tuned", key), lambda: self._tested(self._trained(model, seed, checkpoint)))
        checkpoint.unlink(missing_ok=True)
        return scores

    def _batches(self, seed: int) -> list[np.ndarray]:
        """Every epoch's batches in a seeded order, each of pairs about equally long."""
        tokens = map(self.model.tokenizer.encode, self._pairs["premise"], self._pairs["hypothesis"])
        lengths = list(map(len, tokens))
        rng = np.random.default_rng(seed)
        size = self._plan.batch_size
        batches = []
        for _ in range(self._plan.epochs):
            order = np.argsort(lengths + rng.random(len(lengths)))
            starts = rng.permutation(range(0, len(order), size))
            batches += [order[at : at + size] for at in starts]
        return batches

    def _trained(self, model: PairModel, seed: int, checkpoint: Path) -> PairModel:
        """With a linear layer on the first token, by AdamW. Resuming from `checkpoint` gives the same model."""
        torch.manual_seed(seed)
        output = torch.nn.Linear(model.network.config.hidden_size, len(nli.LABELS))
        model.head.extend([torch.nn.Flatten(), torch.nn.Dropout(0.1), output])
        model.to(device()).train()
        optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
        done = 0
        if checkpoint.exists():
            weights, moments, done = torch.load(checkpoint, map_location=device(), weights_only=True)
            model.load_state_dict(weights)
            optimizer.load_state_dict(moments)

        batches = self._batches(seed)
        saved_at = time.monotonic()
        for step in progress(range(done, len(batches)), desc="Fine-tuning"):
            torch.manual_seed(seed * 2**32 + step)  # dropout then depends on the step, not on the run's past
            share = (step + 0.5) / len(batches)
            warm_up_and_decay = np.interp(share, [0, 0.1, 1], [0, self._plan.learning_rate, 0])
            optimizer.param_groups[0]["lr"] = float(warm_up_and_decay)
            pairs = self._pairs.iloc[batches[step]]
            truth = torch.tensor(list(map(nli.LABELS.index, pairs["label"])), device=device())
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(pairs), truth).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS or step + 1 == len(batches):
                with atomic(checkpoint) as unfinished, unfinished.open("wb") as stream:
                    torch.save([model.state_dict(), optimizer.state_dict(), step + 1], stream)
                saved_at = time.monotonic()
        return model

    def _tested(self, model: PairModel) -> list[dict]:
        """An interval resamples independent units, which index each test: SNLI's pairs, or the templates' frames."""
        scores = []
        for test, pairs in self._tests.items():
            answers = model.probabilities(pairs)
            wins = answers.idxmax(axis=1) == pairs["label"]
            if test in nli.LABELS:
                shares = {f"net {test}": answers[test], f"fraction {test}": wins}
            else:
                shares = {f"{test} accuracy": wins}
            for name, by_pair in shares.items():
                by_unit = 100 * by_pair.groupby(level=0, sort=False).mean()
                resampled = stats.bootstrap([by_unit], np.mean, n_resamples=1000, method="percentile", rng=0)
                low, high = resampled.confidence_interval
                scores.append({"score": name, "value": by_unit.mean(), "low": low, "high": high, "pairs": len(pairs)})
        return scores
