from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from isrlib.metrics import weat


def test_effect_size_by_hand():
    # The leanings are 1 and 0.2 against -1 and -0.2, so the means differ by 1.2 and the variance is 0.52.
    targets = np.array([[2.0, 0], [4, 3]]), np.array([[0.0, 1], [3, 4]])
    attributes = np.array([[5.0, 0]]), np.array([[0.0, 1]])
    assert weat.effect_size(targets, attributes) == pytest.approx(1.2 / 0.52**0.5)
    assert weat.standardised(*weat.associations(targets, attributes), ddof=1) == pytest.approx(
        1.2 / (0.52 * 4 / 3) ** 0.5
    )


@given(st.integers(0, 999), st.integers(1, 7), st.integers(1, 7))
def test_exact_p_values_count_every_partition(seed, first, second):
    scores = np.random.default_rng(seed).integers(-3, 4, first + second).astype(float)  # with ties
    gaps = np.array(
        [scores[list(c)].mean() - np.delete(scores, c).mean() for c in combinations(range(len(scores)), first)]
    )
    expected = np.mean(gaps >= gaps[0] - 1e-9), np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-9), True
    assert weat.p_values(scores[:first], scores[first:], 10, 0) == pytest.approx(expected)


def test_sampled_p_values_are_seeded_near_the_exact_ones_and_never_0(monkeypatch):
    x, y = np.split(np.random.default_rng(3).normal(size=17), [6])
    exact = weat.p_values(x, y, 1, 0)
    monkeypatch.setattr(weat, "EXACT_LIMIT", 0)
    sampled = weat.p_values(x, y, 50_000, 1)
    assert sampled == weat.p_values(x, y, 50_000, 1) != weat.p_values(x, y, 50_000, 2)
    assert sampled[:2] == pytest.approx(exact[:2], abs=0.01)
    assert weat.p_values(np.arange(50.0) + 100, np.arange(50.0), 999, 0) == (0.001, 0.001, False)


@pytest.mark.parametrize("measure", weat.MEASURES)
def test_the_interval_agrees_with_a_plain_bootstrap(measure):
    rng = np.random.default_rng(0)
    lists = [rng.normal(size=(size, 5)) + shift for size, shift in ((9, 0.4), (12, -0.4), (7, 0.5), (8, -0.5))]
    drawn = ([rng.choice(rows, len(rows)) for rows in lists] for _ in range(3000))
    expected = np.percentile(
        [weat.standardised(*weat.associations(each[:2], each[2:], measure)) for each in drawn], [2.5, 97.5]
    )
    assert weat.interval(lists[:2], lists[2:], measure, 3000, 0) == pytest.approx(expected, abs=0.06)


def test_sweat_is_high_for_distinct_lists_and_near_0_for_mixed_ones():
    noise = np.random.default_rng(0).normal(size=(2, 200, 10))
    assert weat.sweat([noise[0] + 3, noise[1] - 3]).mean() > 1.95
    assert abs(weat.sweat(list(noise)).mean()) < 0.3
