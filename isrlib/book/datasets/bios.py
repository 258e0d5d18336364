"""Surgeons' and nurses' biographies from Bias in Bios (De-Arteaga et al. 2019). They are of real people: show none."""

import pickle
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from isrlib.downloads import data_file

FEWEST = 10  # of each profession and gender in a sample, so that five folds can be made


class _PlainData(pickle.Unpickler):
    """Builds lists, text and numbers only, so a file cannot run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"The file asks for {module}.{name}, and only plain data is read.")


def load(count: int | None = None, seed: int = 0) -> pd.DataFrame:
    """Each biography's `text`, `gender` and `profession`: all 6,387, or about `count` in the same proportions."""
    with data_file("bios/surgeon-nurse.pickle").open("rb") as file:
        lists = _PlainData(file).load()

    def pooled(column: str) -> pd.Series:
        return pd.Series([cell for part in ("train", "validate", "test") for cell in lists[f"{column}_{part}"]])

    bios = pd.DataFrame(
        {
            "text": pooled("text"),
            "gender": pooled("gender").map({"F": "women", "M": "men"}),
            "profession": pooled("y").map({0: "surgeon", 1: "nurse"}),
        }
    )
    if count is None:
        return bios
    shuffled = bios.sample(frac=1, random_state=seed)
    cells = shuffled.groupby(["profession", "gender"])["text"]
    wanted = (cells.transform("size") * count / len(bios)).round().clip(lower=FEWEST)
    chosen = cells.cumcount() < wanted
    return bios[chosen.sort_index()].reset_index(drop=True)


def made_up(seed: int = 0, count: int = 1000) -> dict[str, Any]:
    """A stand-in where the biographies or a model cannot be had, as the arguments of `isrlib.audit.classifier`.

    The rows are random. The group goes with the class nine times in ten, and is the easier of the two to read.
    """
    rng = np.random.default_rng(seed)
    task = rng.random(count) < 0.5
    group = task ^ (rng.random(count) < 0.1)
    rows = rng.normal(size=(count, 16))
    rows[:, 0] += np.where(task, 1.2, -1.2)
    rows[:, 1] += np.where(group, 2, -2)
    return {
        "rows": rows,
        "groups": pd.Series(np.where(group, "A", "B"), name="group"),
        "task": pd.Series(np.where(task, "yes", "no"), name="class"),
    }
