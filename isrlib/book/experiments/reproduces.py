"""The paper's main claims in its own words, each with the rule that judges it.

A rule reads a frame with a `value` for each cell of one of the paper's tables, so the same code judges the printed
table and ours.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from isrlib.book.experiments import ablation, groups, sweat, three_concept, train_test, weat
from isrlib.book.experiments.settings import BASELINES, ORIGINAL, PAPER, RUN, WRITTEN, Group, Settings
from isrlib.methods import label_of

Verdict = tuple[bool, str]  # whether a claim holds, and the figure that decided it
COMPARED = [*BASELINES, "sr", "ioscar", "isr"]  # the methods of the paper's Table 4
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
    "list size": ("ablation-held-out-size",),
}


@dataclass(frozen=True, kw_only=True)
class Claim:
    text: str
    section: str
    quotation: str
    rule: str
    remark: str = ""  # what the paper's own table does not bear out, or what else a reader must know
    ours: str = ""  # how our experiment departs from the paper's, repeated in each of its verdicts
    evidence: str  # a key of EVIDENCE
    judge: Callable[[pd.DataFrame], Verdict]


def _wide(frame: pd.DataFrame, rows: str | list[str], columns: str = "method") -> pd.DataFrame:
    return frame.pivot_table("value", rows, columns, sort=False)


def _named(scores: pd.Series, method: object, decimals: int = 3) -> str:
    return f"{'no debiasing' if method == ORIGINAL else label_of(str(method))} {scores[method]:.{decimals}f}"


def _removed(frame: pd.DataFrame) -> Verdict:
    means = _wide(frame, "group").mean()
    share = 1 - means["isr"] / means[ORIGINAL]
    return share >= 0.9, f"{share:.0%} removed"


def _beats_baselines(frame: pd.DataFrame) -> Verdict:
    means = _wide(frame, "group").mean()
    rival = means[BASELINES].idxmin()
    return means["isr"] < means[rival], f"{_named(means, 'isr')}, {_named(means, rival)}"


def _last_dots(frame: pd.DataFrame, method: str) -> pd.Series:
    return _wide(frame[frame["iteration"] == frame["iteration"].max()], "group")[method]


def _orthogonal(frame: pd.DataFrame) -> Verdict:
    largest = _last_dots(frame, "isr").max()
    return largest < 0.01, f"dot product at most {largest:.4f}"


def _needs_centring(frame: pd.DataFrame) -> Verdict:
    stuck = _last_dots(frame, "ioscar") >= 0.01
    return stuck.mean() > 0.5, f"iOSCaR converges on {(~stuck).sum()} of {len(stuck)} pairs"


def _among_the_best(frame: pd.DataFrame) -> Verdict:
    top = _wide(frame, "group")[COMPARED].rank(axis=1)["isr"] <= 3
    return top.mean() >= 0.5, f"in the top three on {top.sum()} of {len(top)} pairs"


def _best_overall(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")[COMPARED]
    means, wins = table.mean(), table.idxmin(axis=1).isin(["isr", "ioscar"])
    own, rival = means[["isr", "ioscar"]].idxmin(), means[BASELINES].idxmin()
    figure = f"{_named(means, own)}, {_named(means, rival)}; ISR or iOSCaR wins {wins.sum()} of {len(wins)} pairs"
    return means[own] < means[rival], figure


def _lowest_seat(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame[(frame["test"] == "average") & (frame["model"] != "GPT-2")], "model")
    rivals = table[[ORIGINAL, "inlp", "sentence-debias", "ioscar"]].dropna()
    lowest = table["isr"][rivals.index] < rivals.min(axis=1)
    figures = [
        f"{model}: {_named(table.loc[model], 'isr')}, {_named(row, row.idxmin())}" for model, row in rivals.iterrows()
    ]
    if not figures:
        raise KeyError("no model has every method")
    return lowest.all(), f"lowest on {lowest.sum()} of {len(lowest)} models ({'; '.join(figures)})"


def _kept(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "group")
    share = (table["isr"] / table[ORIGINAL]).min()
    return share >= 0.95, f"at least {share:.0%} kept"


def _three_concepts(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, ["score", "of"], "iteration")
    before, after = table[0], table[5]
    dot, kept = after["dot product"].max(), (after["SWEAT"] / before["SWEAT"]).min()
    was, now = before["WEAT"].max(), after["WEAT"].max()
    figure = f"dot product at most {dot:.4f}, largest WEAT from {was:.2f} to {now:.2f}, at least {kept:.0%} kept"
    return dot < 0.006 and now <= was / 2 and kept >= 0.95, figure


def _interpretable(frame: pd.DataFrame) -> Verdict:
    worst = three_concept.worst_axes(frame)
    own, other = (worst[column].unstack("method") for column in ("own axis", "another's axis"))
    coordinate, direction = own[three_concept.COORDINATE], other[three_concept.DIRECTION]
    holds = ((own["isr"] >= 0.9) & (own["isr"] > coordinate) & (other["isr"] < direction)).all()
    return holds, (
        f"AUC on its own axis at least {own['isr'].min():.2f} (originally {coordinate.min():.2f}), "
        f"on another's up to {other['isr'].max():.2f} (originally {direction.max():.2f})"
    )


def _more_neutral(frame: pd.DataFrame) -> Verdict:
    scores = _wide(frame, "score").loc["net neutral"]
    rival = scores[[ORIGINAL, "lp", "hd", "inlp"]].idxmax()
    return scores["isr"] > scores[rival], f"{_named(scores, 'isr', 1)}, {_named(scores, rival, 1)}"


def _still_infers(frame: pd.DataFrame) -> Verdict:
    table = _wide(frame, "score").loc[["net entailment", "net contradiction"]]
    share = (table["isr"] / table[ORIGINAL]).min()
    return share >= 0.95, f"at least {share:.0%} kept"


def _stable(frame: pd.DataFrame) -> Verdict:
    after = _wide(frame, "words")["isr"].sort_index()
    long = after.loc[80:120]  # empty for the paper, which gives no values there
    figure = f"{after[20]:.2f} at 20 words, {after[60]:.2f} at 60"
    figure += f", {long.min():.2f} to {long.max():.2f} from 80 to 120" if len(long) else ", no values beyond"
    return after[60] < after[20] and (long.empty or long.max() - long.min() <= 0.05), figure


_TRAINED = "on a model already trained, not the paper's training"
CLAIMS = [
    Claim(
        text="ISR removes about 95% of WEAT",
        section="Section 1",
        quotation="ISR attains 95% improvement when measured on the standard WEAT test",
        rule="Over the pairs of Tables 1 and 3, the mean size of WEAT falls by 90% or more.",
        remark="These are the words that it was fitted on.",
        evidence="fitted",
        judge=_removed,
    ),
    Claim(
        text="ISR removes more than earlier methods",
        section="Section 1",
        quotation="ISR significantly improves the amount of debiasing compared to all previous methods",
        rule="That mean is lower for ISR than for each of LP, HD, INLP and OSCaR.",
        evidence="fitted",
        judge=_beats_baselines,
    ),
    Claim(
        text="The concepts become orthogonal",
        section="Section 1",
        quotation="It converges so the inherently represented subspaces are orthogonal",
        rule="On every pair of Tables 24 to 26, ISR's last dot product is under 0.01.",
        evidence="convergence",
        judge=_orthogonal,
    ),
    Claim(
        text="Uncentred OSCaR does not converge",
        section="Section 1",
        quotation="The uncentered OSCaR does not achieve this convergence",
        rule="On most of those pairs, iOSCaR's last dot product is 0.01 or more.",
        remark="As run, iOSCaR also has another knot than ISR. The chapter on which choices matter separates the two.",
        evidence="convergence",
        judge=_needs_centring,
    ),
    Claim(
        text="ISR is among the best on held-out words",
        section="Section 3.2",
        quotation="With the test/train split, ISR consistently performs among the best",
        rule="On half or more of Table 4's pairs, ISR is in the top three of the seven methods.",
        remark='"Consistently" says more than the printed table, where that is so on 4 of 8 pairs, and ISR is sixth '
        "on 3. The paper names gendered names as an exception, and they are in 2 of those 3.",
        evidence="held out",
        judge=_among_the_best,
    ),
    Claim(
        text="ISR or iOSCaR is best overall on held-out words",
        section="Section 1",
        quotation="while the improvements are noisier and less dramatic, our methods are the overall best",
        rule="The mean over Table 4's pairs is lower for ISR or iOSCaR than for each of LP, HD, INLP and OSCaR.",
        remark='Section 3.2 adds that iOSCaR is best "in almost all situations where ISR is not". The printed table '
        "does not bear that out: ISR wins 1 of the 8 pairs, and iOSCaR 2 of the other 7.",
        evidence="held out",
        judge=_best_overall,
    ),
    Claim(
        text="ISR has the lowest SEAT",
        section="Section 3.3",
        quotation="These are the lowest aggregate scores among all of the methods",
        rule="On each model of Table 10 but GPT-2, ISR's average is lower than with no debiasing, INLP, SentenceDebias "
        "and iOSCaR.",
        remark="The paper says this of BERT and RoBERTa, calls ALBERT similar, and sets GPT-2 aside. It does not give "
        "its fitting sentences, so ours are a reconstruction.",
        ours="fitting sentences reconstructed",
        evidence="sentences",
        judge=_lowest_seat,
    ),
    Claim(
        text="Information is kept",
        section="Section 3.4",
        quotation="almost no decrease in the SWEAT score",
        rule="On each pair of Table 7, SWEAT keeps 95% or more of its value after ISR.",
        evidence="kept",
        judge=_kept,
    ),
    Claim(
        text="It works on three concepts",
        section="Section 4",
        quotation="the pairwise dot products all drop to < 0.006",
        rule="After the five iterations of Table 8 they do, the largest WEAT has at least halved, and each concept "
        "keeps 95% or more of its SWEAT.",
        remark="These are fitted words. In the paper's harder experiment, Table 18, gender keeps 62% of its SWEAT.",
        evidence="three concepts",
        judge=_three_concepts,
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
        judge=_interpretable,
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
        evidence="neutrality",
        judge=_more_neutral,
    ),
    Claim(
        text="Inference keeps gender information",
        section="Appendix C.1",
        quotation="an almost perfect gendered information preservation with ISR",
        rule="In Table 12, net entailment and net contradiction each keep 95% or more of their value after ISR.",
        remark="This too is on a model that is already trained, and the sentence pairs are a reconstruction.",
        ours=_TRAINED,
        evidence="retention",
        judge=_still_infers,
    ),
    Claim(
        text="The gain from longer lists ends by 80 words",
        section="Appendix I",
        quotation="the WEAT score after applying ISR decreases as the word list increases in size",
        rule="WEAT after ISR is lower with 60 words a list than with 20, and varies by 0.05 or less from 80 to 120, "
        'where the paper calls it "not very sensitive".',
        remark="The paper's text gives two values, of fitted words on one pair: about 0.14 at 20 words and 0.01 at 60. "
        "A fitted score is near 0 at any length, so we fit on half of each list, and take the typical bias of "
        "held-out words over Table 4's pairs.",
        ours="held-out words",
        evidence="list size",
        judge=_stable,
    ),
]


def verdicts(evidence: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """For each claim, on the printed table and in each reading: holds or fails, with the figure that decided it.

    `evidence` has frames under keys of EVIDENCE, each with a `reading`. Where it has no rows, there is no verdict.
    """
    rows = [
        {"claim": claim.text, "reading": reading, "verdict": _verdict(claim, evidence.get(claim.evidence), reading)}
        for claim in CLAIMS
        for reading in (PAPER, RUN, WRITTEN)
    ]
    return pd.DataFrame(rows).set_index(["claim", "reading"])


def _verdict(claim: Claim, frame: pd.DataFrame | None, reading: str) -> str | None:
    if frame is None or (rows := frame[frame["reading"] == reading]).empty:
        return None
    if reading == RUN and "method" in frame:  # a method that reads the same both ways may be listed only as written
        rows = pd.concat([rows, frame[(frame["reading"] == WRITTEN) & ~frame["method"].isin(rows["method"])]])
    try:
        holds, figure = claim.judge(rows.astype({key: int for key in ("iteration", "words") if key in rows}))
    except KeyError:
        return "Not judged: the run lacks a method or a row that the rule needs"
    return f"{'Holds' if holds else 'Fails'}: {figure}" + (f"; {claim.ours}" if claim.ours and reading != PAPER else "")


def gather(
    load: Callable[[list[list[str]]], list[Group]], long_lists: Group, settings: Settings, splits: int
) -> dict[str, pd.DataFrame]:
    """The evidence on word vectors, computed afresh for another embedding. `long_lists` are `ablation.lengthened`."""
    settings = replace(settings, methods=COMPARED)
    short, large, three = load(groups.TABLE_1 + groups.TABLE_3), load(groups.TABLE_4), load(groups.THREE)
    dots, keys = weat.by_iteration(large, settings), ["group", "reading", "method"]
    net_bias = train_test.scores(large, settings, splits).groupby(keys)["weat"].mean().abs()
    return {
        "fitted": weat.own_measure(weat.scores(short, settings)).rename(columns={"weat": "value"}),
        "convergence": dots[dots["score"] == "dot product"],
        "held out": net_bias.reset_index(name="value"),
        "kept": sweat.scores(load(groups.TABLE_7), settings).rename(columns={"sweat": "value"}),
        "three concepts": three_concept.by_iteration(three[:1], settings),
        "axes": three_concept.readability(three, settings, splits),
        "list size": ablation.held_out_by_size(large, long_lists, settings, splits),
    }
