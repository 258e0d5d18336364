import json
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from hypothesis import given, strategies as st

import isrlib
from isrlib import IsrError
from isrlib.core.apply import merged
from isrlib.core.steps import move
from tests.helpers import biased, direction, literal_isr

seeds, counts = st.integers(0, 10_000), st.integers(2, 4)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_fast_pass_agrees_with_the_literal_algorithm(count):
    vectors, concepts = biased(concepts=count)
    transform, expected = isrlib.fit(vectors, concepts), literal_isr(vectors, concepts, 10)
    assert np.abs(expected - vectors.vectors).max() > 0.1
    np.testing.assert_allclose(transform.apply(vectors.vectors.astype(float)), expected, atol=1e-8)
    np.testing.assert_allclose(transform.apply(vectors.vectors, block_size=50), expected, atol=2e-5)


@given(seeds, st.sampled_from(["means", "authors", "origin"]), st.booleans())
def test_merging_the_last_small_turns_changes_no_more_than_rounding(seed, center, inverse):
    vectors, concepts = biased(seed)
    transform, rows = isrlib.fit(vectors, concepts, center=center, iterations=40), vectors.vectors.astype(float)
    steps = (transform.inverse() if inverse else transform).steps
    fewer = merged(steps, 1e-7)
    assert len(fewer) < len(steps)
    np.testing.assert_allclose(move(fewer, rows), move(steps, rows), atol=1e-5, rtol=0)


@given(seeds, counts)
def test_concepts_are_orthogonal_after_fitting(seed, count):
    vectors, concepts = biased(seed, count)
    debiased = isrlib.fit(vectors, concepts, iterations=40).apply(vectors)
    before, after = (np.array([direction(each, c) for c in concepts]) for each in (vectors, debiased))
    assert np.abs(before @ before.T - np.eye(count)).max() > 1e-3
    np.testing.assert_allclose(after @ after.T, np.eye(count), atol=1e-4)


@given(seeds, counts)
def test_nothing_moves_outside_the_span(seed, count):
    vectors, concepts = biased(seed, count)
    change = isrlib.fit(vectors, concepts, iterations=30).apply(vectors.vectors) - vectors.vectors
    basis = np.linalg.qr(np.array([direction(vectors, c) for c in concepts]).T)[0]
    np.testing.assert_allclose(change @ basis @ basis.T, change, atol=1e-5)


@given(seeds, counts, st.sampled_from(["isr", "oscar", "isr-cosine", "isr-calibrated"]))
def test_the_inverse_restores_the_input(seed, count, method):
    vectors, concepts = biased(seed, count)
    transform, rows = isrlib.fit(vectors, concepts, method, iterations=30), vectors.vectors.astype(float)
    assert not np.allclose(transform.apply(rows), rows)
    np.testing.assert_allclose(transform.inverse().apply(transform.apply(rows)), rows, atol=1e-8)


@given(seeds, st.integers(1, 300))
def test_row_order_and_block_size_do_not_matter(seed, block_size):
    vectors, concepts = biased()
    transform, rows = isrlib.fit(vectors, concepts), vectors.vectors.astype(float)
    order = np.random.default_rng(seed).permutation(len(rows))
    np.testing.assert_allclose(
        transform.apply(rows[order], block_size=block_size), transform.apply(rows)[order], atol=1e-12
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_dtype_and_shape_are_kept_and_the_input_is_not_changed(toy, dtype):
    rows = toy[0].vectors[:6].astype(dtype).reshape(2, 3, -1)
    rows.setflags(write=False)
    transform = isrlib.fit(*toy)
    result = transform.apply(rows)
    assert (result.dtype, result.shape) == (dtype, rows.shape)
    np.testing.assert_allclose(transform.apply(rows[1, 2]), result[1, 2], atol=1e-2)


def test_keyed_vectors_come_back_as_a_copy_that_gensim_can_search(toy):
    vectors, concepts = toy
    vectors.most_similar("w0")  # fills the cached lengths, which must not carry over
    kept, debiased = vectors.vectors.copy(), isrlib.fit(vectors, concepts, "lp").apply(vectors)
    word, score = debiased.most_similar("w0")[0]
    assert score == pytest.approx(debiased.similarity("w0", word), abs=1e-5)
    assert np.array_equal(vectors.vectors, kept)


def test_a_transform_is_frozen(toy):
    transform = isrlib.fit(*toy)
    with pytest.raises(FrozenInstanceError):
        transform.dim = 3
    with pytest.raises(ValueError, match="read-only"):
        transform.steps[0].center[0] = 1


def test_history_follows_each_iteration(toy):
    vectors, concepts = toy
    transform = isrlib.fit(vectors, concepts, iterations=6)
    assert len(transform.history) == 7
    for iteration, (dot,) in enumerate(transform.history):
        moved = transform.after(iteration).apply(vectors)
        assert dot == pytest.approx(direction(moved, concepts[0]) @ direction(moved, concepts[1]), abs=1e-5)


def test_bad_input_is_named(toy):
    transform, rows = isrlib.fit(*toy), toy[0].vectors.copy()
    rows[7, 3] = np.nan
    with pytest.raises(IsrError, match="Row 7"):
        transform.apply(rows, block_size=5)
    with pytest.raises(IsrError, match="20 dimensions, but these have 3"):
        transform.apply(np.ones((2, 3)))
    with pytest.raises(IsrError, match="no inverse"):
        isrlib.fit(*toy, "lp").inverse()


def test_a_damaged_or_newer_file_is_refused(toy, tmp_path):
    file = tmp_path / "map.npz"
    isrlib.fit(*toy).save(file)
    arrays, whole = dict(np.load(file)), file.read_bytes()
    header = json.loads(arrays["header"].tobytes()) | {"version": 99}
    np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(IsrError, match="version 99.*Upgrade"):
        isrlib.load_transform(file)
    np.savez(file, **arrays | {"0.axes": np.array([{}, {}])})
    with pytest.raises(IsrError, match="not a saved transform"):
        isrlib.load_transform(file)
    file.write_bytes(whole[:-40])
    with pytest.raises(IsrError, match="map.npz is damaged"):
        isrlib.load_transform(file)


@pytest.mark.parametrize("method", ["isr", "gated", "hd"])
def test_out_gives_the_same_rows_in_place_or_overlapping(toy, method):
    transform, words = isrlib.fit(*toy, method), toy[0].index_to_key
    expected, rows = transform.apply(toy[0]).vectors, toy[0].vectors.copy()
    assert transform.apply(rows, words=words, out=rows, block_size=50) is rows
    np.testing.assert_allclose(rows, expected, atol=1e-5)
    longer = np.vstack([toy[0].vectors, rows[:1]])
    np.testing.assert_allclose(
        transform.apply(longer[:-1], words=words, out=longer[1:], block_size=50), expected, atol=1e-5
    )
    with pytest.raises(IsrError, match="out must be"):
        transform.apply(rows, words=words, out=rows[1:])
