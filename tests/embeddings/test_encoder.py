import numpy as np
import pytest

import isrlib
from isrlib import Concept, Encoder
from isrlib.embeddings import encoder as module
from isrlib.embeddings.sentences import Corpus

TEXTS = ["he", "she is a pilot .", "the man ate a bagel . the woman is an engineer ."]
pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_a_batch_agrees_with_each_text_alone(tiny_model, pooling):
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = AutoModel.from_pretrained(tiny_model), AutoTokenizer.from_pretrained(tiny_model)
    states = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].detach().numpy() for text in TEXTS]
    Encoder(tiny_model, pooling="mean" if pooling == "first" else "first").encode(TEXTS)  # must not be reused
    expected = [each.mean(axis=0) if pooling == "mean" else each[0] for each in states]
    np.testing.assert_allclose(Encoder(tiny_model, pooling=pooling).encode(TEXTS), expected, atol=1e-5)


def test_an_interrupted_run_goes_on_where_it_stopped(tiny_model, monkeypatch):
    monkeypatch.setattr(module, "BATCH_TOKENS", 1)
    encoder, passes = Encoder(tiny_model), []

    def count(*_):
        passes.append(1)
        if len(passes) == 3:
            raise KeyboardInterrupt

    encoder._model.register_forward_pre_hook(count)
    with pytest.raises(KeyboardInterrupt):
        encoder.encode(TEXTS)
    assert encoder.encode(TEXTS).shape == (3, 16)
    assert len(passes) == 4


def test_an_encoder_gives_ranked_bundled_and_asked_for_words(tiny_model):
    vectors = isrlib.load_embedding(f"hf:{tiny_model}", limit=3, words=["zebra"])
    assert vectors.index_to_key[:3] == ["an", "the", "is"]
    assert "zebra" in vectors and "daughter" in vectors and "bagel" not in vectors


def test_a_corpus_matches_whole_words_and_drops_mixed_sentences():
    corpus = Corpus(["He left.", "The hen.", "He met a woman.", "A woman in New York.", "York is new.", "He left."])
    concept = Concept("c", ["he", "man"], ["woman", "new york"])
    assert corpus.samples([concept], 9) == {
        "he": ["He left."],
        "woman": ["A woman in New York."],
        "new york": ["A woman in New York."],
    }


def test_a_word_in_context_is_the_mean_of_its_sentences(tiny_model, tmp_path):
    encoder, concept = Encoder(tiny_model), Concept("c", ["he"], ["she"])
    (tmp_path / "corpus.txt").write_text("he ate\nshe ate\nhe is a nurse\n")
    from_corpus = isrlib.in_context(encoder, [concept], tmp_path / "corpus.txt")
    np.testing.assert_allclose(from_corpus["he"], encoder.encode(["he ate", "he is a nurse"]).mean(axis=0), atol=1e-6)
    np.testing.assert_allclose(
        isrlib.in_context(encoder, [concept], templates=["{} ate"])["she"], from_corpus["she"], atol=1e-6
    )
