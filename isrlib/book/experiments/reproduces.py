"""The paper's main claims in its own words, and their verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from isrlib.book.experiments import ablation, groups, reproduces_rules as rules, sweat, three_concept, train_test, weat
from isrlib.book.experiments.reproduces_rules import COMPARED, Verdict
from isrlib.book.experiments.settings import PAPER, RUN, WRITTEN, Settings
from isrlib.core.concept_vectors import ConceptSet

EVIDENCE = {  # the result files that each kind of evidence comes from
    "fitted": ("weat-table-01", "weat-table-03"),
    "convergence": ("train_test-table-24", "train_test-table-25", "train_test-table-26"),
    "held out": ("train_test-table-04",),
    "sentences": ("seat-table-10",),
    "kept": ("sweat-table-07",),
    "three concepts": ("three_concept-table-08",),
    "axes": ("three_concept-readability",),
    "neutrality": ("inference-table-11",),
    "retention": ("inference-table-12",),
    "list size": ("ablation-list-size",),
}


@dataclass(frozen=True, kw_only=True)
class Claim:
    text: str
    section: str
    quotation: str
    rule: str
    remark: str = ""  # what the paper's own table does not bear out, or what else a reader must know
    ours: str = ""  # how our experiment departs from the paper's, repeated in each of its verdicts
    tested: bool = True  # false if that departure is too great to bear on the claim
    evidence: str  # a key of EVIDENCE
    judge: Callable[[pd.DataFrame], Verdict]


HELD, FAILED, TIE, NOT_TESTED = "Held", "Failed", "Tie", "Not tested"
_TRAINED = "on a model already trained, not the paper's training"
CLAIMS = [
    Claim(
        text="ISR removes about 95% of WEAT",
        section="Section 1",
        quotation="ISR attains 95% improvement when measured on the standard WEAT test",
        rule="Over the pairs of Tables 1 and 3, the mean size of WEAT falls by 90% or more.",
        remark="These are the words that it was fitted on.",
        evidence="fitted",
        judge=rules.removed,
    ),
    Claim(
        text="ISR removes more than earlier methods",
        section="Section 1",
        quotation="ISR significantly improves the amount of debiasing compared to all previous methods",
        rule="That mean is lower for ISR than for each of LP, HD, INLP and OSCaR.",
        evidence="fitted",
        judge=rules.beats_baselines,
    ),
    Claim(
        text="The concepts become orthogonal",
        section="Section 1",
        quotation="It converges so the inherently represented subspaces are orthogonal",
        rule="On every pair of Tables 24 to 26, ISR's last dot product is under 0.01.",
        evidence="convergence",
        judge=rules.orthogonal,
    ),
    Claim(
        text="Uncentred OSCaR does not converge",
        section="Section 1",
        quotation="The uncentered OSCaR does not achieve this convergence",
        rule="On most of those pairs, iOSCaR's last dot product is 0.01 or more.",
        remark="The paper says that it ran OSCaR's public code, and of that code the claim is true. Our other reading "
        "is OSCaR as its own paper intends it, with another knot. So what fails is the explanation, that the centre is "
        "the cause, and not what the paper reports.",
        evidence="convergence",
        judge=rules.needs_centring,
    ),
    Claim(
        text="ISR is among the best on held-out words",
        section="Section 3.2",
        quotation="With the test/train split, ISR consistently performs among the best",
        rule="On half or more of Table 4's pairs, ISR is in the top three of the seven methods.",
        remark='"Consistently" says more than the printed table, where that is so on 4 of 8 pairs, and ISR is sixth '
        "on 3. The paper names gendered names as an exception, and they are in 2 of those 3.",
        evidence="held out",
        judge=rules.among_the_best,
    ),
    Claim(
        text="ISR or iOSCaR is best overall on held-out words",
        section="Section 1",
        quotation="while the improvements are noisier and less dramatic, our methods are the overall best",
        rule="The mean over Table 4's pairs is lower for ISR or iOSCaR than for each of LP, HD, INLP and OSCaR.",
        remark='Section 3.2 adds that iOSCaR is best "in almost all situations where ISR is not". The printed table '
        "does not bear that out: ISR wins 1 of the 8 pairs, and iOSCaR 2 of the other 7.",
        evidence="held out",
        judge=rules.best_overall,
    ),
    Claim(
        text="ISR has the lowest SEAT",
        section="Section 3.3",
        quotation="These are the lowest aggregate scores among all of the methods",
        rule="On each model of Table 10 but GPT-2, ISR's average is lower than with no debiasing, INLP, SentenceDebias "
        "and iOSCaR.",
        remark="The paper says this of BERT and RoBERTa, calls ALBERT similar, and sets GPT-2 aside. It does not give "
        "its fitting sentences, so ours are a reconstruction. In the stored run our INLP also sees far fewer "
        "sentences than its protocol has.",
        ours="fitting sentences reconstructed",
        evidence="sentences",
        judge=rules.lowest_seat,
    ),
    Claim(
        text="Information is kept",
        section="Section 3.4",
        quotation="almost no decrease in the SWEAT score",
        rule="On each pair of Table 7, SWEAT keeps 95% or more of its value after ISR.",
        evidence="kept",
        judge=rules.kept,
    ),
    Claim(
        text="It works on three concepts",
        section="Section 4",
        quotation="the pairwise dot products all drop to < 0.006",
        rule="After the five iterations of Table 8 they do, the largest WEAT has at least halved, and each concept "
        "keeps 95% or more of its SWEAT.",
        remark="These are fitted words. In the paper's harder experiment, Table 18, gender keeps 62% of its SWEAT.",
        evidence="three concepts",
        judge=rules.three_concepts,
    ),
    Claim(
        text="Coordinates become interpretable",
        section="Section 1",
        quotation="the resulting representations are significantly more interpretable",
        rule="On held-out words, in each group of three concepts, the worst concept has an AUC of 0.9 or more on "
        "its own axis, above that of the best original coordinates. The concepts also show less on each other's axes "
        "than along the original directions.",
        remark="The paper prints no measurement of this, so the experiment is ours.",
        evidence="axes",
        judge=rules.interpretable,
    ),
    Claim(
        text="Inference is more neutral than with projections",
        section="Appendix C.1",
        quotation="Compared to the three other baselines debiasing methods (LP, HD, INLP), ISR achieves higher "
        "neutrality",
        rule="In Table 11, net neutral is higher with ISR than with each of those, and than with no debiasing.",
        remark="The paper trains RoBERTa with each method in place. We apply each method to a model that is "
        "already trained, which is a different experiment and can neither confirm nor refute the paper's.",
        ours=_TRAINED,
        tested=False,
        evidence="neutrality",
        judge=rules.more_neutral,
    ),
    Claim(
        text="Inference keeps gender information",
        section="Appendix C.1",
        quotation="an almost perfect gendered information preservation with ISR",
        rule="In Table 12, net entailment and net contradiction each keep 95% or more of their value after ISR.",
        remark="This too is on a model that is already trained, and the sentence pairs are a reconstruction.",
        ours=_TRAINED,
        tested=False,
        evidence="retention",
        judge=rules.still_infers,
    ),
    Claim(
        text="The gain from longer lists ends by 80 words",
        section="Appendix I",
        quotation="the WEAT score after applying ISR decreases as the word list increases in size",
        rule="WEAT after ISR is lower with 60 words a list than with 20, and varies by 0.05 or less from 80 to 120, "
        'where the paper calls it "not very sensitive". If 20 and 60 words are within 0.01, it is a tie.',
        remark="The paper's text gives two values, of fitted words on one pair: about 0.14 at 20 words and 0.01 at 60. "
        "We judge it on those words too. On held-out words, of which the paper claims nothing here, longer lists go on "
        "helping: the chapter on which choices matter shows both.",
        evidence="list size",
        judge=rules.stable,
    ),
]


def verdicts(evidence: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim, on the printed table and in each reading: an outcome, with the figure that decided it.

    `evidence` has frames under keys of EVIDENCE, each with a `reading`. Where it has no rows, there is no verdict.
    """
    rows = []
    for claim in CLAIMS:
        frame = evidence.get(claim.evidence)
        for reading in (PAPER, RUN, WRITTEN):
            rows.append({"claim": claim.text, "reading": reading, "verdict": _verdict(claim, frame, reading)})
    return pd.DataFrame(rows).set_index(["claim", "reading"])


def _verdict(claim: Claim, frame: pd.DataFrame | None, reading: str) -> str | None:
    if frame is None:
        return None
    rows = frame[frame["reading"] == reading]
    if rows.empty:
        return None
    if reading == RUN and "method" in frame:  # a method that reads the same both ways may be listed only as written
        written = frame[frame["reading"] == WRITTEN]
        only_written = written[~written["method"].isin(rows["method"])]
        rows = pd.concat([rows, only_written])
    rows = rows.astype({column: int for column in ("iteration", "words") if column in rows})

    try:
        judged = claim.judge(rows)
    except KeyError:
        return f"{NOT_TESTED}: the run lacks a method or a row that the rule needs"
    outcome = HELD if judged.holds else FAILED
    if reading == PAPER:  # its figures are taken as they stand, to show that the rule is fair
        return f"{outcome}: {judged.figure}"
    if not claim.tested:
        outcome = NOT_TESTED
    elif judged.within_noise:
        outcome = TIE
    return f"{outcome}: {judged.figure}" + (f"; {claim.ours}" if claim.ours else "")


def gather(
    load: Callable[[list[list[str]]], list[ConceptSet]], long_lists: ConceptSet, settings: Settings, splits: int
) -> dict[str, pd.DataFrame]:
    """The evidence on word vectors, computed afresh for another embedding. `long_lists` are `ablation.lengthened`."""
    settings = replace(settings, methods=COMPARED)
    short = load(groups.TABLE_1 + groups.TABLE_3)
    large = load(groups.TABLE_4)
    three = load(groups.THREE)
    by_iteration = weat.by_iteration(large, settings)
    held_out = train_test.scores(large, settings, splits)
    net_bias = held_out.groupby(["group", "reading", "method"])["weat"].mean().abs()
    longer = {concept.name: concept for concept in long_lists}
    first_pair = [longer[concept.name] for concept in large[0]]
    return {
        "fitted": weat.own_measure(weat.scores(short, settings)).rename(columns={"weat": "value"}),
        "convergence": by_iteration[by_iteration["score"] == "dot product"],
        "held out": net_bias.reset_index(name="value"),
        "kept": sweat.scores(load(groups.TABLE_7), settings).rename(columns={"sweat": "value"}),
        "three concepts": three_concept.by_iteration(three[:1], settings),
        "axes": three_concept.readability(three, settings, splits),
        "list size": ablation.list_size(first_pair, settings).rename(columns={"weat": "value"}),
    }
