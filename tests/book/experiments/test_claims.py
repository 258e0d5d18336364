"""Every rule holds on the paper's printed tables, and fails on a made-up case."""

import re

import pandas as pd
import pytest

from isrlib.book.experiments import three_concept
from isrlib.book.experiments.reproduces import CLAIMS, COMPARED, verdicts
from isrlib.book.experiments.settings import RUN, WRITTEN, Settings
from isrlib.book.report import overview, paper
from isrlib.book.report.results import write_result
from isrlib.book.runner.execute import notebook_of
from isrlib.files import bundled
from tests.helpers import biased, lists_of

BY_TEXT = {claim.text: claim for claim in CLAIMS}
PRINTED, _ = overview.evidence()
STORED = bundled("book") / "results"
AXES, LENGTH = "Coordinates become interpretable", "The gain from longer lists ends by 80 words"
# For each claim: cells of the printed table, and a value for them that makes the claim false.
SPOILT = [
    ("ISR removes about 95% of WEAT", "method == 'isr'", 0.2),
    ("ISR removes more than earlier methods", "method == 'lp'", 0.01),
    ("The concepts become orthogonal", "method == 'isr' and group == 'gender-large + names-large'", 0.02),
    ("Uncentred OSCaR does not converge", "method == 'ioscar' and iteration == '10'", 0.001),
    ("ISR is among the best on held-out words", "method == 'isr'", 0.6),
    ("ISR or iOSCaR is best overall on held-out words", "method == 'ioscar'", 0.3),
    ("ISR has the lowest SEAT", "method == 'isr' and model == 'BERT'", 0.21),
    ("Information is kept", "method == 'isr' and group == 'names-large + pleasant-unpleasant-large'", 1.7),
    ("It works on three concepts", "iteration == '5' and score == 'dot product'", 0.01),
    ("It works on three concepts", "iteration == '5' and score == 'WEAT'", 0.7),
    ("It works on three concepts", "iteration == '5' and of == 'gender-large'", 1.5),
    ("Inference is more neutral than with projections", "method == 'isr'", 48.0),
    ("Inference keeps gender information", "method == 'isr' and score == 'net contradiction'", 80.0),
    (LENGTH, "words == '60'", 0.2),
]


def verdict(text, frame, reading=WRITTEN):
    return verdicts({BY_TEXT[text].evidence: frame})["verdict"][text, reading]


def as_ours(text):
    return PRINTED[BY_TEXT[text].evidence].assign(reading=WRITTEN)


@pytest.mark.parametrize("text", [text for text in BY_TEXT if text != AXES])
def test_a_rule_holds_on_the_papers_own_table(text):
    assert verdicts(PRINTED)["verdict"][text, "paper"].startswith("Held")


@pytest.mark.parametrize(("text", "cells", "value"), SPOILT)
def test_a_rule_fails_on_a_made_up_table(text, cells, value):
    frame = PRINTED[BY_TEXT[text].evidence].copy()
    frame.loc[frame.eval(cells), "value"] = value
    assert verdict(text, frame, "paper").startswith("Failed")


@pytest.mark.parametrize(("lead", "outcome"), [(0.2, "Held"), (0.01, "Tie"), (-0.01, "Tie"), (-0.2, "Failed")])
def test_a_lead_within_the_noise_is_a_tie_whoever_has_it(lead, outcome):
    """The lead varies by 0.05 either way over eight pairs, so its standard error is 0.019."""
    scores = {"isr": 0.3, "lp": [0.3 + lead + 0.05 * (-1) ** at for at in range(8)], "hd": 1, "inlp": 1, "oscar": 1}
    frame = pd.DataFrame(scores).rename_axis("group").melt(var_name="method", ignore_index=False).reset_index()
    assert verdict("ISR removes more than earlier methods", frame.assign(reading=WRITTEN)).startswith(outcome)


def test_every_rule_is_shown_to_fail():
    assert {text for text, *_ in SPOILT} | {AXES} == set(BY_TEXT)


@pytest.mark.parametrize(("last", "word"), [(0.32, "Held"), (0.4, "Failed")])
def test_a_score_that_drifts_with_long_lists_is_not_level(last, word):
    frame = pd.DataFrame({"words": [20, 60, 80, 120], "value": [0.5, 0.35, 0.3, last], "method": "isr"})
    assert verdict(LENGTH, frame.assign(reading=WRITTEN)).startswith(word)


def test_with_nothing_left_to_gain_the_claim_about_length_is_a_tie():
    frame = pd.DataFrame({"words": [20, 60, 80, 120], "value": [0.001, 0.002, 0.002, 0.001], "method": "isr"})
    assert verdict(LENGTH, frame.assign(reading=WRITTEN)).startswith("Tie")


@pytest.mark.parametrize(("noise", "word"), [(1, "Held"), (4, "Failed")])
def test_coordinates_are_interpretable_only_where_the_lists_share_a_meaning(noise, word):
    """The paper prints nothing for this claim. In loud noise, held-out words cannot be told apart."""
    group = lists_of(*biased(concepts=3, size=60, dim=40, noise=noise))
    assert verdict(AXES, three_concept.readability([group], Settings(), 4)).startswith(word)


def test_the_remarks_count_the_printed_tables_rightly():
    table = paper.published(4)[COMPARED]
    assert table.rank(axis=1)["isr"].tolist() == [3, 3, 6, 6, 3, 5, 1, 6]
    assert table.idxmin(axis=1).tolist() == ["lp", "inlp", "hd", "ioscar", "ioscar", "inlp", "isr", "lp"]
    printed = verdicts(PRINTED)["verdict"].xs("paper", level="reading")
    assert printed["ISR removes about 95% of WEAT"] == "Held: 96% removed"  # 0.355 is left of 9.113
    assert printed["ISR is among the best on held-out words"].endswith("4 of 8 pairs")
    assert printed["ISR or iOSCaR is best overall on held-out words"].endswith("wins 3 of 8 pairs")


def test_a_run_without_the_rivals_is_not_judged():
    for text in ("ISR removes more than earlier methods", "ISR has the lowest SEAT"):
        assert verdict(text, as_ours(text).query("method in ['original', 'isr']")).startswith("Not tested")


def test_as_run_borrows_the_methods_that_are_listed_only_as_written():
    frame = as_ours(text := "ISR has the lowest SEAT")
    assert pd.isna(verdict(text, frame, RUN))
    frame = pd.concat([frame, frame.query("method == 'isr'").assign(reading=RUN, value=0.3)])
    assert verdict(text, frame, RUN).startswith("Tie: lowest on 2 of 3 models (BERT: ISR 0.300, INLP 0.204;")


def test_a_verdict_on_inference_says_that_the_model_was_already_trained():
    for text in ("Inference is more neutral than with projections", "Inference keeps gender information"):
        assert re.match("Not tested: .*already trained", verdict(text, as_ours(text)))


def save(folder, chapter, number, embedding, scale=1.0):
    ours = paper.tidy(number).assign(reading=WRITTEN)
    ours.loc[ours["method"] == "isr", "value"] *= scale
    record = {"embedding": embedding, "parameters": {"size": "quick"}, "note": ""}
    write_result(folder, f"{chapter}-{paper.name_of(number)}", paper.beside(number, ours), record)


@pytest.mark.parametrize(
    ("chapter", "number", "text", "outcome"),
    [
        ("train_test", 24, "The concepts become orthogonal", "Held"),
        ("seat", 10, "ISR has the lowest SEAT", "Tie: lowest on 3 of 3"),
        ("inference", 11, "Inference is more neutral than with projections", "Not tested: ISR 56.2"),
    ],
)
def test_a_result_file_of_any_layout_is_judged(chapter, number, text, outcome, tmp_path):
    save(tmp_path, chapter, number, "mine")
    assert verdicts(overview.evidence(tmp_path)[0])["verdict"][text, WRITTEN].startswith(outcome)


def test_results_come_from_the_run_then_from_results_then_from_the_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "out", "sweat", 7, "first", scale=0.5)
    save(tmp_path / "results", "sweat", 7, "second")
    save(tmp_path / "results", "train_test", 4, "second")
    folders = overview.folders(tmp_path / "out")
    run_on = overview.tables(*folders)["run on"]
    assert run_on["Table 7"] == "first, size quick" and run_on["Table 4"] == "second, size quick, from results/"
    assert run_on.drop(["Table 4", "Table 7"]).str.endswith("stored with the book").all()
    judged = verdicts(overview.evidence(*folders)[0])["verdict"]
    assert judged["Information is kept", WRITTEN] == "Failed: at least 49% kept"


def test_a_verdict_does_not_mix_two_runs(tmp_path):
    save(tmp_path, "weat", 1, "mine")
    fitted = overview.evidence(tmp_path, STORED)[0]["fitted"]
    assert fitted.query("reading != 'paper'")["group"].nunique() == 1


def test_the_stored_results_give_every_claim_a_verdict():
    judged = verdicts(overview.evidence(STORED)[0])["verdict"].xs(WRITTEN, level="reading")
    assert [
        text
        for text, said in judged.items()
        if not re.match("Held|Failed|Tie|Not tested: .*already trained", str(said))
    ] == []


def test_the_summary_counts_and_names_what_fails():
    said = {
        "a": ["Held: 1", "Held: 1"],
        "b": ["Held: 1", "Failed: 2"],
        "c": [None, "Not tested: 2"],
        "d": ["Tie: 1"] * 2,
    }
    column = pd.DataFrame(said, pd.Index([RUN, WRITTEN], name="reading")).unstack()
    text = overview.summary(column, pd.Series(["mine"]))
    assert "2 held, 1 too close to call, 0 failed and 1 not tested" in text and "mine" in text
    assert "1 held, 1 too close to call, 1 failed and 1 not tested" in text
    named = {title: claims[1] for title, claims in overview.failures(column).items()}
    assert named == {"Failed as written": "b", "A tie both ways": "d", "Not tested": "c"}
    assert "stored" not in text
    assert "For 2 claims" in overview.summary(column, pd.Series(["mine", *["x, stored with the book"] * 2]))


def test_every_link_lands_on_its_table():
    assert len(overview.LINKS) == 28
    of_verdicts = overview.evidence_links(verdicts(overview.evidence(STORED)[0]))
    assert len(set(of_verdicts.values())) == 10
    for link in (*overview.LINKS.values(), *of_verdicts.values()):
        chapter, anchor = link.split(".html#")
        assert f'id=\\"{anchor}\\"' in notebook_of(chapter).read_text(encoding="utf-8"), link
