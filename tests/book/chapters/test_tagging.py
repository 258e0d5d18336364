"""The tagger, its scores, and the chapter's stored intervals."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from isrlib import IsrError, Transform
from isrlib.book import read_result
from isrlib.book.models.spans import span_scores, spans
from isrlib.book.models.tagging import Corpus
from isrlib.core.steps import projection
from isrlib.core.vectors import WordVectors
from isrlib.files import bundled

RESULTS = bundled("book") / "results"
pytestmark = pytest.mark.usefixtures("own_cache")


def corpus_of(folder, *texts):
    files = [folder / name for name in ("train", "dev", "test")]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    return Corpus(list(map(str, files)))


def test_spans_by_hand():
    iob1 = ["I-PER", "I-PER", "B-PER", "O", "I-LOC", "I-ORG"]
    assert spans([iob1]) == {((0, 0, "PER"), 1), ((0, 2, "PER"), 2), ((0, 4, "LOC"), 4), ((0, 5, "ORG"), 5)}
    assert spans([["S-A", "S-A", "B-A", "E-A"]]) == {((0, 0, "A"), 0), ((0, 1, "A"), 1), ((0, 2, "A"), 3)}
    scores = span_scores([["B-A", "I-A", "O", "B-B"]], [["B-A", "B-A", "O", "B-B"]])
    assert scores == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "F1": 0.4})


def test_a_tagger_learns_and_loses_what_is_projected_away(tmp_path):
    rng = np.random.default_rng(0)
    vectors = WordVectors([f"w{n}" for n in range(600)], rng.normal(size=(600, 4)).astype(np.float32))
    lines = [f"w{n} {'UP' if row[0] > 0 else 'DOWN'}\n" for n, row in enumerate(vectors.vectors)]
    texts = ["\n".join(map("".join, rng.choice(lines, size=(300, 5)))) for _ in range(3)]
    corpus = corpus_of(tmp_path, *texts)
    original = corpus.inputs(vectors, Transform("original", 4, ()), seed=0)
    projected = corpus.inputs(vectors, Transform("lp", 4, (projection(np.eye(4)[0]),)), seed=0)

    tagger = corpus.train("tagging", original, epochs=8, seed=0)
    retrained = corpus.train("tagging", projected, epochs=8, seed=0)
    assert corpus.test(tagger, original)["accuracy"] > 0.9
    assert corpus.test(tagger, projected)["accuracy"] < 0.7
    assert corpus.test(retrained, projected)["accuracy"] < 0.7


def test_a_token_with_no_vector_gets_the_same_row_under_every_transform(tmp_path):
    corpus = corpus_of(tmp_path, *["Known X\nunknown Y\n"] * 3)
    vectors = WordVectors(["known"], np.ones((1, 2), np.float32))
    before = corpus.inputs(vectors, Transform("original", 2, ()), seed=0)
    after = corpus.inputs(vectors, Transform("lp", 2, (projection(np.eye(2)[0]),)), seed=0)
    assert corpus.coverage(vectors) == 0.5
    assert after.tolist() == [[0, 1], before[1].tolist()]


def test_a_tagger_is_trained_once_for_its_inputs(tmp_path, monkeypatch):
    trained = []
    best_weights = Corpus._best_weights
    monkeypatch.setattr(Corpus, "_best_weights", lambda *given: trained.append(1) or best_weights(*given))
    corpus = corpus_of(tmp_path, *["a X\nb Y\n"] * 3)
    inputs = np.eye(2, dtype=np.float32)
    first, again = (corpus.train("tagging", inputs, epochs=1, seed=0) for _ in range(2))
    assert len(trained) == 1 and first.output.weight.equal(again.output.weight)
    corpus.train("tagging", -inputs, epochs=1, seed=0)
    assert len(trained) == 2


def test_the_universal_tag_of_conll_u_is_the_one_task(tmp_path):
    corpus = corpus_of(tmp_path, *["1\tI\t_\tPRON" + "\t_" * 6] * 3)
    assert (corpus.tokens, corpus.tasks) == (["i"], ["tagging"])


def test_files_that_are_empty_or_disagree_are_refused(tmp_path):
    with pytest.raises(IsrError, match="dev holds no sentences"):
        corpus_of(tmp_path, "a X\n", "", "a X\n")
    with pytest.raises(IsrError, match="dev has 3 columns"):
        corpus_of(tmp_path, "a X\n", "a X Y\n", "a X\n")
    with pytest.raises(IsrError, match="Give three"):
        Corpus(["train"])


def test_the_stored_intervals_are_those_of_a_paired_t_test():
    scores = read_result(RESULTS, "tagging-scores").table.query("score in ['F1', 'accuracy']")
    by_seed = scores.pivot_table("value", ["mode", "task", "method"], "seed")
    for (mode, task, method), row in read_result(RESULTS, "tagging-paired").table.iterrows():
        test = ttest_rel(by_seed.loc[mode, task, method], by_seed.loc[mode, task, "original"])
        assert [row["low"], row["high"]] == pytest.approx(list(test.confidence_interval()), abs=1e-5)
