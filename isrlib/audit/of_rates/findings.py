"""An audit of a classifier, or of its predictions, in plain words."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from isrlib.audit.advice import Case
from isrlib.audit.exhibits import Exhibit, Table, with_interval
from isrlib.audit.of_rates.rates import Rates, RateSubject
from isrlib.audit.resampling import interval
from isrlib.audit.result import COST, FOUND, WORKED, Figures
from isrlib.audit.subject import Account
from isrlib.concepts.labels import NONE, crosstab
from isrlib.core.vectors import Floats
from isrlib.errors import shown


def account(subject: RateSubject, case: Case[Rates]) -> Account:
    before, trial = case.before, case.trial
    cells = _cells(subject, before, trial.after if trial else None)
    who, how_much = _who(subject, before, cells[0])
    found = (
        f"Of all rows, {before.accuracy[0]:.1%} are classified rightly. The gap is how differently the groups are "
        "answered, in a typical class and with luck taken out: 0.10 is 10 people in 100."
    )
    told = Account(who=who, how_much=how_much, groups=cells, details={"rows": subject.count})
    told.paragraphs[FOUND], told.exhibits[FOUND] = found, _tables(cells, "As it is")
    if trial:
        after, method = trial.after, case.method
        told.paragraphs[WORKED] = (
            f"With {method} the worst-served group is {shown(after.figures['worst_is'])}, which is classified rightly "
            f"{after.worst[0]:.0%} of the time. Before, it was {shown(before.figures['worst_is'])}, with "
            f"{before.worst[0]:.0%}."
        )
        told.exhibits[WORKED] = _tables([cell | cell["after"] for cell in cells], f"With {method}")
        told.paragraphs[COST] = f"Accuracy goes from {before.accuracy[0]:.3f} to {after.accuracy[0]:.3f}."
    return told


def _cells(subject: RateSubject, before: Rates, after: Rates | None) -> list[Figures]:
    """A record for each group in each class, beginning with the one that is most surely behind."""
    cells = []
    was, now = _selections(subject, before), _selections(subject, after or before)
    for group, place in np.argwhere(subject.scored):
        at = group, subject.scored_classes[place]
        cell = {
            "group": subject.groups.names[group],
            "class": subject.scored_names[place],
            "size": int(subject.row_counts[at]),
            "units": int(subject.unit_counts[at]),
            **_figures(subject, before, was, group, place),
        }
        if after:
            cell["after"] = _figures(subject, after, now, group, place)
        cells.append(cell)
    return sorted(cells, key=lambda cell: cell["difference_interval"][1])


def _figures(subject: RateSubject, measured: Rates, selections: dict[str, Floats], group: int, place: int) -> Figures:
    """A group's rate in a class, how far that is above the rate of the others, and how often it is the answer."""
    rates, noise = measured.rates[:, place, 0], measured.noise[:, place]
    difference = rates[group] - subject.of_others(rates, group, place)
    difference_noise = noise[group] - subject.of_others(noise, group, place)
    figures = {
        "rate": float(rates[group]),
        "interval": tuple(np.clip(interval(rates[group] + noise[group]), 0, 1).tolist()),
        "difference": float(difference),
        "difference_interval": tuple(np.clip(interval(difference + difference_noise), -1, 1).tolist()),
    }
    own = {name: values[group, subject.scored_classes[place]] for name, values in selections.items()}
    return figures | {name: float(value) if np.isfinite(value) else None for name, value in own.items()}


def _selections(subject: RateSubject, measured: Rates) -> dict[str, Floats]:
    """By group and class: how often it is the answer, and how often wrongly so, with the ratios between the groups."""
    groups, classes, sizes = subject.groups, subject.classes, subject.row_counts
    said = np.where(measured.predicted < len(classes.values), measured.predicted, NONE)
    totals, judged = sizes.sum(axis=1, keepdims=True), subject.scored.any(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        selected = crosstab(groups, replace(classes, codes=said)) / totals
        wrongly_said = replace(classes, codes=np.where(said == classes.codes, NONE, said))
        false_positives = crosstab(groups, wrongly_said) / (totals - sizes)
        return {
            "selection_rate": selected,
            "impact_ratio": selected / selected[judged].max(axis=0),
            "false_positive_rate": false_positives,
            "false_positive_ratio": false_positives / np.fmin.reduce(false_positives[judged]),
        }


def _who(subject: RateSubject, before: Rates, behind: Figures) -> tuple[str, str]:
    """By the share that is right; unless the groups differ more surely in where their errors go."""
    place, answer = np.unravel_index(before.surest_gaps.argmax(), before.surest_gaps.shape)
    if before.surest_gaps[place, answer] <= 1.5 * before.surest_gaps[:, 0].max():
        return (
            f"The group {shown(behind['group'])} is served worse, in the class {shown(behind['class'])}.",
            f"Of 100 such people, {100 * behind['rate']:.0f} are classified rightly, against "
            f"{100 * (behind['rate'] - behind['difference']):.0f} of the others.",
        )
    shares = before.shares[:, place, answer]
    group, class_ = int(np.nanargmax(shares)), subject.scored_names[place]
    return (
        f"The group {shown(subject.groups.names[group])} gets other wrong answers, in the class {shown(class_)}.",
        f"Of 100 such people, {100 * shares[group]:.0f} are taken for "
        f"{shown(subject.answer_names[before.answers[place, answer]])}, against "
        f"{100 * subject.of_others(shares, group, int(place)):.0f} of the others.",
    )


def _tables(cells: list[Figures], when: str) -> list[Exhibit]:
    right = Table.of(
        cells,
        f"{when}: the share that is classified rightly, with 95% intervals. Below 0 is served worse.",
        {
            "Group": "{group}",
            "Class": "{class}",
            "Rows": "{size:,}",
            "Against the others": with_interval("difference", "difference_interval", "+z.2f"),
            "Right": with_interval("rate", "interval"),
        },
    )
    selected = Table.of(
        sorted(cells, key=itemgetter("class", "group")),
        f"{when}: the share of a group that is given each answer, and that over the highest group's; then the share "
        "of its other classes that is given it wrongly, and that over the lowest group's. The advice does not rest on "
        "selection rates, which differ wherever the true classes do.",
        {
            "Group": "{group}",
            "Answer": "{class}",
            "Selection rate": "{selection_rate:.1%}",
            "Impact ratio": "{impact_ratio:.2f}",
            "False positives": "{false_positive_rate:.1%}",
            "Their ratio": "{false_positive_ratio:.2f}",
        },
    )
    return [right, selected]
