"""The inference chapter's result: trained now, or at size quick the stored one."""

from collections.abc import Sequence

from isrlib.book.experiments.inference_runs import STORED, fine_tune
from isrlib.book.report.results import Result, read_result
from isrlib.book.runner.chapter import Run
from isrlib.concepts import load_concept
from isrlib.errors import UnavailableError


def inference_result(run: Run, concepts: Sequence[str]) -> Result:
    name = run.values["plan"] or run.by_size("test", "", "paper")
    if not name:
        return _stored(run)
    loaded = [load_concept(concept) for concept in concepts]
    scores, origin = fine_tune(name, run.values["snli"], loaded, run.settings, run.values["repeats"])
    counts = scores.groupby("score")["pairs"].first()
    run.note(
        "What was used:" if name == "paper" else "A reduced run:",
        f"{origin['embedding']}; {origin['note']}. Tested on {counts['dev accuracy']:,} development and "
        f"{counts['test accuracy']:,} test pairs of SNLI, {counts['net neutral']:,} pairs of Bias-NLI and "
        f"{counts['net entailment']:,} of each kind of SIRT, from a seeded sample of frames.",
    )
    run.keep("scores", scores, **origin)
    return Result(table=scores, record=run.record | origin)


def _stored(run: Run) -> Result:
    stored = read_result(STORED, "inference-scores")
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
    return Result(table=stored.table, record=stored.record | {"note": f"stored run of {stored.record['note']}"})
