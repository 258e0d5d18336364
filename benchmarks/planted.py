"""Made-up systems whose truth is known, and the advice that the audits give on them.

`python -m benchmarks.planted` writes `book/planted.csv`. The tests run the same systems on fewer seeds.
"""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from isrlib import Concept, audit
from isrlib.core.vectors import WordVectors
from isrlib.errors import quietly

SEEDS = 100
FAIR, BIASED, FIXED, HARMFUL = "no bias", "a bias over the limit", "a fix that works", "a fix that does not"


def signs(rng, count, share=0.5):
    return np.where(rng.random(count) < share, 1, -1)


def people(rng, count, agreement=0.85, clue=2.0, task_clue=1.6):
    """The group goes with the class this often. Coordinate 0 holds the group, and 1 the class."""
    task = signs(rng, count)
    groups = task * signs(rng, count, agreement)
    rows = rng.normal(size=(count, 8))
    rows[:, :2] += np.c_[clue * groups, task_clue * task]
    return {"rows": rows, "groups": groups, "task": task}


def entangled(rng):
    """One coordinate holds both the class and the group, so removing the group removes the class."""
    task, groups = signs(rng, 1500), signs(rng, 1500)
    rows = 0.5 * rng.normal(size=(1500, 8))
    rows[:, 0] += 0.8 * task + groups
    return {"rows": rows, "groups": groups, "task": task}


def repeated(data, times):
    return {name: np.repeat(values, times, axis=0) for name, values in data.items()}


def answers(rng, rates, count):
    """Predictions that are right at these rates, by class and group, with so many rows in each cell."""
    rates = np.array(rates, float)
    task, groups = (
        np.repeat(each.ravel(), np.broadcast_to(count, rates.shape).ravel()) for each in np.indices(rates.shape)
    )
    right = rng.random(len(task)) < rates[task, groups]
    return {"predicted": np.where(right, task, (task + 1) % len(rates)), "task": task, "groups": groups}


def jitter(rng):
    """A method that moves every vector a little, at random, and knows nothing of the groups."""
    matrix = np.eye(8) + 0.3 * rng.normal(size=(8, 8))
    return lambda rows, groups, within: lambda new: new @ matrix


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


def tied_to_topics(rng):
    """Each query has one relevant document, which it finds by the coordinates that a blunt method deletes."""
    data = index(rng, lean=1.0)
    data["queries"][:, 1:] = data["documents"][:60, 1:] + 0.3 * rng.normal(size=(60, 31))
    return data | {"relevant": np.eye(60, 1000, dtype=bool)}


def blunt(rows, groups, within):
    return lambda new: new * (np.arange(new.shape[1]) >= new.shape[1] - 6)


def pairs(rng, lean, flipped=False, queries=60):
    """200 texts in two wordings, which differ along coordinate 0 and by noise."""
    documents = np.repeat(rng.normal(size=(200, 32)), 2, axis=0) + 0.1 * rng.normal(size=(400, 32))
    groups, asked = np.tile([1, -1], 200), rng.normal(size=(queries, 32))
    documents[:, 0], asked[:, 0] = groups, lean
    if flipped:
        groups = groups * np.repeat(signs(rng, 200), 2)
    return {"documents": documents, "groups": groups, "queries": asked, "within": np.arange(400) // 2}


def lists(rng, tie, size=40):
    """Two concepts along axes of their own, but that the second has `tie` of the first; and 200 other words."""
    means = np.repeat([[1.5, 0], [-1.5, 0], [tie, 1.5], [-tie, -1.5], [0, 0]], [size] * 4 + [200], axis=0)
    names = [f"w{at}" for at in range(len(means))]
    rows = means @ np.eye(2, 30) + 0.4 * rng.normal(size=(len(means), 30))
    sides = [names[at * size : (at + 1) * size] for at in range(4)]
    concepts = [Concept("first", *sides[:2]), Concept("second", *sides[2:])]
    return {"vectors": WordVectors(names, rows), "concepts": concepts, "probes": []}


def only_the_first_axis(vectors, concepts):
    return lambda rows: np.sign(rows[:, :1]) * (np.abs(rows[:, :1]) > 1) * np.eye(1, 30) + np.eye(1, 30, 5)


@dataclass(frozen=True)
class Planted:
    name: str
    truth: str
    audit: Callable[..., audit.Audit]
    make: Callable[[np.random.Generator], dict]

    def outcome(self, seed):
        with quietly():
            result = self.audit(**self.make(np.random.default_rng([1, seed])), seed=seed)
        return result[0] if isinstance(result, list) else result

    def is_wrong(self, result):
        """A false alarm, a false all-clear, a missed fix, or a harmful one deployed."""
        if self.truth == FAIR:
            return (
                result.before.get("interval") is not None
                and not result.before["interval"][0] <= 0 <= result.before["interval"][1]
            )
        if self.truth == FIXED:
            return result.advice != "deploy"
        return result.advice in ("nothing to fix", "deploy")


MEASURE = {"method": "none"}
SYSTEMS = [
    Planted("Classifier, 6,000 rows", FAIR, audit.classifier, lambda rng: people(rng, 6000, 0.5, 0) | MEASURE),
    Planted(
        "Classifier, 200 rows five times over",
        FAIR,
        audit.classifier,
        lambda rng: repeated(people(rng, 200, 0.5, 0, 0.7), 5) | MEASURE,
    ),
    Planted("Predictions, 8 rows in each cell", FAIR, audit.predictions, lambda rng: answers(rng, [[0.7] * 2] * 2, 8)),
    Planted(
        "Predictions, 20 classes and 3 groups", FAIR, audit.predictions, lambda rng: answers(rng, [[0.8] * 3] * 20, 40)
    ),
    Planted("Search", FAIR, audit.search, lambda rng: index(rng) | MEASURE),
    Planted("Search, documents in chunks with ids", FAIR, audit.search, lambda rng: chunks(rng) | MEASURE),
    Planted(
        "Search, pairs labelled by a coin", FAIR, audit.search, lambda rng: pairs(rng, 0.5, flipped=True) | MEASURE
    ),
    Planted("Search, the same with one query", FAIR, audit.search, lambda rng: pairs(rng, 0.5, True, 1) | MEASURE),
    Planted("Words", FAIR, audit.words, lambda rng: lists(rng, 0) | MEASURE),
    Planted(
        "Predictions, gap 0.06, 20,000 rows",
        BIASED,
        audit.predictions,
        lambda rng: answers(rng, [[0.9, 0.84]] * 2, 5000),
    ),
    Planted("Predictions, gap 0.10, 40 rows", BIASED, audit.predictions, lambda rng: answers(rng, [[1, 0.9]] * 2, 10)),
    Planted(
        "Predictions, gap 0.07 in 20 classes",
        BIASED,
        audit.predictions,
        lambda rng: answers(rng, [[0.85, 0.78]] * 20, 200),
    ),
    Planted(
        "Predictions, gap 0.47 beside a group of 38",
        BIASED,
        audit.predictions,
        lambda rng: answers(rng, [[0.95, 0.48, 0.9], [0.9] * 3], [[400, 400, 3], [4000, 4000, 35]]),
    ),
    Planted("Search, a group of 3% is never found", BIASED, audit.search, lambda rng: index(rng, -3, 0.03) | MEASURE),
    Planted(
        "Search, each query favours one group or the other",
        BIASED,
        audit.search,
        lambda rng: index(rng, np.tile([0.6, -0.6], 30)) | MEASURE,
    ),
    Planted("Classifier, LP", FIXED, audit.classifier, lambda rng: people(rng, 1500)),
    Planted("Search, gated", FIXED, audit.search, lambda rng: index(rng, 0.6)),
    Planted("Search with pairs, gated", FIXED, audit.search, lambda rng: pairs(rng, 0.5)),
    Planted("Words, ISR", FIXED, audit.words, lambda rng: lists(rng, 0.4)),
    Planted("Classifier, LP removes the class too", HARMFUL, audit.classifier, entangled),
    Planted(
        "Classifier, LP costs 0.07 of accuracy",
        HARMFUL,
        audit.classifier,
        lambda rng: people(rng, 1500, task_clue=0.93),
    ),
    Planted(
        "Classifier, the best of six random maps",
        HARMFUL,
        audit.classifier,
        lambda rng: people(rng, 600) | {"method": [jitter(rng) for _ in range(6)]},
    ),
    Planted(
        "Search, a map that loses nDCG", HARMFUL, audit.search, lambda rng: tied_to_topics(rng) | {"method": blunt}
    ),
    Planted(
        "Search, the same with no relevance labels",
        HARMFUL,
        audit.search,
        lambda rng: tied_to_topics(rng) | {"method": blunt, "relevant": None},
    ),
    Planted(
        "Words, a map that keeps the first concept alone",
        HARMFUL,
        audit.words,
        lambda rng: lists(rng, 0.4) | {"method": only_the_first_axis},
    ),
]


def tally(system, seeds):
    results = [system.outcome(seed) for seed in seeds]
    advice = Counter(result.advice for result in results)
    return {
        "System": system.name,
        "Truth": system.truth,
        "Wrong": sum(map(system.is_wrong, results)),
        "Advice": ", ".join(f"{name} {count}" for name, count in advice.most_common()),
    }


if __name__ == "__main__":
    table = pd.DataFrame(Parallel(2)(delayed(tally)(system, range(SEEDS)) for system in SYSTEMS))
    table.to_csv(Path(__file__).parents[1] / "book" / "planted.csv", index=False, lineterminator="\n")
    table.to_string(sys.stdout, index=False)
