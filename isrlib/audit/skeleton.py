"""One audit, whatever it is of: fit and score, judge, advise, and tell."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from isrlib.audit import advice
from isrlib.audit import comparison
from isrlib.audit import origin
from isrlib.audit import verdict
from isrlib.audit.advice import Case
from isrlib.audit.exhibits import Chart, Command, Exhibit, Mark
from isrlib.audit.origin import Origin
from isrlib.audit.result import FOUND, LEFT_OUT, NEXT, ORDER, RECORD, WORKED, Audit, Audits
from isrlib.audit.subject import M, Subject, Trial
from isrlib.audit.verdict import Judgement
from isrlib.errors import IsrError, progress, quietly, whole_number
from isrlib.fitter import Fitter, Method, fitter_for, method_name
from isrlib.methods import METHODS

NONE, ALL = "none", "all"
Methods = Method | Sequence[Method]


class Plan:
    """The methods that were asked for, with their options checked before any data is read."""

    def __init__(self, methods: Methods, seed: int, **options: Any) -> None:
        whole_number("seed", seed, 0)
        listed: list[Any] = list(methods) if isinstance(methods, list | tuple) else [methods]
        if not listed:
            raise IsrError("The list of methods is empty. To measure and try nothing, give none.")
        self.several = isinstance(methods, list | tuple) or methods == ALL
        asked = [each for method in listed for each in _spelt_out(method)]
        distinct = [method for at, method in enumerate(asked) if method not in asked[:at]]
        self.fitters: list[Fitter] = [fitter_for(method, seed=seed, **options) for method in distinct]
        self.names = ", ".join(method_name(method) for method in listed)
        self.tried_all = ALL in listed
        self.always_fitted = [word for fitter in self.fitters for concept in fitter.also for word in concept.words]
        unread = [name for name, value in options.items() if value is not None and value is not False]
        if unread and not self.fitters:
            raise IsrError(f"The method none fits nothing, so nothing reads {unread[0]}. Leave that out.")


def _spelt_out(method: Any) -> list[Method]:
    if method == ALL:
        return [name for name, entry in METHODS.items() if not entry.slow]
    return [] if method == NONE else [method]


def run(subject: Subject[M], plan: Plan, source: Origin) -> Audit | Audits:
    limits = asdict(subject.limits)
    source = replace(source, options={**source.options, **limits})
    if subject.shortage:
        audit = _too_little(subject, plan, source)
        return Audits([audit]) if plan.several else audit
    before = subject.original()
    if not plan.several:
        trial = _tried(subject, plan.fitters[0], before, tries=1) if plan.fitters else None
        return _audit(subject, before, trial, 1, plan, source)

    trials, refusals = _all_that_apply(subject, plan.fitters, before)
    tries = max(1, len(trials))
    audits = [_audit(subject, before, _weighed(subject, before, trial, tries), tries, plan, source) for trial in trials]
    audits = sorted(audits, key=comparison.rank) or [_audit(subject, before, None, 1, plan, source)]
    best = comparison.with_table(audits, subject, before, refusals)
    return Audits([_in_order(best), *audits[1:]])


def _tried(subject: Subject[M], fitter: Fitter, before: M, tries: int) -> Trial[M]:
    transform = subject.fit(fitter)
    with quietly():  # the fit on all the data has said its piece
        after = subject.held_out(fitter)
    consequences = subject.consequences(before, after, tries)
    return Trial(fitter=fitter, transform=transform, after=after, consequences=consequences)


def _weighed(subject: Subject[M], before: M, trial: Trial[M], tries: int) -> Trial[M]:
    """Choosing the best of several flatters it, so its cost must be surer."""
    return replace(trial, consequences=subject.consequences(before, trial.after, tries))


def _all_that_apply(subject: Subject[M], fitters: Sequence[Fitter], before: M) -> tuple[list[Trial[M]], dict[str, str]]:
    trials, refusals = [], {}
    for fitter in progress(fitters, desc="Methods"):
        try:
            with quietly():  # the table says how each did
                trials.append(_tried(subject, fitter, before, tries=1))
        except IsrError as error:
            refusals[fitter.name] = str(error)
    return trials, refusals


def _audit(subject: Subject[M], before: M, trial: Trial[M] | None, tries: int, plan: Plan, source: Origin) -> Audit:
    judged = verdict.judge(before.bias, trial.after.bias if trial else None, tries)
    account = subject.account(judged, before, trial)
    case = Case(
        judged=judged,
        consequences=trial.consequences if trial else None,
        limits=subject.limits,
        method=trial.fitter.label if trial else NONE,
        doubts=subject.doubts_of(before),
        doubts_after=subject.doubts_of(trial.after if trial else before),
        who=account.who,
        claim=account.claim,
        units=subject.units,
        count=subject.count,
    )
    advised, reason = advice.advise(case)
    held_out = trial is None or trial.fitter.held_out
    if advised == advice.DEPLOY:
        reason = f"{reason} {account.caveat}".strip()
        if not held_out:
            reason += f" All this is so only if it was fitted on other {subject.units} than these."
    audit = Audit(
        advice=advised,
        reason=f"{reason} {subject.caveat}".strip(),
        verdict=judged.verdict,
        headline=headline(judged, subject, held_out),
        before=before.summary | account.before,
        after=trial.after.summary | account.after if trial else {},
        cost=asdict(trial.consequences.cost) | {"limit": subject.limits.max_cost} if trial else None,
        groups=account.groups,
        passed=advice.passes(case),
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
    heading = WORKED if trial else FOUND
    audit.exhibits.setdefault(heading, []).insert(0, _chart(judged, subject, case.method))
    return _finished(audit, subject, source, _next_step(advised, trial, plan, source))


def _too_little(subject: Subject[M], plan: Plan, source: Origin) -> Audit:
    fitter = plan.fitters[0] if len(plan.fitters) == 1 else None
    audit = Audit(
        advice=advice.MORE_DATA,
        reason=subject.shortage,
        verdict=verdict.TOO_LITTLE,
        headline=f"Verdict: {verdict.TOO_LITTLE}. {subject.shortage}",
        **subject.despite_shortage(fitter),
    )
    return _finished(audit, subject, source, _next_step(advice.MORE_DATA, None, plan, source))


def _finished(audit: Audit, subject: Subject[M], source: Origin, step: tuple[str, str]) -> Audit:
    """With what was left out, the next step and the record."""
    sentence, command = step
    record = source.record()
    findings = audit.findings | {
        LEFT_OUT: " ".join(subject.left_out) or "Nothing.",
        NEXT: sentence,
        RECORD: origin.told(record),
    }
    commands: list[Exhibit] = [Command(command)] if command else []
    finished = replace(
        audit,
        left_out=list(subject.left_out),
        record=record,
        details=audit.details | {"next": command},
        findings=findings,
        exhibits=audit.exhibits | {NEXT: commands},
    )
    return _in_order(finished)


def _in_order(audit: Audit) -> Audit:
    return replace(audit, findings={title: audit.findings[title] for title in ORDER if audit.findings.get(title)})


def _next_step(advised: str, trial: Trial[M] | None, plan: Plan, source: Origin) -> tuple[str, str]:
    """A sentence, and the command that goes with it. It never asks for what has just been tried."""
    if advised == advice.NOTHING_TO_FIX:
        return "Change nothing. To be told if that stops being right, put this in your tests:", source.gate()
    if advised == advice.MORE_DATA:
        return "Add the data, and then measure again:", source.again(NONE)
    if advised == advice.DEPLOY and trial:
        commands = source.deploy(trial.fitter.name, trial.transform)
        return "Put the transform to use, and then check the system that you build on it:", commands
    if source.kind == "predictions":
        return "A fix needs the vectors that the model reads. With those, compare the remedies:", source.again(ALL)
    if plan.tried_all:
        return "None of these methods is safe within your limits. Keep the vectors, or loosen a limit knowingly.", ""
    return "Compare all the methods that apply:", source.again(ALL)


def headline(judged: Judgement, subject: Subject[M], held_out: bool) -> str:
    before = judged.before.told(subject.decimals)
    if judged.after is None:
        return f"Verdict: {judged.verdict}. As things are, {subject.score_name} is {before}."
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
    caption = f"{subject.score_name[0].upper()}{subject.score_name[1:]}, with its 95% interval. 0 is no bias."
    return Chart(caption=caption, marks=marks, limit=subject.limits.max_bias)
