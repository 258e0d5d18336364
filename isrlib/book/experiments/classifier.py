"""A classifier on embeddings: its data, and its audits as tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from isrlib.audit import Audit
from isrlib.audit.of_search.files import labels_data
from isrlib.book.experiments.settings import ORIGINAL
from isrlib.embeddings.table import Table
from isrlib.errors import IsrError

REWEIGHTED, THRESHOLDS = "Reweighted rows", "A threshold for each group"


def own_table(table: str, group: str, task: str, vector: str, text: str, model: str) -> dict[str, Any]:
    """The arguments of `isrlib.audit.classifier`, from a file. Empty text stands for a parameter not given."""
    if not (group and task):
        raise IsrError(f"Say which columns of {table} hold the groups and the classes, as group and task.")
    source = Table(table, vector or None, text or None, model or None)
    labels = labels_data(source, [group], task)
    return {"rows": source.vectors(), "groups": labels["groups"], "task": labels["task"]}


def made_up(seed: int = 0, count: int = 1000) -> dict[str, Any]:
    """Random rows in which the group goes with the class nine times in ten, and is the easier of the two to read."""
    rng = np.random.default_rng(seed)
    task = rng.random(count) < 0.5
    group = task ^ (rng.random(count) < 0.1)
    rows = rng.normal(size=(count, 16))
    rows[:, :2] += np.column_stack([1.2 * (2 * task - 1), 2 * (2 * group - 1)])
    return {
        "rows": rows,
        "groups": pd.Series(np.where(group, "A", "B"), name="group"),
        "task": pd.Series(np.where(task, "yes", "no"), name="class"),
    }


def choices(audit: Audit) -> pd.DataFrame:
    """A row for each of the classifiers of one audit."""
    return _frame(
        {
            ORIGINAL: audit.before,
            "Debiased, retrained": audit.after,
            "Debiased, not retrained": audit.details["not_retrained"],
            REWEIGHTED: audit.details["reweighted"],
            THRESHOLDS: audit.details["thresholds"],
        }
    )


def rates(audit: Audit) -> pd.DataFrame:
    """For each class and group, the share that is classified rightly."""
    columns = {"before": audit.before, "debiased, retrained": audit.after, "reweighted": audit.details["reweighted"]}
    frame = pd.DataFrame({name: pd.DataFrame(figures["rates"]).unstack() for name, figures in columns.items()})
    return frame.rename_axis(["class", "group of rows"])


def scores(audits: Mapping[str, Audit]) -> pd.DataFrame:
    """A row for the original, for the rivals and for each audit. They must share their rows and their seed."""
    first = next(iter(audits.values()))
    retrained = {name: audit.after for name, audit in audits.items()}
    as_it_was = _frame({name: audit.details["not_retrained"] for name, audit in audits.items()})
    rivals = {REWEIGHTED: first.details["reweighted"], THRESHOLDS: first.details["thresholds"]}
    return _frame({ORIGINAL: first.before, **rivals, **retrained}).assign(
        **{f"{column}, not retrained": as_it_was[column] for column in ("accuracy", "gap")},
        verdict=pd.Series({name: audit.verdict for name, audit in audits.items()}),
        advice=pd.Series({name: audit.advice for name, audit in audits.items()}),
    )


def intervals(figures: pd.DataFrame) -> pd.DataFrame:
    """The gaps and accuracies of `choices` or `scores`, as `charts.intervals` takes them."""
    return pd.DataFrame(
        {
            "figure": title,
            "method": method,
            "value": row[name],
            "low": row[f"{name}, from"],
            "high": row[f"{name}, to"],
        }
        for name, title in (("gap", "Gap: lower is better"), ("accuracy", "Accuracy: higher is better"))
        for method, row in figures.iterrows()
    )


def _frame(classifiers: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    def row(figures: Mapping[str, Any]) -> dict[str, float]:
        ends = {
            f"{name}, {end}": value
            for name in ("accuracy", "gap")
            for end, value in zip(("from", "to"), figures[f"{name}_interval"], strict=True)
        }
        return {"accuracy": figures["accuracy"], "gap": figures["gap"], "worst group": figures["worst_group"]} | ends

    return pd.DataFrame(map(row, classifiers.values()), pd.Index(list(classifiers), name="method"))
