import numpy as np
import pandas as pd
import pytest
import torch

from isrlib import Concept, IsrError
from isrlib.book.experiments import inference_frozen as frozen
from isrlib.book.experiments.settings import Settings

GROUP = [Concept("g", ["he", "man"], ["she", "woman"]), Concept("j", ["pilot", "engineer"], ["nurses", "dancer"])]
PAIRS = [("a pilot ate a bagel .", "the man ate a bagel ."), ("he is", "she is"), ("she ate", "a woman ate")]
pytestmark = pytest.mark.usefixtures("own_cache")


def saved(tiny_model, folder, labels):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.manual_seed(0)
    network = AutoModelForSequenceClassification.from_pretrained(tiny_model, id2label=dict(enumerate(labels)))
    for weight in network.parameters():
        weight.data.normal_(std=0.5)
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(tiny_model).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def model(tiny_model, tmp_path):
    return frozen.Model(saved(tiny_model, tmp_path / "nli", ["CONTRADICTION", "ENTAILMENT", "NEUTRAL"]))


@pytest.fixture
def pairs(monkeypatch):
    monkeypatch.setattr(frozen.nli, "frames", lambda: [("ate", "bagel"), ("is", "pilot")])
    monkeypatch.setattr(frozen.nli, "subjects", lambda _: [("pilot", "man"), ("nurse", "man"), ("nurse", "this")])
    return frozen.sample({"neutral": 30}, 0)


def test_answers_are_those_of_the_pipeline_whatever_the_order_of_labels(model):
    from transformers import pipeline

    answers = model.ask(PAIRS, frozen.InputEmbeddings(model.tokenizer, model.network, GROUP).table)
    classify = pipeline("text-classification", model.network, tokenizer=model.tokenizer, top_k=None)
    for (premise, hypothesis), (_, ours) in zip(PAIRS, answers.iterrows(), strict=True):
        theirs = {each["label"].lower(): each["score"] for each in classify({"text": premise, "text_pair": hypothesis})}
        assert ours.to_dict() == pytest.approx(theirs, abs=1e-5)


def test_a_model_of_another_task_is_refused(tiny_model, tmp_path):
    with pytest.raises(IsrError, match="has the labels bad, good"):
        frozen.Model(saved(tiny_model, tmp_path / "sentiment", ["bad", "good"]))


def test_the_held_out_score_has_only_pairs_with_no_fitted_subject(model, pairs):
    scores = frozen.scores(model, pairs, GROUP, Settings(["lp"])).set_index(["method", "score"])
    unseen = pairs[pairs["hypothesis"].str.contains("this")][["premise", "hypothesis"]].to_numpy()
    table = frozen.InputEmbeddings(model.tokenizer, model.network, GROUP).table
    row = scores.loc["original", "held-out net neutral"]
    assert row["pairs"] == len(unseen) < 30
    assert row["value"] == pytest.approx(100 * model.ask(unseen, table)["neutral"].mean(), abs=1e-3)
    assert scores.loc[("lp", "net neutral"), "change"] != 0


def test_an_edited_method_of_the_same_name_is_not_answered_from_the_cache(model, pairs):
    def change(factor):
        settings = Settings(["mine"], own={"mine": lambda *_: lambda rows: factor * rows})
        return frozen.scores(model, pairs, GROUP, settings)["change"].abs().max()

    assert change(1) == 0 < change(-1)


def test_a_paired_interval_ignores_the_spread_between_pairs():
    rng = np.random.default_rng(0)
    before, changes = rng.uniform(0, 100, 400), pd.Series(rng.normal(1, 2, 400))
    result = frozen.paired(before + changes.to_numpy(), before, 0)
    normal = changes.mean() + 1.96 * changes.sem() * np.array([-1, 1])
    assert [result["low"], result["high"]] == pytest.approx(normal, abs=0.03)
