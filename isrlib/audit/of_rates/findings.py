"""An audit of a classifier, or of its predictions, in plain words."""

from collections.abc import Mapping

import numpy as np

from isrlib.audit.exhibits import Chart, Exhibit, Mark, Table, with_interval
from isrlib.audit.of_rates.rates import Rates, RateSubject
from isrlib.audit.resampling import Estimate
from isrlib.audit.result import COST, FOUND, WORKED, Figures
from isrlib.audit.subject import Account, Outcome
from isrlib.concepts.labels import Labels, crosstab
from isrlib.errors import shown


def account(subject: RateSubject, outcome: Outcome[Rates]) -> Account:
    before, trial = outcome.before, outcome.trial
    cells = _cells(subject, before, trial.after if trial else None)
    who, how_much = _who(subject, before, cells[0])
    found = (
        f"Of all rows, {before.accuracy[0]:.1%} are classified rightly. The gap is how differently the groups are "
        "answered, in a typical class and with luck taken out: 0.10 is 10 people in 100."
    )
    told = Account(who=who, how_much=how_much, groups=cells, details={"rows": subject.count})
    told.paragraphs[FOUND], told.exhibits[FOUND] = found, _tables(cells, "As it is")
    if trial:
        after, method = trial.after, trial.fitter.label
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

    def figures(measured: Rates) -> list[Figures]:
        selections = _selections(subject, measured)
        return [
            subject.of_cell(measured, group, place)
            | {name: _plain(values[group, subject.scored_classes[place]]) for name, values in selections.items()}
            for group, place in places
        ]

    places = np.argwhere(subject.scored).tolist()
    cells = figures(before)
    for cell, now in zip(cells, figures(after) if after else (), strict=False):
        cell["after"] = now
    for at, (group, place) in enumerate(places):
        class_ = subject.scored_classes[place]
        names = {"group": subject.groups.names[group], "class": subject.classes.names[class_]}
        sizes = {"size": int(subject.row_counts[group, class_]), "units": int(subject.unit_counts[group, class_])}
        cells[at] = names | sizes | cells[at]
    return sorted(cells, key=lambda cell: cell["difference_interval"][1])


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _selections(subject: RateSubject, measured: Rates) -> dict[str, np.ndarray]:
    """By group and class: how often it is the answer, and how often wrongly so, with the ratios between the groups."""
    sizes, judged = subject.row_counts, subject.scored.any(axis=1)
    said = Labels("", measured.predicted, list(subject.answer_names))
    wrongly_said = Labels("", np.where(said.codes == subject.classes.codes, -1, said.codes), said.values)
    totals = sizes.sum(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        selected = crosstab(subject.groups, said)[:, : sizes.shape[1]] / totals
        false_positives = crosstab(subject.groups, wrongly_said)[:, : sizes.shape[1]] / (totals - sizes)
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
    group, class_ = int(np.nanargmax(shares)), subject.classes.names[subject.scored_classes[place]]
    return (
        f"The group {shown(subject.groups.names[group])} gets other wrong answers, in the class {shown(class_)}.",
        f"Of 100 such people, {100 * shares[group]:.0f} are taken for "
        f"{shown(subject.answer_names[before.answers[place, answer]])}, against "
        f"{100 * subject.of_others(shares, group, int(place)):.0f} of the others.",
    )


def _tables(cells: list[Figures], when: str) -> list[Exhibit]:
    def number(value: float | None, form: str) -> str:
        return "" if value is None else f"{value:{form}}"

    right = [
        [
            cell["group"],
            cell["class"],
            f"{cell['size']:,}",
            with_interval(cell["difference"], cell["difference_interval"], "+z.2f"),
            with_interval(cell["rate"], cell["interval"]),
        ]
        for cell in cells
    ]
    selected = [
        [
            cell["group"],
            cell["class"],
            number(cell["selection_rate"], ".1%"),
            number(cell["impact_ratio"], ".2f"),
            number(cell["false_positive_rate"], ".1%"),
            number(cell["false_positive_ratio"], ".2f"),
        ]
        for cell in sorted(cells, key=lambda cell: (cell["class"], cell["group"]))
    ]
    return [
        Table(
            caption=f"{when}: the share that is classified rightly, with 95% intervals. Below 0 is served worse.",
            columns=["Group", "Class", "Rows", "Against the others", "Right"],
            rows=right,
        ),
        Table(
            caption=f"{when}: the share of a group that is given each answer, and that over the highest group's; then "
            "the share of its other classes that is given it wrongly, and that over the lowest group's. The advice "
            "does not rest on selection rates, which differ wherever the true classes do.",
            columns=["Group", "Answer", "Selection rate", "Impact ratio", "False positives", "Their ratio"],
            rows=selected,
        ),
    ]


def choices(classifiers: Mapping[str, Rates]) -> list[Exhibit]:
    rows, marks = [], []
    for name, each in classifiers.items():
        gap = with_interval(each.bias.value, each.bias.interval, ".3f")
        rows.append([name, gap, f"{each.accuracy[0]:.3f}", f"{each.worst[0]:.2f}"])
        marks.append(Mark.of(name, Estimate.of(each.accuracy)))
    columns = ["Classifier", "Gap", "Accuracy", "Worst group"]
    return [
        Table(caption="The choices, side by side.", columns=columns, rows=rows),
        Chart(caption="Accuracy, with its 95% interval.", marks=marks, from_zero=False),
    ]
