import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import ttest_rel

from isrlib import Concept, Encoder, Transform
from isrlib.book.experiments import inference, inference_training, tagging
from isrlib.book.experiments.inference_training import Classifier, Training, train
from isrlib.book.experiments.settings import Settings
from isrlib.core.steps import projection
from isrlib.core.vectors import WordVectors

EXAMPLES = [("he ate", "the man ate", 0), ("a pilot ate", "she ate a bagel", 1), ("he is", "she is", 2)] * 4
GROUP = [Concept("g", ["he", "man"], ["she", "woman"]), Concept("j", ["pilot", "engineer"], ["nurses", "dancer"])]
pytestmark = pytest.mark.usefixtures("own_cache")


def test_training_resumes_from_its_checkpoint_to_the_same_model(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(inference_training, "CHECKPOINT_SECONDS", 0)

    def run(checkpoint, stop_at=None):
        model, passes = Classifier(Encoder(tiny_model), 0), []

        def count(*_):
            if len(passes) == stop_at:
                raise KeyboardInterrupt
            passes.append(1)

        model.register_forward_pre_hook(count)
        train(model, EXAMPLES, Training(2, 1e-2, 3), 0, tmp_path / checkpoint, "")
        return len(passes), model.probabilities(EXAMPLES)

    steps, straight = run("straight")
    with pytest.raises(KeyboardInterrupt):
        run("stopped", stop_at=5)
    remaining, resumed = run("stopped")
    assert (steps, remaining) == (8, 3)
    assert np.array_equal(resumed, straight)
    assert not np.allclose(straight, Classifier(Encoder(tiny_model), 0).probabilities(EXAMPLES), atol=1e-3)


def test_skipping_the_last_layers_other_tokens_changes_nothing(tiny_model):
    from transformers import AutoModel

    model = Classifier(Encoder(tiny_model), 0).eval()
    whole = AutoModel.from_pretrained(tiny_model)(**model.tokenize(EXAMPLES, padding=True, return_tensors="pt"))
    torch.testing.assert_close(model(EXAMPLES), model.head(whole.last_hidden_state[:, 0]))


@pytest.mark.parametrize(("method", "overwrites"), [("isr", False), ("lp", False), ("hd", True), ("inlp", True)])
def test_each_method_reaches_the_models_input(tiny_model, method, overwrites):
    model = Classifier(Encoder(tiny_model), 0)
    table, before = model.body.get_input_embeddings().weight.clone(), model.probabilities(EXAMPLES)
    inference.debias_inputs(model, GROUP, Settings(), method, "lists")
    assert not np.array_equal(model.probabilities(EXAMPLES), before)
    assert torch.equal(model.body.get_input_embeddings().weight, table) != overwrites


def test_a_finished_method_is_not_trained_again(tiny_model, monkeypatch):
    monkeypatch.setattr(inference.nli, "frames", lambda: [("ate", "bagel"), ("is", "pilot")])
    monkeypatch.setattr(inference.nli, "subjects", lambda _: [("pilot", "man"), ("nurse", "man")])
    trained = []
    monkeypatch.setattr(inference, "train", lambda *given: (trained.append(given[-1]), train(*given)))
    plan, data = inference.Plan(tiny_model, Training(1, 1e-2, 6)), dict.fromkeys(("train", "dev", "test"), EXAMPLES)
    inference.inference(plan, data, GROUP, Settings(["lp"]))
    scores = inference.inference(plan, data, GROUP, Settings(["lp", "isr"]))
    assert trained == ["original", "lp", "isr"]
    net = scores[scores["score"].str.startswith("net")]  # the three labels share their pairs here
    assert net.groupby("method")["value"].sum().tolist() == pytest.approx([100] * 3, abs=1e-3)


def test_a_tagger_learns_and_loses_what_is_projected_away():
    rng = np.random.default_rng(0)
    vectors = WordVectors([f"w{n}" for n in range(600)], rng.normal(size=(600, 4)).astype(np.float32))
    parts = [
        [
            [[f"w{n}", "UP" if vectors.vectors[n, 0] > 0 else "DOWN"] for n in rng.integers(600, size=5)]
            for _ in range(300)
        ]
        for _ in range(3)
    ]
    transforms = {"original": Transform("original", 4, ()), "lp": Transform("lp", 4, (projection(np.eye(4)[0]),))}
    scores = tagging.scores(lambda *_: vectors, transforms, parts, tagging.Plan(None, 8, 1), 0).set_index(
        ["method", "mode"]
    )
    assert scores["value"]["original"].min() > 0.9
    assert scores["change"]["lp"].max() < -0.25


def test_a_tagging_change_is_judged_as_a_paired_t_test_judges_it():
    before = np.array([0.70, 0.80, 0.90])  # the seeds differ far more than either method does
    after = {"lp": before + np.array([0.010, 0.011, 0.012]), "isr": before + np.array([0.03, -0.02, 0.02])}
    frame = pd.concat(pd.DataFrame({"method": method, "change": each - before}) for method, each in after.items())
    table = tagging.paired(frame.assign(mode="retraining", task="NER", score="F1")).set_index("method")
    assert table["clear"].to_dict() == {"lp": True, "isr": False}
    for method, each in after.items():
        assert table.loc[method, ["low", "high"]].tolist() == pytest.approx(
            list(ttest_rel(each, before).confidence_interval())
        )


def test_a_tagger_is_trained_once_for_its_vectors_unless_its_file_is_damaged(monkeypatch):
    trained, train_tagger = [], tagging._trained
    monkeypatch.setattr(tagging, "_trained", lambda *given: (trained.append(1), train_tagger(*given))[1])
    task, rows = tagging.Task([[[["a", "X"], ["b", "Y"]]]] * 3, 1, 1, 0), np.eye(2, dtype=np.float32)
    first, again = task.train(rows), task.train(rows)
    assert len(trained) == 1 and torch.equal(first.output.weight, again.output.weight)
    next(tagging.cache_dir("taggers").iterdir()).write_bytes(b"cut short")
    task.train(rows)
    task.train(-rows)
    assert len(trained) == 3


def test_a_readers_own_method_is_trained_again_once_it_is_edited(tiny_model, monkeypatch):
    monkeypatch.setattr(inference.nli, "frames", lambda: [("ate", "bagel")])
    monkeypatch.setattr(inference.nli, "subjects", lambda _: [("pilot", "man")])
    plan, data = inference.Plan(tiny_model, Training(1, 1e-2, 6)), dict.fromkeys(("train", "dev", "test"), EXAMPLES)

    def same_as_original(factor):
        settings = Settings(["mine"], own={"mine": lambda *_: lambda rows: factor * rows})
        values = inference.inference(plan, data, GROUP, settings).pivot(index="score", columns="method", values="value")
        return values["mine"].equals(values["original"])

    assert same_as_original(1) and not same_as_original(-1)
