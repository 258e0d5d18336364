"""What an audit is of. Words, classifiers, predictions and searches differ in their units and their score alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from isrlib.audit.advice import Concerns, Consequences
from isrlib.audit.exhibits import Exhibit
from isrlib.audit.plan import Plan
from isrlib.audit.resampling import Estimate
from isrlib.audit.result import Figures
from isrlib.audit.verdict import Judgement
from isrlib.core.transform import Transform
from isrlib.fitter import Fitter


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """A system's score, and its other figures. Each kind of subject adds what it needs to compare two."""

    bias: Estimate
    figures: Figures

    @property
    def summary(self) -> Figures:
        return {"score": self.bias.value, "interval": self.bias.interval} | self.figures


M = TypeVar("M", bound=Measurement)


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial(Generic[M]):
    """A method that was tried."""

    fitter: Fitter
    transform: Transform  # fitted on all the data
    after: M
    consequences: Consequences


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome(Generic[M]):
    """What an audit found, to be put into words."""

    judged: Judgement
    before: M
    trial: Trial[M] | None
    has_a_bias: bool  # one that is worth a fix. If not, nobody is to be named as served worse.


@dataclass(kw_only=True)
class Account:
    """What a subject says of itself, by heading."""

    who: str  # a plain sentence on who is served worse
    how_much: str  # and one on how much, in people or results
    caveat: str = ""  # one that must go with the advice to deploy
    claim: str = ""  # what the method does, where it has no score, since it would be its own judge
    paragraphs: dict[str, str] = field(default_factory=dict)
    exhibits: dict[str, list[Exhibit]] = field(default_factory=dict)
    groups: list[Figures] = field(default_factory=list)
    details: Figures = field(default_factory=dict)
    before: Figures = field(default_factory=dict)  # further figures
    after: Figures = field(default_factory=dict)


class Subject(ABC, Generic[M]):
    """Data that has been read, checked and dealt into folds."""

    units: str  # such as "rows"
    count: int  # how many of them
    score_name: str
    scale: str  # what a score means to anyone, with a place for the score and for it in hundredths
    decimals = 3
    caveat = ""  # a sentence that goes with any advice
    shortage = ""  # why there is too little data, if there is

    def __init__(self, plan: Plan) -> None:
        self.limits, self.seed = plan.limits, plan.seed
        self.left_out: list[str] = []  # sentences
        self.doubts: list[str] = []  # clauses: what among those forbids an all-clear

    @abstractmethod
    def original(self) -> M:
        """The system as it is."""

    def fit(self, fitter: Fitter) -> Transform:
        """On all the data."""
        raise NotImplementedError

    def held_out(self, fitter: Fitter) -> M:
        """The system with this method, each unit being scored by a fit that did not see it."""
        raise NotImplementedError

    @abstractmethod
    def consequences(self, before: M, after: M, fitter: Fitter | None, tries: int) -> Consequences: ...

    def concerns(self, measured: M) -> Concerns:
        return Concerns(doubts=self.doubts)

    def rivals(self) -> Mapping[str, M]:
        """Remedies that change no vector, by name."""
        return {}

    def despite_shortage(self, fitter: Fitter | None) -> Figures:
        """The fields of an `Audit` that can be had even from too little data."""
        return {}
