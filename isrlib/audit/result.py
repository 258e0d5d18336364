"""What an audit returns."""

from dataclasses import dataclass, field
from typing import Any

from isrlib.audit.verdict import MEANINGS, TOO_LITTLE, Judgement
from isrlib.core.transform import Transform
from isrlib.errors import visible

FOUND, WORKED, COST, SIDE_EFFECTS, NEXT = (
    "What was found",
    "Did it work",
    "What it cost",
    "Side effects",
    "What to do next",
)


@dataclass(frozen=True)
class Audit:
    """Whether a method worked, judged on what it was not fitted on. Print it to read it.

    Attributes:
        verdict: `too little data`, `worse`, `no bias found`, `unchanged`, `removed`, `reversed` or `reduced`.
        headline: the verdict in one line, with its figures.
        before: the `score` behind the verdict and its 95% `interval`, and the audit's other figures.
        after: the same after debiasing.
        details: what else the audit measured, and on what.
        findings: paragraphs in plain words, by heading.
        transform: the method fitted on all the data, ready to use. None if there was too little to fit it on.
    """

    verdict: str
    headline: str
    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)
    transform: Transform | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints.

        Returns:
            The verdict, `before`, `after` and the details, in one dictionary.

        >>> list(isrlib.audit.words(example, ["gender", "career-family"]).to_dict())[:3]
        ['verdict', 'before', 'after']
        """
        return {"verdict": self.verdict, "before": self.before, "after": self.after, **self.details}

    def __str__(self) -> str:
        return visible("\n\n".join([self.headline, *(f"{title}: {text}" for title, text in self.findings.items())]))


def headline(judged: Judgement, score: str, decimals: int = 2) -> str:
    return (
        f"Verdict: {judged.verdict} ({MEANINGS[judged.verdict]}). {score} went from {judged.told('before', decimals)} "
        f"to {judged.told('after', decimals)}."
    )


def too_little(cause: str) -> str:
    return f"Verdict: {TOO_LITTLE}. {cause}"
