"""An encoder with a layer that classifies pairs of sentences, and its training, with checkpoints."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from isrlib.book.datasets.nli import LABELS, Example
from isrlib.core.vectors import Floats
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.models import device, pretrained
from isrlib.errors import progress, require
from isrlib.files import atomic

if TYPE_CHECKING:
    import torch
    from transformers import BatchEncoding
else:
    torch = require("torch", "models")

CHECKPOINT_SECONDS = 120
SentencePairs = Sequence[tuple[str, str] | Example]  # each a premise and a hypothesis; a label after them is ignored


@dataclass(frozen=True)
class Training:
    epochs: int
    learning_rate: float
    batch_size: int = 32


class Classifier(torch.nn.Module):
    """A linear layer on the first token. `debias` acts on the word embeddings in every pass."""

    def __init__(self, encoder: Encoder, seed: int, layers: Sequence[int] | None = None) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.tokenizer = pretrained("AutoTokenizer", encoder)
        self.body = pretrained("AutoModel", encoder)
        if layers:
            self.body.encoder.layer = torch.nn.ModuleList(self.body.encoder.layer[number - 1] for number in layers)
        # Only the first token is read, so after its attention the last layer can skip the others.
        last = self.body.encoder.layer[-1].attention.output
        last.register_forward_pre_hook(lambda _, inputs: tuple(states[:, :1] for states in inputs))
        self.debias: torch.nn.Module = torch.nn.Identity()
        self.head = torch.nn.Sequential(
            torch.nn.Dropout(0.1), torch.nn.Linear(self.body.config.hidden_size, len(LABELS))
        )

    def tokenize(self, pairs: SentencePairs) -> "BatchEncoding":
        premises = [pair[0] for pair in pairs]
        hypotheses = [pair[1] for pair in pairs]
        return self.tokenizer(premises, hypotheses, truncation=True, max_length=128, padding=True, return_tensors="pt")

    def lengths(self, pairs: SentencePairs) -> NDArray[np.int64]:
        lengths = []
        for at in range(0, len(pairs), 10_000):
            block = self.tokenize(pairs[at : at + 10_000])
            lengths += block["attention_mask"].sum(1).tolist()
        return np.array(lengths)

    def forward(self, pairs: SentencePairs) -> "torch.Tensor":
        inputs = self.tokenize(pairs).to(device())
        words = self.body.get_input_embeddings()(inputs.pop("input_ids"))
        states = self.body(inputs_embeds=self.debias(words), **inputs).last_hidden_state
        return self.head(states[:, 0])

    def probabilities(self, pairs: SentencePairs) -> Floats:
        order = np.argsort(self.lengths(pairs))
        size = 64 if device() == "cpu" else 1024
        result = np.empty((len(pairs), len(LABELS)))
        self.eval()
        with torch.no_grad():
            for at in range(0, len(pairs), size):
                batch = order[at : at + size]
                logits = self([pairs[number] for number in batch])
                result[batch] = logits.softmax(-1).cpu().numpy()
        return result


def _batches(lengths: NDArray[np.int64], training: Training, seed: int) -> list[NDArray[np.intp]]:
    """Every epoch's batches in a seeded order, each of pairs about equally long."""
    rng = np.random.default_rng(seed)
    size = training.batch_size
    planned = []
    for _ in range(training.epochs):
        order = np.argsort(lengths + rng.random(len(lengths)))
        starts = rng.permutation(range(0, len(order), size))
        planned += [order[at : at + size] for at in starts]
    return planned


def train(model: Classifier, examples: Sequence[Example], training: Training, seed: int, checkpoint: Path) -> None:
    """AdamW with linear warm-up and decay. Resuming from `checkpoint` gives the same model."""
    model.to(device()).train()
    planned = _batches(model.lengths(examples), training, seed)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    done = 0
    saved_at = time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device(), weights_only=True)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["done"]
    for step in progress(range(done, len(planned)), desc="Fine-tuning", initial=done, total=len(planned)):
        torch.manual_seed(seed * 2**32 + step)  # dropout then depends on the step, not on the run's past
        share = (step + 0.5) / len(planned)
        warm_up = share / 0.1
        decay = (1 - share) / 0.9
        optimizer.param_groups[0]["lr"] = training.learning_rate * min(warm_up, decay)
        batch = [examples[at] for at in planned[step]]
        truth = torch.tensor([label for _, _, label in batch], device=device())
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(batch), truth)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS or step + 1 == len(planned):
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "done": step + 1}
            with atomic(checkpoint) as partial, partial.open("wb") as stream:
                torch.save(state, stream)
            saved_at = time.monotonic()
