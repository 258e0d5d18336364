import errno

import numpy as np
import pytest
from gensim.models import KeyedVectors

from isrlib import IsrError, IsrWarning, load_embedding, save_embedding
from isrlib.core.vectors import WordVectors
from isrlib.embeddings.writers import write_embedding

WORDS = ["null", '"', "\xa0", "日本", "=1+1", "1.5", *(f"w{n}" for n in range(294))]
# Any finite float32 at all, by its bits.
MATRIX = np.nan_to_num(np.random.default_rng(0).integers(2**32, size=(300, 7), dtype=np.uint32).view(np.float32))


@pytest.mark.parametrize("suffix", ["txt", "vec.gz", "bin", "bin.bz2", "npy", "npz", "parquet"])
def test_values_and_words_come_back_exactly(suffix, tmp_path):
    file = tmp_path / f"out.{suffix}"
    for_gensim = suffix[:3] in ("txt", "vec", "bin")
    words = WORDS if for_gensim else ["a b", "line\nbreak", *WORDS[2:]]
    save_embedding(WordVectors(words, MATRIX), file)
    readers = [
        load_embedding,
        *([lambda file: KeyedVectors.load_word2vec_format(str(file), binary="bin" in suffix)] * for_gensim),
    ]
    for read in readers:
        vectors = read(file)
        assert vectors.index_to_key == words
        assert vectors.vectors.tobytes() == MATRIX.tobytes()


def test_a_word_that_the_format_cannot_hold_is_named(tmp_path):
    rows = WordVectors(["he", "new york"], MATRIX[:2])
    with pytest.raises(IsrError, match="cannot hold the word 'new york'.*parquet"):
        save_embedding(rows, tmp_path / "out.txt")
    assert not list(tmp_path.iterdir())
    with pytest.warns(IsrWarning, match="1 words have _"):
        save_embedding(rows, tmp_path / "out.txt", replace_spaces=True)
    assert load_embedding(tmp_path / "out.txt").index_to_key == ["he", "new_york"]
    with pytest.raises(IsrError, match="two words become 'a_b'"):
        save_embedding(WordVectors(["a b", "a_b"], MATRIX[:2]), tmp_path / "out.txt", replace_spaces=True)


@pytest.mark.parametrize("suffix", ["txt", "npy", "npz", "parquet"])
@pytest.mark.parametrize(
    ("accident", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left"), IsrError)]
)
def test_an_accident_leaves_the_old_file_and_no_other(suffix, accident, seen, tmp_path):
    file = tmp_path / f"out.{suffix}"
    file.write_text("old")

    def batches():
        yield WORDS[:100], MATRIX[:100]
        raise accident

    with pytest.raises(seen):
        write_embedding(file, batches(), MATRIX.shape)
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "old"
