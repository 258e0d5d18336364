"""Where a fine-tuning run comes from: a named plan, or the book's stored results, which need no torch."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from isrlib.book.datasets import nli
from isrlib.book.experiments.settings import Settings
from isrlib.concepts import Concept
from isrlib.errors import listing, one_of, require
from isrlib.files import bundled

STORED = bundled("book") / "results"


def fine_tune(
    name: str, snli: str, group: Sequence[Concept], settings: Settings, repeats: int
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The scores of the plan of that name, and what to record of their origin. `snli` is a folder, or empty."""
    require("torch", "models")
    from isrlib.book.experiments.inference import PLANS, inference

    one_of("plan", name, PLANS)
    plan = PLANS[name]
    data = nli.snli_official(snli) if snli or name == "paper" else nli.snli_sample()
    scores = inference(plan, data, group, settings, repeats)

    model = Path(plan.model).name
    if plan.layers:
        model += f" cut to layers {listing(plan.layers)}"
    training_pairs = len(data["train"][: plan.pairs])
    note = f"plan {name}, {training_pairs:,} training pairs, epochs: {plan.training.epochs}"
    return scores, {"embedding": model, "note": note}
