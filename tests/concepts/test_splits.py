import pytest
from hypothesis import given, strategies as st

import isrlib
from isrlib import Concept, IsrError


@given(share=st.sampled_from([0.2, 0.5, 0.7, 0.8]), seed=st.integers(0, 1000))
def test_a_split_gives_its_share_of_each_list_and_no_word_to_both_sides(share, seed):
    concepts = [isrlib.load_concept(name) for name in ("gender-large", "career-family-large")]
    assert set(concepts[0].words) & set(concepts[1].words)
    train, test = next(isrlib.splits(concepts, 1, share, seed))
    assert not {w.lower() for each in train for w in each.words} & {w.lower() for each in test for w in each.words}
    for whole, fitted, scored in zip(concepts, train, test, strict=True):
        for words, some, rest in zip(whole.sides, fitted.sides, scored.sides, strict=True):
            assert sorted(some + rest) == sorted(words)
            assert len(some) == pytest.approx(share * len(words), abs=3)


def test_held_out_is_the_loop_over_splits_that_anyone_would_write(toy):
    vectors, concepts = toy
    by_hand = [
        isrlib.weat(isrlib.fit(vectors, train, "isr").apply(vectors), *test).effect_size
        for train, test in isrlib.splits(concepts, 4, seed=3)
    ]
    assert len(set(by_hand)) == 4
    assert by_hand == pytest.approx(isrlib.held_out(vectors, concepts, "isr", 4, seed=3)["after"].tolist(), abs=1e-5)


@pytest.mark.parametrize(("options", "message"), [({"share": 80}, "such as 0.8"), ({"count": 0}, "at least 1")])
def test_a_wrong_share_or_count_is_refused_at_once(options, message):
    with pytest.raises(IsrError, match=message):
        isrlib.splits(["gender"], **options)


def test_a_list_too_short_to_split_is_refused():
    with pytest.raises(IsrError, match="too few to split"):
        isrlib.splits([Concept("c", list("abc"), list("wxyz"))])
