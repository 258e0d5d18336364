"""The rows that a word rule fixes cannot be changed, in memory or by a damaged file."""

import numpy as np
import pytest

import isrlib
from isrlib.core.vectors import WordVectors
from isrlib.errors import IsrError


@pytest.fixture
def transform():
    words = ["he", "she", "man", "woman", "nurse", "pilot"]
    vectors = WordVectors(words, np.random.default_rng(0).normal(size=(6, 7)))
    gender = isrlib.Concept.of_pairs("gender", [("he", "she"), ("man", "woman")])
    return isrlib.fit(vectors, [gender], method="hd")


def test_the_fixed_rows_are_read_only(transform):
    with pytest.raises(ValueError, match="read-only"):
        transform.rule.fixed_rows[0, 0] = 1


def test_a_file_whose_fixed_rows_are_transposed_is_refused(transform, tmp_path):
    transform.save(tmp_path / "good.npz")
    assert isrlib.load_transform(tmp_path / "good.npz").rule.fixed_rows.shape == (4, 7)
    with np.load(tmp_path / "good.npz") as arrays:
        np.savez(tmp_path / "bad.npz", **{**arrays, "fixed_rows": arrays["fixed_rows"].T})
    with pytest.raises(IsrError, match="fixed_rows"):
        isrlib.load_transform(tmp_path / "bad.npz")


def test_a_bare_array_is_refused(tmp_path):
    np.save(tmp_path / "rows.npy", np.ones((2, 3)))
    with pytest.raises(IsrError, match=r"rows\.npy"):
        isrlib.load_transform(tmp_path / "rows.npy")
