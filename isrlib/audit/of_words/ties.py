"""The audit of word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from isrlib.audit.of_words import findings as word_findings
from isrlib.audit.of_words import scores as word_scores
from isrlib.audit.advice import Consequences, Cost, Limits
from isrlib.audit.origin import Origin, digest
from isrlib.audit.resampling import Estimate
from isrlib.audit.result import Audit, Audits, Figures
from isrlib.audit.skeleton import Methods, Plan, headline, run
from isrlib.audit.subject import Account, Measurement, Subject, Trial
from isrlib.audit.verdict import TOO_LITTLE, WORSE, Judgement, judge
from isrlib.audit.of_words.inputs import WordInputs, looked_up, survey_for, with_only
from isrlib.concepts import Concept, Concepts, loaded
from isrlib.concepts.lookup import ConceptLookup
from isrlib.concepts.splits import FEWEST, split_rows
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, Vectors, WordVectors, loose, take
from isrlib.errors import IsrError, listing, quietly, shown
from isrlib.files import PathLike
from isrlib.fitter import Fitter, WordFit
from isrlib.methods import applied
from isrlib.methods.fitting import ORDINARY

LIMITS = Limits(max_bias=0.2, max_cost=0.1)
SPLITS = 10
FEWEST_OTHERS, MOST_OTHERS = 100, 5000
DISTINCT = 0.5  # the SWEAT below which there is little to lose


def words(
    vectors: "Vectors | PathLike",
    concepts: Concepts,
    method: Methods = "isr",
    *,
    probes: Sequence[Concept | str] | None = None,
    only: Sequence[object] | str | None = None,
    max_bias: float | None = None,
    max_cost: float | None = None,
    spell_out: bool = False,
    seed: int = 0,
    **options: Any,
) -> Audit | Audits:
    """Did a method remove the association of two concepts from words that it never saw?

    The lists are halved ten times, and each half is scored by a fit on the other.

    Args:
        vectors: an embedding, or what `load_embedding` takes. Of a model, 2,000 common words are encoded.
        concepts: as for `fit`. The verdict is on the first two. One alone is judged against the first of `probes`, or
            else against career and family.
        method: a method's name, a fitted `Transform`, or your own function, as for `held_out`. `none` only measures. A
            list, or `all`, compares several.
        probes: concepts to look for side effects on; by default the bundled ones that were not fitted.
        only: which lists of the first concept count, by their headings or their numbers.
        max_bias: the WEAT that you can live with; 0.2 by default.
        max_cost: the share that a fix may lose of the first concept's SWEAT, or of the other words' similarities; 0.1
            by default. A projection means to lose the first, so raise this if the concept may go.
        spell_out: print sexual words, which are otherwise only marked.
        seed: for the splits, the resamples and the method.
        options: those of `fit`.

    Returns:
        An `Audit`, or for several methods a list with the best first. Besides the held-out `score`, `before` and
        `after` have WEAT on the `fitted` words, the held-out `sweat` of the first concept, and the `lean` of other
        words toward its held-out words. `details` has `side_effects`, which are held out too.

    >>> words(example, ["gender", "career-family"], "lp").verdict
    'removed'
    """
    plan = Plan(method, seed, **options)
    limits = LIMITS.unless(max_bias, max_cost)
    listed = loaded(concepts)
    if only is not None:
        listed[0] = with_only(listed[0], only)
    asked = None if probes is None else loaded(probes)
    if hasattr(vectors, "key_to_index"):
        name, inputs = "vectors", looked_up(cast(Vectors, vectors), listed, asked, None)
    else:
        survey = survey_for(vectors, listed, asked, plan.fitters)
        name, inputs = str(vectors), looked_up(survey.rows, listed, asked, survey.first_words)
    subject = Words(inputs, limits=limits, spell_out=spell_out, seed=seed, always_fitted=plan.always_fitted)
    settings = {"concepts": [concept.name for concept in listed], "method": plan.names, **options}
    return run(subject, plan, Origin(kind="words", inputs={name: subject.digest()}, options=settings, seed=seed))


def quick_verdict(vectors: Vectors, found: Sequence[ConceptLookup], fitter: Fitter, seed: int) -> str:
    """The audit's verdict alone, for `isr debias`."""
    if len(found) < 2 or fitter.slow:
        cause = "this method is too slow to fit again and again" if fitter.slow else "that needs a second concept"
        return f"Not checked on other words, as {cause}. Run: isr audit words"
    inputs = WordInputs(vectors=vectors, found=found, scored=[concept.lists for concept in found], probes=[])
    try:
        with quietly():  # the fit on all the words has said its piece
            also = [word for concept in fitter.also for word in concept.words]
            subject = Words(inputs, limits=LIMITS, spell_out=False, seed=seed, always_fitted=also)
            if subject.shortage:
                return f"Verdict: {TOO_LITTLE}. {subject.shortage}"
            judged = judge(subject.original().bias, subject.held_out(fitter).bias)
    except IsrError as error:  # the output is whole, whatever a fit on half of the words says
        return f"Not checked on other words: {error}"
    return headline(judged, subject, fitter.held_out)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ties(Measurement):
    side_effects: list[Estimate]  # the first concept's tie to each further concept and probe
    separation: Floats  # draws
    likeness_lost: float  # 1 less the correlation of other words' cosines with what they were
    leans: list[Estimate]  # for each list of the first concept, its held-out words' lean along the second


@dataclass(frozen=True, eq=False, kw_only=True)
class Round:
    """One fit, and what it makes of words that it did not see."""

    transform: Transform
    lists: ConceptSet
    probes: ConceptSet


class Words(Subject[Ties]):
    units = "words"
    decimals = 2

    def __init__(
        self, inputs: WordInputs, *, limits: Limits, spell_out: bool, seed: int, always_fitted: Sequence[str]
    ) -> None:
        super().__init__(limits, seed)
        self.inputs, self.spell_out = inputs, spell_out
        self.count = sum(len(concept.rows) for concept in inputs.scored[:2])
        self.is_signed = all(len(concept.sides) == 2 for concept in inputs.scored[:2])
        self.score_name = "WEAT" if self.is_signed else "the widest WEAT, less chance,"
        self._lists = word_scores.sampled([each.without(always_fitted) for each in inputs.scored], seed)
        self.shortage = _too_short(self._lists)
        self.missing = list(dict.fromkeys(word for concept in inputs.found for word in concept.missing))
        if self.missing:
            self.left_out.append(f"The embedding lacks {listing(self.missing)}.")
        if always_fitted:
            self.left_out.append("Every fit sees the words of also, so they take no part in any held-out score.")
        self._fits: dict[Fitter, WordFit] = {}

        listed = [*_words_of(inputs.scored), *always_fitted]
        spare = inputs.spare.without(always_fitted) if inputs.spare else None
        self._spare = spare if spare and min(map(len, spare.sides)) >= FEWEST else None
        self._listed = set(map(loose, [*listed, *_words_of([spare] if spare else [])]))
        self._probes = [
            probe.without(always_fitted)
            for probe in word_scores.sampled(inputs.probes, seed)
            if self._has_unseen_words(probe, listed if self._spare else always_fitted)
        ]
        self._further = [at for at in range(2, len(self._lists)) if len(self._lists[at].sides) > 1]
        self.side_effect_names = [self._lists[at].name for at in self._further] + [each.name for each in self._probes]

    def _has_unseen_words(self, probe: ConceptVectors, fitted: Sequence[str]) -> bool:
        usable = all(map(len, probe.without(fitted).sides))
        if not usable:
            self.left_out.append(f"Every word in a list of the probe {shown(probe.name)} is fitted.")
        return usable

    def digest(self) -> str:
        return digest(self.inputs.vectors.vectors[:ORDINARY], *(concept.rows for concept in self.inputs.scored))

    @cached_property
    def _others(self) -> WordVectors:
        """A sample of common words that no list names."""
        keys = self.inputs.vectors.index_to_key[:ORDINARY]
        unlisted = [word for word in keys if loose(str(word)) not in self._listed]
        return take(self.inputs.vectors, unlisted[:: 1 + (len(unlisted) - 1) // MOST_OTHERS or 1])

    @cached_property
    def _divisions(self) -> list[tuple[list[ConceptVectors], list[ConceptVectors]]]:
        """Each half of each split is fitted on in turn, so that every word is tested equally often."""
        splits = split_rows(self._lists, SPLITS, self.seed)
        return [division for first, second in splits for division in ((first, second), (second, first))]

    def _fit_on(self, concepts: ConceptSet, fitter: Fitter) -> Transform:
        if fitter not in self._fits:
            self._fits[fitter] = fitter.for_words(self.inputs.vectors)
        return self._fits[fitter](concepts[: len(self.inputs.found)])

    def fit(self, fitter: Fitter) -> Transform:
        return self._fit_on(self.inputs.scored, fitter)

    def original(self) -> Ties:
        nothing = Transform("none", self._lists[0].dim, steps=())
        return self._measure(lambda concepts: nothing)

    def held_out(self, fitter: Fitter) -> Ties:
        return self._measure(lambda concepts: self._fit_on(concepts, fitter))

    def _measure(self, fit: WordFit) -> Ties:
        """Every list of every score is new to the transform that moves it."""
        whole, seed = self._lists, self.seed
        rounds = [self._round(fit(train), train, test) for train, test in self._divisions]
        separation = word_scores.separation(whole[0], [each.lists[0] for each in rounds], seed)

        def tie_to(other: int) -> Estimate:
            parts = [(each.lists[0], each.lists[other]) for each in rounds]
            return word_scores.tie([whole[0], whole[other]], parts, seed)

        # Half of a short list gives a poor fit and a noisy direction. Spare words allow the whole fit to be probed.
        first, probing = whole[0], rounds
        if self._spare:
            first = self._spare
            probing = [self._round(fit(self.inputs.scored), self.inputs.scored, [first])]
        probed = []
        for at, probe in enumerate(self._probes):
            parts = [(each.lists[0], each.probes[at]) for each in probing if all(map(len, each.probes[at].sides))]
            probed.append(word_scores.tie([first, probe], parts, seed))
        lean, likeness = self._of_other_words(probing)
        return Ties(
            bias=tie_to(1),
            figures={"sweat": float(separation[0]), "lean": lean},
            side_effects=[*map(tie_to, self._further), *probed],
            separation=separation,
            likeness_lost=1 - likeness,
            leans=word_scores.leans_of_lists(whole[:2], [each.lists[:2] for each in rounds], seed),
        )

    def _round(self, transform: Transform, train: ConceptSet, test: ConceptSet) -> Round:
        fitted = _words_of(train[: len(self.inputs.found)])
        probes = [probe.without(fitted) for probe in self._probes]
        return Round(transform=transform, lists=applied(transform, test), probes=applied(transform, probes))

    def _of_other_words(self, rounds: Sequence[Round]) -> tuple[float | None, float]:
        """How far they lean toward the first concept's unseen words, and how well they keep their likeness."""
        if len(self._others.vectors) < FEWEST_OTHERS:
            return None, 1.0
        squares, likenesses = [], []
        for each in rounds:
            moved = unit(each.transform.apply(self._others).vectors)
            squares.append(word_scores.mean_square_lean(moved, each.lists[0]))
            likenesses.append(word_scores.likeness(unit(self._others.vectors), moved))
        return float(np.sqrt(np.maximum(np.nanmean(squares), 0))), float(np.mean(likenesses))

    def side_effects(self, before: Ties, after: Ties) -> list[tuple[str, Judgement]]:
        """With many probes one would look worse by chance, so each needs a clearer change."""
        pairs = zip(self.side_effect_names, before.side_effects, after.side_effects, strict=True)
        return [(name, judge(was, now, tries=len(self.side_effect_names))) for name, was, now in pairs]

    def consequences(self, before: Ties, after: Ties, tries: int) -> Consequences:
        name = shown(self._lists[0].name)
        cost = Cost(of="the likeness of other words", value=after.likeness_lost, at_most=after.likeness_lost)
        if before.separation[0] >= DISTINCT:
            lost = (before.separation - after.separation) / before.separation[0]
            of_concept = Cost.from_draws(f"what tells the lists of {name} apart", lost, tries)
            cost = max(of_concept, cost, key=lambda each: each.at_most)
        harms = [
            f"the tie of {name} to {shown(other)} clearly grows"
            for other, judged in self.side_effects(before, after)
            if judged.verdict == WORSE
        ]
        if before.figures["lean"] and after.figures["lean"] > word_findings.GREW * before.figures["lean"]:
            harms.append(f"other words lean further to a side of {name}")
        return Consequences(cost, harms)

    def account(self, judged: Judgement, before: Ties, trial: Trial[Ties] | None) -> Account:
        account = word_findings.account(self, judged, before, trial)
        fitted = self._on_fitted_words(trial.transform if trial else None)
        return replace(account, details=account.details | self._details(), before=fitted[0], after=fitted[1])

    def _on_fitted_words(self, transform: Transform | None) -> tuple[Figures, Figures]:
        scored = self.inputs.scored
        if min(len(concept.sides) for concept in scored[:2]) < 2:
            return {"fitted": None}, {"fitted": None}
        after = word_scores.widest(applied(transform, scored)) if transform else None
        return {"fitted": word_scores.widest(scored)}, {"fitted": after}

    def _details(self) -> Figures:
        return {
            "concepts": [concept.name for concept in self.inputs.scored],
            "words": [list(map(len, concept.sides)) for concept in self.inputs.scored],
            "missing": self.missing,
        }

    def despite_shortage(self, fitter: Fitter | None) -> Figures:
        transform = self.fit(fitter) if fitter else None
        unmeasured = dict.fromkeys(("score", "interval", "sweat", "lean"))
        before, after = self._on_fitted_words(transform)
        details: Figures = {"method": fitter.name if fitter else "none", "change_interval": None, "side_effects": []}
        return {
            "before": unmeasured | before,
            "after": unmeasured | after,
            "details": details | self._details() | {"seed": int(self.seed)},
            "findings": word_findings.unchecked(before["fitted"], after["fitted"]),
            "transform": transform,
        }


def _too_short(concepts: ConceptSet) -> str:
    advice = f"A check needs {FEWEST} words in each of two opposite lists, and twenty or more make it sharp."
    for at, concept in enumerate(concepts):
        if at < 2 and len(concept.sides) == 1:
            return f"The lists are too short to check: {concept.name} has no opposite list. {advice}"
        if min(map(len, concept.sides)) < FEWEST:
            return f"The lists are too short to check: a list of {concept.name} has under {FEWEST} words. {advice}"
    return ""


def _words_of(concepts: ConceptSet) -> list[str]:
    return [word for concept in concepts for side in concept.words for word in side]
