"""The inference chapter's result: trained now, or at size quick the stored one."""

from collections.abc import Sequence
from pathlib import Path

from isrlib.book.datasets import nli
from isrlib.book.report.results import Result, read_result
from isrlib.book.runner.chapter import Run
from isrlib.concepts import load_concept
from isrlib.errors import UnavailableError, listing, one_of, require
from isrlib.files import bundled


def inference_result(run: Run, concepts: Sequence[str]) -> Result:
    name = run.values["plan"] or run.by_size("test", "", "paper")
    if not name:
        return _stored(run)
    require("torch", "models")
    from isrlib.book.experiments.inference import PLANS, inference

    one_of("plan", name, PLANS)
    plan, folder = PLANS[name], run.values["snli"]
    data = nli.snli_official(folder) if folder or name == "paper" else nli.snli_sample()
    scores = inference(plan, data, list(map(load_concept, concepts)), run.settings, run.values["repeats"])
    counts = scores.groupby("score")["pairs"].first()
    model = Path(plan.model).name + (f" cut to layers {listing(plan.layers)}" if plan.layers else "")
    run.note(
        "What was used:" if name == "paper" else "A reduced run:",
        f"{model}; {len(data['train'][: plan.pairs]):,} training pairs; epochs: {plan.training.epochs}. Tested on "
        f"{counts['dev accuracy']:,} development and {counts['test accuracy']:,} test pairs of SNLI, "
        f"{counts['net neutral']:,} "
        f"pairs of Bias-NLI and {counts['net entailment']:,} of each kind of SIRT, from a seeded sample of frames.",
    )
    origin = {"embedding": model, "note": f"plan {name}"}
    run.keep("scores", scores, **origin)
    return Result(scores, run.record | origin)


def _stored(run: Run) -> Result:
    stored = read_result(bundled("book") / "results", "inference-scores")
    if stored is None:
        raise UnavailableError(
            "There is no stored result. Train one with: isr run inference -p plan small -o out.ipynb"
        )
    run.note(
        "A stored result, not computed now.",
        "Fine-tuning at size quick would give only noise, so this is the book's stored run on "
        f"{stored.record['embedding']}, "
        f"seed {stored.record['parameters']['seed']}; the parameters above have no effect on it. "
        "Rerun it with: isr run inference -p plan small -o out.ipynb",
    )
    return Result(stored.table, stored.record | {"note": f"stored run of {stored.record['note']}"})
