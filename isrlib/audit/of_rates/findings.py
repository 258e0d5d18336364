"""An audit of a classifier, or of its predictions, in plain words."""

from collections.abc import Mapping

import numpy as np

from isrlib.audit.exhibits import Chart, Exhibit, Mark, Table, with_interval
from isrlib.audit.of_rates.rates import Rates, RateSubject
from isrlib.audit.result import COST, FOUND, WORKED, Figures
from isrlib.audit.subject import Account
from isrlib.errors import shown


def account(
    subject: RateSubject, before: Rates, after: Rates | None, method: str, others: Mapping[str, Rates], details: Figures
) -> Account:
    """`others` are the other classifiers that were tried, by name."""
    cells = _cells(subject, before, after)
    paragraphs = {FOUND: _found(before, cells[0])}
    exhibits: dict[str, list[Exhibit]] = {FOUND: [_table(cells, "As it is")]}
    classifiers = {"As it is": before}
    if after:
        classifiers[f"{method}, retrained"] = after
        paragraphs[WORKED] = _worked(before, after, method)
        exhibits[WORKED] = [_table([cell | cell["after"] for cell in cells], f"With {method}")]
    classifiers |= others
    if len(classifiers) > 1:
        paragraphs[COST] = _cost(before, after)
        exhibits[COST] = _choices(classifiers)
    who = _who(cells[0])
    return Account(who=who, paragraphs=paragraphs, exhibits=exhibits, groups=cells, details=details)


def retrain(not_retrained: Rates | None) -> str:
    """The advice is on a classifier that is trained again. The same transform can ruin the old one."""
    told = "That is for a classifier trained again on the debiased vectors"
    if not_retrained is None:
        return f"{told}; the old one cannot read them."
    return (
        f"{told}; the old one would have an accuracy of {not_retrained.accuracy[0]:.3f} on them, and a gap of "
        f"{not_retrained.bias.value:.3f}."
    )


def _cells(subject: RateSubject, before: Rates, after: Rates | None) -> list[Figures]:
    """A record for each group in each class, beginning with the one that is most surely behind."""
    cells = []
    for group, place in np.argwhere(subject.scored).tolist():
        class_ = subject.scored_classes[place]
        cell = {
            "group": subject.groups.names[group],
            "class": subject.classes.names[class_],
            "size": int(subject.row_counts[group, class_]),
            "units": int(subject.unit_counts[group, class_]),
            **before.of_cell(group, place),
        }
        cells.append(cell | {"after": after.of_cell(group, place)} if after else cell)
    return sorted(cells, key=lambda cell: cell["difference_interval"][1])


def _who(cell: Figures) -> str:
    return (
        f"In the class {shown(cell['class'])}, the group {shown(cell['group'])} is classified rightly "
        f"{cell['rate']:.0%} of the time, against {cell['rate'] - cell['difference']:.0%} for the others."
    )


def _found(before: Rates, most_behind: Figures) -> str:
    who = _who(most_behind) if before.bias.is_clear else "No group is clearly served worse than another."
    return (
        f"{who} Of all rows, {before.accuracy[0]:.1%} are classified rightly. The gap is how far the groups differ in "
        "that share, in a typical class and with luck taken out: 0.10 is ten points."
    )


def _worked(before: Rates, after: Rates, method: str) -> str:
    return (
        f"With {method} the worst-served group is {shown(after.figures['worst_is'])}, which is classified rightly "
        f"{after.worst[0]:.0%} of the time. Before, it was {shown(before.figures['worst_is'])}, with "
        f"{before.worst[0]:.0%}."
    )


def _cost(before: Rates, after: Rates | None) -> str:
    rivals = (
        "Two other remedies change no vector. Reweighting trains so that every group and class count alike. A "
        "threshold for each group needs each person's group whenever it predicts, which may not be lawful."
    )
    if after is None:
        return rivals
    return f"Accuracy goes from {before.accuracy[0]:.3f} to {after.accuracy[0]:.3f}. {rivals}"


def _table(cells: list[Figures], when: str) -> Table:
    rows = [
        [
            cell["group"],
            cell["class"],
            f"{cell['size']:,}",
            with_interval(cell["difference"], cell["difference_interval"], "+z.2f"),
            with_interval(cell["rate"], cell["interval"]),
        ]
        for cell in cells
    ]
    caption = f"{when}: the share that is classified rightly, with 95% intervals. Below 0 is served worse."
    return Table(caption=caption, columns=["Group", "Class", "Rows", "Against the others", "Right"], rows=rows)


def _choices(classifiers: Mapping[str, Rates]) -> list[Exhibit]:
    rows = [
        [
            name,
            with_interval(each.bias.value, each.bias.interval, ".3f"),
            f"{each.accuracy[0]:.3f}",
            f"{each.worst[0]:.2f}",
        ]
        for name, each in classifiers.items()
    ]
    marks = []
    for name, each in classifiers.items():
        low, high = each.figures["accuracy_interval"]
        marks.append(Mark(label=name, value=each.figures["accuracy"], low=low, high=high))
    return [
        Table(
            caption="The choices, side by side.", columns=["Classifier", "Gap", "Accuracy", "Worst group"], rows=rows
        ),
        Chart(caption="Accuracy, with its 95% interval.", marks=marks, from_zero=False),
    ]
