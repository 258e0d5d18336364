"""One audit, whatever it is of: fit and score, judge, advise, and tell."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from isrlib.audit import advice, comparison, origin, verdict
from isrlib.audit.advice import Case
from isrlib.audit.exhibits import Chart, Command, Mark
from isrlib.audit.origin import Origin
from isrlib.audit.plan import ALL, NONE, Plan
from isrlib.audit.result import FOUND, LEFT_OUT, NEXT, ORDER, RECORD, WORKED, Audit, Audits
from isrlib.audit.subject import Account, M, Outcome, Subject, Trial
from isrlib.audit.verdict import Judgement
from isrlib.errors import IsrError, progress, quietly
from isrlib.fitter import Fitter

Teller = Callable[[Any, Outcome], Account]  # puts what was found of one kind of subject into words
_TO_DO = {
    advice.NOTHING_TO_FIX: "Change nothing.",
    advice.MORE_DATA: "Settle what is in doubt, and measure again before you rely on this.",
    advice.TRY_A_FIX: "Try a fix, and test it before you use it.",
    advice.DEPLOY: "Put the fix that we tried ({}) to use.",
    advice.DO_NOT_DEPLOY: "Do not use the fix that we tried ({}); look for another.",
}


def run(subject: Subject[M], tell: Teller, plan: Plan, source: Origin) -> Audit | Audits:
    source = replace(source, options={**plan.settings, **source.options})
    if subject.shortage:
        audit = _finished(_too_little(subject, plan), subject, None, plan, source)
        return Audits([audit]) if plan.several else audit
    before = subject.original()
    trials, refusals = _all_that_apply(subject, plan, before)
    tries = max(1, len(trials))
    audits = [_finished(_audit(subject, tell, before, trial, tries), subject, trial, plan, source) for trial in trials]
    audits = audits or [_finished(_audit(subject, tell, before, None, 1), subject, None, plan, source)]
    if not plan.several:
        return audits[0]
    audits.sort(key=comparison.rank)
    return Audits([_in_order(comparison.with_table(audits, subject, before, refusals)), *audits[1:]])


def advice_alone(subject: Subject[M], fitter: Fitter) -> str:
    """The first lines of the audit of one method, which is not tried where the advice would be the same without it."""
    if subject.shortage:
        return f"Advice: {advice.MORE_DATA}. {subject.shortage}"
    before = subject.original()
    needs_a_fix = advice.without_a_fix(before.bias, subject.concerns(before), subject.limits.max_bias)
    case = _case(subject, before, _tried(subject, fitter, before, 1) if needs_a_fix == advice.TRY_A_FIX else None, 1)
    advised = advice.advise(case)
    return f"Advice: {advised}. {advice.reason(case, advised)}\n{_headline(case.judged, subject, fitter.held_out)}"


def _tried(subject: Subject[M], fitter: Fitter, before: M, tries: int) -> Trial[M]:
    transform = subject.fit(fitter)
    with quietly():  # the fit on all the data has said its piece
        after = subject.held_out(fitter)
    consequences = subject.consequences(before, after, fitter, tries)
    return Trial(fitter=fitter, transform=transform, after=after, consequences=consequences)


def _all_that_apply(subject: Subject[M], plan: Plan, before: M) -> tuple[list[Trial[M]], dict[str, str]]:
    if not plan.several:
        return [_tried(subject, fitter, before, 1) for fitter in plan.fitters], {}
    trials, refusals = [], {}
    for fitter in progress(plan.fitters, desc="Methods"):
        try:
            with quietly():  # the table says how each did
                trials.append(_tried(subject, fitter, before, 1))
        except IsrError as error:
            refusals[fitter.name] = str(error)
    # Choosing the best of several flatters it, so its cost must be surer.
    weighed = [subject.consequences(before, trial.after, trial.fitter, len(trials)) for trial in trials]
    return [replace(trial, consequences=each) for trial, each in zip(trials, weighed, strict=True)], refusals


def _case(subject: Subject[M], before: M, trial: Trial[M] | None, tries: int) -> Case:
    judged, concerns = verdict.judge(before.bias, trial.after.bias if trial else None, tries), subject.concerns(before)
    if concerns.alarms and judged.verdict == verdict.NO_BIAS:
        judged = replace(judged, verdict=verdict.UNCHANGED if trial else verdict.BIAS_FOUND)
    return Case(
        judged=judged,
        consequences=trial.consequences if trial else None,
        limits=subject.limits,
        method=trial.fitter.label if trial else NONE,
        before=concerns,
        after=subject.concerns(trial.after) if trial and judged.helped else concerns,
        units=subject.units,
        count=subject.count,
    )


def _audit(subject: Subject[M], tell: Teller, before: M, trial: Trial[M] | None, tries: int) -> Audit:
    case = _case(subject, before, trial, tries)
    judged, advised = case.judged, advice.advise(case)
    has_a_bias = advised not in (advice.NOTHING_TO_FIX, advice.MORE_DATA)
    account = tell(subject, Outcome(judged=judged, before=before, trial=trial, has_a_bias=has_a_bias))
    summary = _summary(case, advised, account, subject.scale)
    reason = advice.reason(case, advised, " ".join(summary[:2]), account.claim)
    held_out = trial is None or trial.fitter.held_out
    if advised == advice.DEPLOY:
        reason = f"{reason} {account.caveat}".strip()
        if not held_out:
            reason += f" All this is so only if it was fitted on other {subject.units} than these."
    after = trial.after.summary | account.after if trial else {}
    if account.claim:
        judged = replace(judged, after=None, change_interval=None)
        after |= {"score": None, "interval": None}
    account.exhibits.setdefault(WORKED if judged.after else FOUND, []).insert(0, _chart(judged, subject, case.method))
    return Audit(
        advice=advised,
        summary=summary,
        reason=f"{reason} {subject.caveat}".strip(),
        verdict=judged.verdict,
        headline=_headline(judged, subject, held_out),
        before=before.summary | account.before,
        after=after,
        cost=asdict(trial.consequences.cost) | {"limit": subject.limits.max_cost} if trial else None,
        groups=account.groups,
        passed=advice.passes(case, advised),
        details={
            "method": trial.fitter.name if trial else NONE,
            "held_out": held_out,
            "change_interval": judged.change_interval,
            **account.details,
            "seed": int(subject.seed),
        },
        findings=account.paragraphs,
        exhibits=account.exhibits,
        transform=trial.transform if trial else None,
    )


def _summary(case: Case, advised: str, account: Account, scale: str) -> list[str]:
    """Who is served worse, by how much, and what to do."""
    before, to_do = case.judged.before, _TO_DO[advised].format(case.method)
    at_most = scale.format(score=before.reach, hundredths=100 * before.reach)
    if advised == advice.NOTHING_TO_FIX:
        return ["No group is served worse by enough to matter.", f"Any difference is at most {at_most}.", to_do]
    if advised == advice.MORE_DATA:
        doubt = _sentence(case.before.doubts[0]) if before.reach < case.limits.max_bias else ""
        return ["We cannot tell whether a group is served worse.", doubt or f"It could be by {at_most}.", to_do]
    if case.before.alarms and before.low < case.limits.max_bias:
        return [
            "The groups are served alike on the whole, but not everywhere.",
            _sentence(case.before.alarms[0]),
            to_do,
        ]
    return [account.who, account.how_much, to_do]


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _too_little(subject: Subject[M], plan: Plan) -> Audit:
    return Audit(
        advice=advice.MORE_DATA,
        summary=["We cannot tell whether a group is served worse.", "There is too little data.", "Add more."],
        reason=subject.shortage,
        verdict=verdict.TOO_LITTLE,
        headline=f"Verdict: {verdict.TOO_LITTLE}. {subject.shortage}",
        **subject.despite_shortage(plan.fitters[0] if len(plan.fitters) == 1 else None),
    )


def _finished(audit: Audit, subject: Subject[M], trial: Trial[M] | None, plan: Plan, source: Origin) -> Audit:
    """With what was left out, the next step and the record."""
    sentence, command = _next_step(audit.advice, trial, plan, source)
    record = source.record()
    closing = {LEFT_OUT: " ".join(subject.left_out) or "Nothing.", NEXT: sentence, RECORD: origin.told(record)}
    finished = replace(
        audit,
        left_out=list(subject.left_out),
        record=record,
        details=audit.details | {"next": command},
        findings=audit.findings | closing,
        exhibits=audit.exhibits | {NEXT: [Command(command)] if command else []},
    )
    return _in_order(finished)


def _in_order(audit: Audit) -> Audit:
    return replace(audit, findings={title: audit.findings[title] for title in ORDER if audit.findings.get(title)})


def _next_step(advised: str, trial: Trial[M] | None, plan: Plan, source: Origin) -> tuple[str, str]:
    """A sentence, and the command that goes with it. It never asks for what has just been tried."""
    if advised == advice.NOTHING_TO_FIX:
        return "Change nothing. To be told if that stops being right, put this in your tests:", source.gate()
    if advised == advice.MORE_DATA:
        return "Add what is lacking, and then measure again:", source.again(NONE)
    if advised == advice.DEPLOY and trial:
        commands = source.deploy(trial.fitter.name, trial.transform)
        return "Put the transform to use, and then check the system that you build on it:", commands
    if source.kind == "predictions":
        return "A fix needs the vectors that the model reads. With those, compare the remedies:", source.again(ALL)
    if plan.tried_all:
        return "None of these methods is safe within your limits. Keep the vectors, or loosen a limit knowingly.", ""
    return "Compare all the methods that apply:", source.again(ALL)


def _headline(judged: Judgement, subject: Subject[M], held_out: bool) -> str:
    before = judged.before.told(subject.decimals)
    if judged.after is None:
        how = "" if judged.verdict in (verdict.NO_BIAS, verdict.BIAS_FOUND) else ", by construction and with no score"
        return f"Verdict: {judged.verdict}{how}. As things are, {subject.score_name} is {before}."
    where = f"On held-out {subject.units}"
    if not held_out:
        where = f"The transform was fitted elsewhere, perhaps on these same {subject.units}. On them"
    return (
        f"Verdict: {judged.verdict} ({verdict.MEANINGS[judged.verdict]}). {where}, {subject.score_name} went from "
        f"{before} to {judged.after.told(subject.decimals)}."
    )


def _chart(judged: Judgement, subject: Subject[M], method: str) -> Chart:
    marks = [Mark.of("As it is", judged.before)]
    if judged.after:
        marks.append(Mark.of(f"With {method}", judged.after))
    caption = _sentence(f"{subject.score_name}, with its 95% interval. 0 is no bias")
    return Chart(caption=caption, marks=marks, limit=subject.limits.max_bias)
