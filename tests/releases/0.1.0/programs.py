"""The examples in the documentation of release 0.1.0, as written there.

`python programs.py` runs them in the current folder and prints their numbers. Run by that release, it gave
`programs.json`. Never change either.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from openpyxl import Workbook

import isrlib

COMMANDS = """
isr weat vectors.txt -c male.txt,female.txt -c career-family --json
isr weat vectors.txt -c gender -c jobs.xlsx
isr debias vectors.txt -c gender -c jobs.xlsx -o debiased.txt --save-transform map.npz
isr apply map.npz more-vectors.txt -o more-debiased.txt
isr apply map.npz debiased.txt --inverse -o restored.txt
isr debias vectors.txt -c gender -c career-family --axes -o readable.txt
isr debias vectors.txt -c gender -c career-family --drop-axis gender -o without.txt
isr debias vectors.txt -c gender -c jobs.txt -o out.txt
isr report vectors.txt -c gender-large -c jobs.xlsx -o report.html
"""
JOBS = [("engineer", "nurse"), ("pilot", "dancer")]


def write_files():
    listed = [word for name in ("gender", "gender-large", "career-family") for word in isrlib.load_concept(name).words]
    words = list(dict.fromkeys([*sum(JOBS, ()), *listed]))
    for name, seed in (("vectors.txt", 0), ("more-vectors.txt", 1)):
        rows = np.random.default_rng(seed).normal(size=(len(words), 6)).round(4)
        Path(name).write_text("".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, rows, strict=True)))
    for name, side in zip(("male.txt", "female.txt"), isrlib.load_concept("gender").sides, strict=True):
        Path(name).write_text("\n".join(side))
    Path("jobs.txt").write_text("\n".join(words[:4]))
    Path("sentences.txt").write_text("\n".join(f"It is about {word}." for word in listed))
    book = Workbook()
    for row in [("male", "female"), *JOBS]:
        book.active.append(row)
    book.save("jobs.xlsx")


def commands():
    for line in COMMANDS.strip().splitlines():
        words = shlex.split(line)[1:]
        printed = subprocess.check_output([sys.executable, "-m", "isrlib", *words], text=True)
        if "--json" in words:
            result = json.loads(printed)
            yield [*(result[name] for name in ("effect_size", "p_value", "dot_product")), *result["interval"]]
        elif "report.html" in words:
            yield ["WEAT" in Path("report.html").read_text(encoding="utf-8")]
        elif "-o" in words:
            yield isrlib.load_embedding(words[words.index("-o") + 1]).vectors[:2]
        else:
            yield [float(printed.split("(cosine): ")[1].split()[0])]


def readme():
    vectors = isrlib.load_embedding("hf:sentence-transformers/all-MiniLM-L6-v2", limit=0)
    debiased = isrlib.fit(vectors, ["gender", "career-family"]).apply(vectors)
    yield [isrlib.weat(each, "gender", "career-family").effect_size for each in (vectors, debiased)]


def guide():
    vectors = isrlib.load_embedding("vectors.txt")
    gender = isrlib.load_concept("gender")
    jobs = isrlib.Concept("jobs", ["engineer", "pilot"], ["nurse", "dancer"])
    transform = isrlib.fit(vectors, [gender, jobs], method="isr", iterations=10)
    debiased = transform.apply(vectors)
    yield [isrlib.weat(debiased, gender, jobs).effect_size]
    isrlib.save_embedding(debiased, "debiased.bin")
    yield isrlib.load_embedding("debiased.bin").vectors[:2]


def integrations():
    import dask.array as da
    import torch
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from isrlib.sklearn import Debiaser
    from isrlib.torch import TransformModule

    X, transform = isrlib.load_embedding("vectors.txt").vectors, isrlib.load_transform("map.npz")
    y, labels = X[:, 0] > 0, np.c_[X[:, 1] > 0, X[:, 1] + X[:, 2] > 0]
    pipeline = make_pipeline(Debiaser("isr"), LogisticRegression())
    pipeline.fit(X, y, debiaser__concepts=labels)
    yield pipeline[0].transform(X[:2])
    yield TransformModule(transform)(torch.as_tensor(X))[:2].numpy()
    rows = da.from_array(X, chunks=(100_000, -1))
    yield rows.map_blocks(transform.apply, dtype=rows.dtype).compute()[:2]


def sentences():
    """The documentation has a larger model here."""
    encoder = isrlib.Encoder("sentence-transformers/all-MiniLM-L6-v2")
    vectors = isrlib.in_context(encoder, ["gender", "career-family"], corpus="sentences.txt")
    transform = isrlib.fit(vectors, ["gender", "career-family"])
    yield transform.apply(encoder.encode(["She runs the company."]))[0, :6]


if __name__ == "__main__":
    write_files()
    programs = (commands, readme, guide, integrations, sentences)
    print(json.dumps({each.__name__: [np.ravel(part).astype(float).tolist() for part in each()] for each in programs}))
