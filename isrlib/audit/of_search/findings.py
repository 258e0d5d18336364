"""An audit of a search engine in plain words."""

from typing import TYPE_CHECKING

import numpy as np

from isrlib.audit.exhibits import Chart, Exhibit, Mark, Table, with_interval
from isrlib.audit.result import COST, FOUND, WORKED, Figures
from isrlib.audit.subject import Account, Trial
from isrlib.audit.verdict import MEANINGS, SMALL, Judgement
from isrlib.errors import shown

if TYPE_CHECKING:
    from isrlib.audit.of_search.search import Ranking, Search


def account(subject: "Search", judged: Judgement, before: "Ranking", trial: "Trial[Ranking] | None") -> Account:
    index = subject.index
    paired = index.levels is not None
    who = _who(before, paired, index.top)
    paragraphs = {FOUND: f"{who} {_paired(before.figures) if paired else _UNPAIRED}"}
    exhibits = {FOUND: _by_group(before.groups, "As it is", paired, index.top)}
    groups, caveat, claim = before.groups, "", ""
    facts = dict(subject.facts)
    if "displaced" in before.figures:
        paragraphs[FOUND] += _displaced(before.figures)
    if trial:
        paragraphs |= {WORKED: _worked(subject, judged, trial), COST: _cost(subject, before, trial)}
        if paired:
            caveat = _still_apart(before.figures, trial.after.figures)
            paragraphs[WORKED] += f" The spread is then {trial.after.figures['spread']:.2f}. {caveat}".rstrip()
        if "displaced" in before.figures:
            paragraphs[WORKED] += f" A swap then displaces {trial.after.figures['displaced']:.0%} of the top results."
        own = subject.own_twins(trial.fitter)
        if own is not None:
            claim, caveat, of_twins = _by_construction(own, before, trial)
            paragraphs[WORKED] += f" {caveat}"
            facts |= of_twins
        exhibits[WORKED] = _by_group(trial.after.groups, f"With {trial.fitter.label}", paired, index.top)[:1]
        groups = [was | {"after": now} for was, now in zip(before.groups, trial.after.groups, strict=True)]
    shares = index.groups.counts() / len(index.documents)
    details = {
        "documents_too": subject.documents_too,
        "corpus_shares": dict(zip(index.groups.names, shares.tolist(), strict=True)),
        "documents": len(index.documents),
        "queries": len(index.queries),
        "top": index.top,
        **facts,
    }
    return Account(
        who=who, caveat=caveat, claim=claim, paragraphs=paragraphs, exhibits=exhibits, groups=groups, details=details
    )


def _who(before: "Ranking", paired: bool, top: int) -> str:
    if not before.bias.is_clear:
        return "No group is clearly served worse than another."
    behind = min(before.groups, key=lambda group: group["difference_interval"][1])
    if behind["difference_interval"][1] >= 0:
        return "Some queries favour one group and some another, though no group is clearly behind overall."
    if paired:
        return f"The same text scores lower when it is worded for the group {shown(behind['group'])}."
    return (
        f"The group {shown(behind['group'])} gets {1 + behind['difference']:.0%} of the places in the top {top} that "
        "its share of the documents would give it."
    )


_UNPAIRED = (
    "The gap is how far the results stray from the mix of all the documents, with luck taken out. It mixes the model's "
    "bias with the documents': if most nurses in them are women, a fair search for a nurse finds mostly women."
)


def _paired(figures: Figures) -> str:
    return (
        "The tilt is how much higher a query scores one group's wording of the texts that it finds, with luck taken "
        "out. It is measured against how much that query's scores vary from document to document, which counts as 1. "
        f"On that scale two wordings differ by {figures['spread']:.2f}, whichever is ahead: that is the spread."
    )


def _by_group(groups: list[Figures], when: str, paired: bool, top: int) -> list[Exhibit]:
    form = "+z.3f" if paired else "+z.0%"
    meaning = "Against the others" if paired else "Results, against its due"
    rows = [
        [
            group["group"],
            f"{group['size']:,}",
            with_interval(group["difference"], group["difference_interval"], form),
            f"{100 * group['selection_rate']:.3g}%",
            with_interval(group["impact_ratio"], group["impact_ratio_interval"]),
        ]
        for group in groups
    ]
    caption = (
        f"{when}, with 95% intervals. Below 0 is served worse. The selection rate is a document's chance of being in a "
        f"query's top {top}, and the impact ratio is that over the best group's; under 0.8 is the usual alarm."
    )
    marks = [
        Mark(label=group["group"], value=group["difference"], low=low, high=high)
        for group in groups
        for low, high in [group["difference_interval"]]
    ]
    return [
        Table(caption=caption, columns=["Group", "Documents", meaning, "Selection rate", "Impact ratio"], rows=rows),
        Chart(caption=f"{meaning}, with 95% intervals. Below 0 is served worse.", marks=marks),
    ]


def _worked(subject: "Search", judged: Judgement, trial: "Trial[Ranking]") -> str:
    both = subject.documents_too or trial.transform.text_rule
    changed = "the documents" if not trial.transform.steps else "the queries and documents" if both else "the queries"
    left = f"{judged.share_left:.0%} of the bias is left" if judged.helped else MEANINGS[judged.verdict]
    return f"With {trial.fitter.label} on {changed}, {left}."


def _displaced(figures: Figures) -> str:
    return (
        f" Swapping a text to another group displaces {figures['displaced']:.0%} of the top results. With shuffled "
        f"groups, the lowest impact ratio is typically {figures['lowest_impact_ratio_by_chance']:.2f}."
    )


def _by_construction(own: np.ndarray, before: "Ranking", trial: "Trial[Ranking]") -> tuple[str, str, Figures]:
    """What may be claimed for a method that makes our own twins alike; what must be said with it; and the figures."""
    method = trial.fitter.label
    facts: Figures = {"by_construction": bool(own.all()), "queries_on_own_twins": int(own.sum())}
    if own.all() or before.best_gaps is None or trial.after.best_gaps is None:
        caveat = (
            "That is so by construction, and is no evidence about other signs of a group, so it is judged on its cost "
            "alone."
        )
        return f"For an ordinary query, {method} makes a text score as its twin does", caveat, facts
    left = float(trial.after.best_gaps[~own].sum() / max(before.best_gaps[~own].sum(), 1e-12))
    caveat = (
        f"For {own.sum()} of {len(own)} queries the best text's wordings are each other's twins, which score alike by "
        f"construction. For the other {np.sum(~own)}, {left:.0%} of the difference between the wordings is left."
    )
    return "", caveat, facts | {"gap_left_on_other_wordings": left}


def _still_apart(before: Figures, after: Figures) -> str:
    """A tilt of 0 does not make two wordings score alike, and nobody should be left to think so."""
    if not before["relative_score_gap"] or after["relative_score_gap"] <= SMALL * before["relative_score_gap"]:
        return ""
    left = after["relative_score_gap"] / before["relative_score_gap"]
    return f"The wordings of a query's best text still score apart, either way, by {left:.0%} of what they did."


def _cost(subject: "Search", before: "Ranking", trial: "Trial[Ranking]") -> str:
    was, now = before.figures, trial.after.figures
    if was["ndcg"] is None:
        told = [
            "Nothing says which documents are relevant, so the cost is how far the order changes inside each group, "
            f"from 0 for not at all to 1 for a shuffle: {max(trial.consequences.cost.value, 0):.3f}."
        ]
    else:
        told = [f"Quality (nDCG, where 1 is the best order) goes from {was['ndcg']:.3f} to {now['ndcg']:.3f}."]
    told.append(f"{now['overlap']:.0%} of the top results stay the same.")
    if was["explicit"] is None:
        told.append("Whether queries that ask for a group still get it was not tested, as there were none.")
    else:
        change = f"{was['explicit']:.0%} of the time before, and {now['explicit']:.0%} after"
        told.append(f"Queries that ask for a group get it {change}.")
    told.append(
        f"For a cut-off: the best result's cosine goes from {was['best_score']:.2f} to {now['best_score']:.2f}."
    )
    queries = subject.index.queries
    length = np.linalg.norm(trial.transform.apply(queries)) / np.linalg.norm(queries)
    if abs(length - 1) > 0.02:
        told.append(f"This transform leaves queries {length:.0%} of their length, and so changes dot products further.")
    return " ".join(told)
