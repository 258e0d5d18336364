"""Write the made-up files of this folder, on which the examples in the docs run."""

from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

import isrlib

folder = Path(__file__).parent

# An embedding in which men's words, career words and "pilot" all lean one way.
gender, topic = isrlib.load_concept("gender"), isrlib.load_concept("career-family")
lists = [*gender.sides, *topic.sides, ["pilot"], ["nurse"]]
means = np.repeat([[2, 0], [-2, 0], [1, 2], [-1, -2], [1, 0], [-1, 0]], list(map(len, lists)), axis=0)
rows = means @ np.eye(2, 10) + 0.3 * np.random.default_rng(0).normal(size=(len(means), 10))
vectors = KeyedVectors(10)
vectors.add_vectors([word for words in lists for word in words], rows)
isrlib.save_embedding(vectors, folder / "vectors.txt")

pd.DataFrame({"body": ["She thanked her brother.", "It rained."]}).to_csv(folder / "texts.csv", index=False)

# People whose vectors show their sex and their job, which go together; and queries that lean to one sex.
rng = np.random.default_rng(0)
job = rng.integers(2, size=4000)
sex = np.where(rng.random(4000) < 0.7, job, 1 - job)
rows = rng.normal(size=(4000, 8)) + np.outer(4 * sex - 2, np.eye(8)[0]) + np.outer(3 * job - 1.5, np.eye(8)[1])
table = {"sex": np.array(["f", "m"])[sex], "job": np.array(["nurse", "pilot"])[job], "v": list(rows.astype("float32"))}
pd.DataFrame(table).to_parquet(folder / "people.parquet")
np.save(folder / "queries.npy", rng.normal(size=(200, 8)) * (1 - np.eye(8)[1]) + np.eye(8)[0])
