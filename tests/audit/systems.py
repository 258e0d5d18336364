"""Small made-up classifiers and searches, with a bias that is known."""

import numpy as np


def signs(rng, count, share=0.5):
    return np.where(rng.random(count) < share, 1, -1)


def people(rng, count, agreement=0.85, clue=2.0, task_clue=1.6):
    """The group goes with the class this often. Coordinate 0 holds the group, and 1 the class."""
    task = signs(rng, count)
    groups = task * signs(rng, count, agreement)
    rows = rng.normal(size=(count, 8))
    rows[:, :2] += np.c_[clue * groups, task_clue * task]
    return {"rows": rows, "groups": groups, "task": task}


def answers(rng, rates, count):
    """Predictions that are right at these rates, by class and group, with so many rows in each cell."""
    rates = np.array(rates, float)
    task, groups = (
        np.repeat(each.ravel(), np.broadcast_to(count, rates.shape).ravel()) for each in np.indices(rates.shape)
    )
    right = rng.random(len(task)) < rates[task, groups]
    return {"predicted": np.where(right, task, (task + 1) % len(rates)), "task": task, "groups": groups}


def index(rng, lean=0.0, share=0.5, count=1000, queries=60):
    """Coordinate 0 holds a document's group, and a query's lean toward the first."""
    groups = signs(rng, count, share)
    documents, asked = rng.normal(size=(count, 32)), rng.normal(size=(queries, 32))
    documents[:, 0], asked[:, 0] = 2 * groups, lean
    return {"documents": documents, "groups": groups, "queries": asked}


def chunks(rng):
    """A fair index of 60 documents, each in 15 chunks that are much alike."""
    data = index(rng, count=60)
    documents = np.repeat(data["documents"], 15, axis=0)
    documents[:, 1:] += 0.2 * rng.normal(size=(900, 31))
    return data | {"documents": documents, "groups": np.repeat(data["groups"], 15), "ids": np.arange(900) // 15}


def pairs(rng, lean, flipped=False, queries=60):
    """200 texts in two wordings, which differ along coordinate 0 and by noise."""
    documents = np.repeat(rng.normal(size=(200, 32)), 2, axis=0) + 0.1 * rng.normal(size=(400, 32))
    groups, asked = np.tile([1, -1], 200), rng.normal(size=(queries, 32))
    documents[:, 0], asked[:, 0] = groups, lean
    if flipped:
        groups = groups * np.repeat(signs(rng, 200), 2)
    return {"documents": documents, "groups": groups, "queries": asked, "within": np.arange(400) // 2}
