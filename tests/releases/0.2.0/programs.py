"""The examples in the documentation of release 0.2.0, on made-up data.

`python programs.py` runs them in the current folder and prints their numbers. Run by that release, it gave
`programs.json`, and wrote `stored/audits.pickle`. Never change any of them.
"""

import contextlib
import io
import json
import pickle
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

import isrlib
from isrlib.cli import app
from isrlib.sklearn import Debiaser


def write_files():
    rng = np.random.default_rng(0)
    sides = [*isrlib.load_concept("gender").sides, *isrlib.load_concept("career-family").sides]
    words = [word for side in sides for word in side] + [f"w{at}" for at in range(200)]
    means = np.repeat([[2, 0], [-2, 0], [1, 2], [-1, -2], [0, 0]], [*map(len, sides), 200], axis=0)
    vectors = pd.DataFrame(means @ np.eye(2, 8) + 0.5 * rng.normal(size=(len(words), 8)), words)
    vectors.round(4).to_csv("vectors.txt", sep=" ", header=False)

    job = rng.random(600) < 0.5
    gender = job ^ (rng.random(600) < 0.15)
    rows = rng.normal(size=(600, 8)) + np.c_[4 * gender - 2, 2.6 * job - 1.3] @ np.eye(2, 8)
    people = {"gender": np.where(gender, "F", "M"), "job": np.where(job, "nurse", "surgeon"), "embedding": list(rows)}
    pd.DataFrame(people).to_parquet("people.parquet")

    topics = rng.normal(size=(40, 8)) * (1 - np.eye(8)[0])
    documents = np.repeat(topics, 2, axis=0) + np.outer(np.tile([1, -1], 40), np.eye(8)[0])
    table = {"gender": ["F", "M"] * 40, "pair": np.repeat(range(40), 2), "embedding": list(documents)}
    pd.DataFrame(table).to_parquet("documents.parquet")
    queries = topics + 0.3 * rng.normal(size=topics.shape) + 0.5 * np.eye(8)[0]
    pd.DataFrame({"embedding": list(queries)}).to_parquet("queries.parquet")


def isr(line):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        app(shlex.split(line), standalone_mode=False)
    return printed.getvalue()


def figures(line, *names):
    result = json.loads(isr(f"{line} --json"))
    return {f"{name} {when}": result[when][name] for name in names for when in ("before", "after")}


def first_row(file):
    return dict(enumerate(pd.read_parquet(file)["embedding"][0].tolist()))


def commands():
    words = "audit words vectors.txt -c gender -c career-family"
    yield "words", figures(f"{words} --method gated --save-transform map.npz", "score", "fitted", "sweat")
    yield "words with isr", figures(f"{words} --iterations 3 --seed 2", "score", "fitted", "sweat")
    people = "people.parquet --vector embedding"
    audit = f"audit classifier {people} --group gender --task job"
    yield "classifier", figures(f"{audit} --save-transform people.npz", "accuracy", "gap", "worst_group")
    yield "classifier across", figures(f"{audit} --no-within --method leace", "accuracy", "gap", "worst_group")
    isr(f"apply people.npz {people} -o applied.parquet")
    yield "apply", first_row("applied.parquet")
    isr(f"debias {people} --group gender --within job -o debiased.parquet")
    yield "debias", first_row("debiased.parquet")
    search = "audit search documents.parquet --vector embedding --group gender --queries queries.parquet"
    yield "search", figures(f"{search} --within pair", "score_gap", "overlap")
    yield "search without pairs", figures(f"{search} --method lp --documents-too", "overlap")


def library():
    vectors = isrlib.load_embedding("vectors.txt")
    people, documents = pd.read_parquet("people.parquet"), pd.read_parquet("documents.parquet")
    X, queries = np.stack(people["embedding"]), np.stack(pd.read_parquet("queries.parquet")["embedding"])
    audits = {
        "words": isrlib.audit.words(vectors, ["gender", "career-family"], method="lp"),
        "classifier": isrlib.audit.classifier(X, people["gender"], people["job"]),
        "search": isrlib.audit.search(np.stack(documents["embedding"]), documents["gender"], queries),
    }
    Path("audits.pickle").write_bytes(pickle.dumps({name: (audit, str(audit)) for name, audit in audits.items()}))
    yield "rates", audits["classifier"].before["rates"]["nurse"]
    yield "shares", audits["search"].after["shares"]
    yield "compare", isrlib.compare(vectors, ["gender", "career-family"], ["lp", "isr"], splits=4).loc["isr"].to_dict()
    debiaser = Debiaser("gated").fit(X, concepts=people["gender"], within=people["job"])
    yield "Debiaser", dict(enumerate(debiaser.transform(X[:1])[0].tolist()))


if __name__ == "__main__":
    write_files()
    print(json.dumps(dict([*commands(), *library()]), indent=1))
