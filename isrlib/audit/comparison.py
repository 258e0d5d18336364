"""Several methods in one table, beside the remedies that change no vector."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from isrlib.audit.advice import BEST_FIRST
from isrlib.audit.exhibits import Table, with_interval
from isrlib.audit.result import COMPARED, LEFT_OUT, Audit
from isrlib.audit.subject import M, Subject
from isrlib.audit.verdict import judge
from isrlib.errors import shown
from isrlib.methods import label_of


def rank(audit: Audit) -> tuple[int, bool, bool, float]:
    """The best advice comes first; then what passes the gate, what is affordable, and what leaves the least bias."""
    too_dear = audit.cost is not None and audit.cost["at_most"] > audit.cost["limit"]
    left = abs(audit.after["score"] or 0) + (audit.after.get("spread") or 0)
    return BEST_FIRST.index(audit.advice), not audit.passed, too_dear, left


def with_table(audits: Sequence[Audit], subject: Subject[M], before: M, refusals: Mapping[str, str]) -> Audit:
    """The first of the audits, with a table of them all."""
    form = f"z.{subject.decimals}f"
    rows = [["As it is", "", with_interval(before.bias.value, before.bias.interval, form), "", ""]]
    tried = [audit for audit in audits if audit.cost]
    for audit in tried:
        score, ends = audit.after["score"], audit.after["interval"]
        bias = with_interval(score, ends, form) if ends else "no score"
        cost = "{value:z.3f} (up to {at_most:z.3f})".format(**audit.cost or {})
        rows.append([label_of(audit.details["method"]), audit.advice, bias, cost, audit.verdict])
    for name, rival in subject.rivals().items():
        bias = with_interval(rival.bias.value, rival.bias.interval, form)
        cost = "{value:z.3f} (up to {at_most:z.3f})".format(**vars(subject.consequences(before, rival, None, 1).cost))
        rows.append([name, "a rival", bias, cost, judge(before.bias, rival.bias).verdict])
    table = Table(
        caption=f"The bias that each leaves ({subject.score_name}, with its 95% interval), and what it costs.",
        columns=["Method", "Advice", "Bias", "Cost", "Verdict"],
        rows=rows,
    )
    best = audits[0]
    text = "No method could be tried."
    if tried:
        text = f"The best advice is first, and the rest of this report is on {label_of(best.details['method'])}."
    if len(tried) > 1:
        text += (
            f" The best of {len(tried)} is partly the luckiest, so each had to pass a test {len(tried)} times as strict"
            " as one alone would. Even so, expect a little less of it than its figures show."
        )
    left_out = [*best.left_out, *(_refused(name, why) for name, why in refusals.items())]
    return replace(
        best,
        left_out=left_out,
        findings=best.findings | {COMPARED: text, LEFT_OUT: " ".join(left_out) or "Nothing."},
        exhibits=best.exhibits | {COMPARED: [table]},
    )


def _refused(name: str, why: str) -> str:
    """The first sentence gives the cause. The rest is advice to someone who asked for that method alone."""
    cause = why.partition(". ")[0].removeprefix(f"{name} ").rstrip(".")
    return f"{shown(name)} does not apply ({cause})."
