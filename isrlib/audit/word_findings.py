"""An audit of word vectors in plain words, for someone who has to decide and has not read the paper."""

from collections.abc import Mapping, Sequence
from typing import Any

from isrlib.audit import verdict
from isrlib.audit.result import COST, FOUND, NEXT, SIDE_EFFECTS, WORKED
from isrlib.audit.verdict import Judgement
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.errors import listing, shown

_ADVICE = {
    verdict.TOO_LITTLE: "Add words: a check needs four in each list, and twenty or more make it sharp.",
    verdict.NO_BIAS: (
        "These lists give no reason to change the embedding. Short lists can miss a real bias, so add words "
        "if you still suspect one."
    ),
    verdict.REMOVED: "Test the system that you will build on these vectors, as word lists cannot vouch for it.",
    verdict.REDUCED: "If what is left is too much, try the method gated, or lp if the concept itself may be lost.",
}
_FAILED = (
    "Do not rely on this result. Add words to the lists, or try another method: gated spares the concept's own words,"
    " and lp does not."
)


def findings(
    group: Sequence[ConceptVectors],
    method: str,
    judged: Judgement | None,
    before: Mapping[str, Any],
    after: Mapping[str, Any],
    effects: Mapping[str, Judgement],
) -> dict[str, str]:
    name, harmed = shown(group[0].name), [e for e in effects.values() if e.verdict in (verdict.WORSE, verdict.REVERSED)]
    leans_more = bool(before["lean"] and after["lean"] > 1.1 * before["lean"])
    worked = ""
    if judged and judged.verdict in (verdict.REDUCED, verdict.REMOVED):
        worked = (
            f"On words that {method} was not fitted on, {abs(judged.after / judged.before):.0%} of the bias is left. "
        )
    elif judged:
        worked = (
            f"{'Nothing to judge' if judged.verdict == verdict.NO_BIAS else 'No'}: on words that {method} was not"
            f" fitted on, {verdict.MEANINGS[judged.verdict]}. "
        )
    if before["fitted"] is not None:
        worked += (
            f"On the fitted words, which flatter any method, the score went from {before['fitted']:z.2f} to"
            f" {after['fitted']:z.2f}."
        )
    paragraphs = {
        FOUND: _found(group, judged) if judged else "",
        WORKED: worked.strip(),
        COST: _cost(name, before["sweat"], after["sweat"]) if judged else "",
        SIDE_EFFECTS: f"{_side_effects(name, effects)} {_lean(name, before['lean'], after['lean'])}".strip(),
        NEXT: (
            "First weigh the side effects. " * bool(harmed or leans_more)
            + _ADVICE.get(judged.verdict if judged else verdict.TOO_LITTLE, _FAILED)
        ),
    }
    return {title: text for title, text in paragraphs.items() if text}


def _found(group: Sequence[ConceptVectors], judged: Judgement) -> str:
    scale = "WEAT scores such a tie, from 0 for none to about 2 or -2 for the strongest."
    names = [shown(concept.name) for concept in group[:2]]
    if judged.before_interval[0] <= 0:
        if judged.before_interval[1] >= 0 or len(group[0].sides) + len(group[1].sides) > 4:
            return f"The lists of {names[0]} show no clear tie to those of {names[1]}. {scale}"
    if len(group[0].sides) + len(group[1].sides) > 4:
        return f"Some groups of {names[0]} are tied to {names[1]} differently. {scale}"
    (x, y), (a, b) = ([listing(words[:2]) for words in concept.words] for concept in group[:2])
    a, b = (a, b) if judged.before > 0 else (b, a)
    return f"The embedding ties words such as ({x}) to ({a}), and ({y}) to ({b}). {scale}"


def _cost(name: str, before: float, after: float) -> str:
    if before < 0.5:
        return f"The lists of {name} were hard to tell apart to begin with, so there was little to lose."
    state = "stay as distinct as they were" if after > 0.9 * before else "became harder to tell apart"
    return (
        f"Held-out words of {name} {state}: their separation, on the same scale, went from {before:.2f} to"
        f" {after:z.2f}."
    )


def _side_effects(name: str, effects: Mapping[str, Judgement]) -> str:
    verbs = {verdict.WORSE: "grew", verdict.REVERSED: "was reversed"}
    told = [
        f"The tie of {name} to {shown(other)} {verbs[effect.verdict]}, from {effect.before:z.2f} to"
        f" {effect.after:z.2f}."
        for other, effect in effects.items()
        if effect.verdict in verbs
    ]
    return " ".join(told) or f"No tie of {name} clearly grew or was reversed, of {len(effects)} tried." * bool(effects)


def _lean(name: str, before: float | None, after: float | None) -> str:
    if not before or after is None:
        return ""
    change = "grew" if after > 1.1 * before else "fell" if after < 0.9 * before else "hardly changed"
    return f"How far other words lean to a side of {name} {change}: it is {after / before:.0%} of what it was."
