"""Any bytes either load or raise IsrError."""

import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from openpyxl import Workbook

import isrlib
from tests.concepts.test_lists import SAVED, TABLES
from tests.embeddings.test_reading import MATRIX, WHOLE, written
from tests.helpers import biased

BOOK = Workbook()
BOOK.active.append(["he", "she"])
JSON = b'{"text": "he", "v": [1, 2.5]}\n{"text": "she", "v": [3, 4]}\n'
VECTORS = [*WHOLE.values(), JSON, b'{"he": [1, 2], "she": [3, 4]}', written(lambda file: np.save(file, MATRIX))]
LISTS = [*SAVED.items(), *((name, text.encode()) for name, text in TABLES.items()), ("a.xlsx", written(BOOK.save))]
PIECES = st.binary(max_size=3) | st.sampled_from([bytes([mark]) for mark in b'\n\t ,;"[{-.0#:'])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4) | st.just(10**6), PIECES), min_size=1, max_size=4)
quick = settings(max_examples=150, suppress_health_check=list(HealthCheck))


def attempt(load, file, data, edits):
    for place, cut, new in edits:
        at = int(place**3 * len(data))  # mostly near the start, where the format is decided
        data = data[:at] + new + data[at + cut :]
    file.write_bytes(data)
    with warnings.catch_warnings(action="ignore"), suppress(isrlib.IsrError):
        return load(file)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bytes")
    (folder / "vocab.txt").write_text("\n".join(f"w{n}" for n in range(100)))
    isrlib.fit(*biased(), "gated").save(folder / "map.npz")
    return folder


@quick
@given(st.integers(0, len(VECTORS) - 1), EDITS)
def test_embeddings(folder, sample, edits):
    vectors = attempt(isrlib.load_embedding, folder / "embedding", VECTORS[sample], edits)
    assert vectors is None or np.isfinite(vectors.vectors).all() and len(vectors.vectors) == len(vectors.index_to_key)


@quick
@given(st.sampled_from(LISTS), EDITS)
def test_lists(folder, sample, edits):
    concept = attempt(isrlib.load_concept, folder / sample[0], sample[1], edits)
    assert concept is None or all(concept.sides)


@given(EDITS)
def test_transforms(folder, edits):
    transform = attempt(isrlib.load_transform, folder / "other.npz", (folder / "map.npz").read_bytes(), edits)
    assert transform is None or transform.dim == 20
