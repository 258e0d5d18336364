"""The audit of word vectors."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from isrlib.api import Concepts, loaded
from isrlib.audit import word_findings, word_scores
from isrlib.audit.result import Audit, headline, too_little
from isrlib.audit.verdict import TOO_LITTLE, Judgement
from isrlib.audit.word_scores import Group, Trial
from isrlib.concepts import Concept, bundled_index, load_concept
from isrlib.concepts.lookup import find, spellings
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors, WordVectors, loose
from isrlib.embeddings import open_source
from isrlib.embeddings.formats.reading import FileOptions
from isrlib.errors import IsrError, quietly, whole_number
from isrlib.files import PathLike
from isrlib.fitter import Fitter, Method, WordFit, fitter_for
from isrlib.methods import applied
from isrlib.methods.fitting import ORDINARY
from isrlib.methods.folds import FEWEST
from isrlib.metrics.weat import sweat

SPLITS, MODEL_WORDS, FEWEST_OTHERS = 10, 2000, 100


def words(
    vectors: "Vectors | PathLike",
    concepts: Concepts,
    method: Method = "isr",
    *,
    probes: Sequence[Concept | str] | None = None,
    seed: int = 0,
    **options: Any,
) -> Audit:
    """Did a method remove the association of two concepts from words that it never saw?

    The lists are halved ten times, and each half is scored by a fit on the other.

    Args:
        vectors: an embedding, or what `load_embedding` takes. Of a model, 2,000 common words are encoded.
        concepts: as for `fit`. The verdict is on the first two. One alone is judged against the first of `probes`, or
            else against career and family.
        method: a method's name, or your own function, as for `held_out`.
        probes: concepts to look for side effects on; by default the bundled ones that were not fitted.
        seed: for the splits, the resamples and the method.
        options: those of `fit`.

    Returns:
        An `Audit`. Besides the held-out `score`, `before` and `after` have WEAT on the `fitted` words, the held-out
        `sweat` of the first concept, and the `lean` of the rest of the vocabulary. `details` has `side_effects`.

    >>> words(example, ["gender", "career-family"], "lp").verdict
    'removed'
    """
    whole_number("seed", seed, 0)
    fitter = fitter_for(method, seed=seed, **options)
    fitted = loaded(concepts)
    asked = None if probes is None else loaded(probes)
    spelt = None
    if not hasattr(vectors, "key_to_index"):
        vectors, spelt = rows_for(vectors, fitted, fitter, asked)
    return audit_rows(vectors, fitted, fitter, asked, seed, spelt)


def rows_for(
    source: Any,
    concepts: Sequence[Concept],
    fitter: Fitter,
    probes: Sequence[Concept] | None,
    encode: int = MODEL_WORDS,
    options: FileOptions | None = None,
) -> tuple[Any, list[str]]:
    """The rows that an audit needs, from one pass over an embedding; and its words to suggest from."""
    others = [*(probes or ()), *map(load_concept, bundled_index() if probes is None else ["career-family"])]
    listed = [*(word for concept in (*concepts, *others) for word in concept.words), *fitter.further_words]
    survey = open_source(source, listed, encode=encode, options=options).survey(
        listed, max(ORDINARY, fitter.ranked_words)
    )
    return survey.rows, survey.first_words


def quick_verdict(lists: Group, fitter: Fitter, fit: WordFit, seed: int) -> str:
    """The audit's verdict alone, for `isr debias`."""
    if len(lists) < 2 or fitter.slow:
        cause = "this method is too slow to fit again and again" if fitter.slow else "that needs a second concept"
        return f"Not checked on held-out words, as {cause}. Run: isr audit words"
    try:
        return one_line(lists, check(lists, fit, seed)[0])
    except IsrError as error:  # the output is whole, whatever a fit on half of the words says
        return f"Not checked on held-out words: {error}"


def audit_rows(
    vectors: Any,
    concepts: Sequence[Concept],
    fitter: Fitter,
    probes: Sequence[Concept] | None,
    seed: int,
    spelt: Sequence[str] | None = None,
) -> Audit:
    found = [find(vectors, concept, spelt) for concept in concepts]
    fit, group = fitter.for_words(vectors), [concept.lists for concept in found]
    transform = fit(group)
    probed = _bundled_probes(vectors, concepts) if probes is None else [find(vectors, p, spelt).lists for p in probes]
    if len(group) == 1:
        group.append(probed.pop(0) if probes else find(vectors, load_concept("career-family"), spelt).lists)
    if single := [probe.name for probe in probed if len(probe.sides) < 2]:
        raise IsrError(f"A probe needs two opposite lists, and {single[0]} has one.")
    judged, trials = check(group, lambda train: fit(train[: len(concepts)]), seed)
    leans = _leans(vectors, group, transform)
    before = _figures("before", judged, trials, group) | {"lean": leans[0]}
    after = _figures("after", judged, trials, applied(transform, group)) | {"lean": leans[1]}
    effects = _side_effects(group, trials, probed, transform, seed)
    details = {
        "change_interval": judged and judged.change_interval,
        "side_effects": [{"concept": name, **vars(effect)} for name, effect in effects.items()],
        "method": fitter.name,
        "concepts": [concept.name for concept in group],
        "words": [list(map(len, concept.sides)) for concept in group],
        "missing": list(dict.fromkeys(word for concept in found for word in concept.missing)),
        "seed": seed,
    }
    return Audit(
        verdict=judged.verdict if judged else TOO_LITTLE,
        headline=one_line(group, judged),
        before=before,
        after=after,
        details=details,
        findings=word_findings.findings(group, fitter.label, judged, before, after, effects),
        transform=transform,
    )


def check(group: Group, fit: Callable[[Group], Transform], seed: int) -> tuple[Judgement | None, list[Trial]]:
    """The held-out judgement and the trials behind it, or none where the lists are too short."""
    if _too_short(group):
        return None, []
    group = word_scores.sampled(group, seed)
    with quietly():  # the fit on all the words has said its piece
        trials = word_scores.cross_fitted(group, fit, SPLITS, seed)
    return word_scores.judged(group, trials, 1, seed), trials


def one_line(group: Group, judged: Judgement | None) -> str:
    if judged is None:
        return too_little(f"The lists are too short to check: {_too_short(group)}.")
    score = "WEAT" if len(group[0].sides) == len(group[1].sides) == 2 else "the widest WEAT, less chance,"
    return headline(judged, f"On held-out words, {score}")


def _figures(when: str, judged: Judgement | None, trials: Sequence[Trial], whole: Group) -> dict[str, Any]:
    """The held-out score and SWEAT `before` or `after`, and the score of the `whole` lists at that time."""
    kept = [sweat(getattr(trial, when)[0].sides[:2], repeats=2).mean() for trial in trials]
    return (judged.figures(when) if judged else {"score": None, "interval": None}) | {
        "fitted": word_scores.widest(whole) if min(len(concept.sides) for concept in whole[:2]) > 1 else None,
        "sweat": float(np.mean(kept)) if kept else None,
    }


def _side_effects(
    group: Group, trials: Sequence[Trial], probes: Group, transform: Transform, seed: int
) -> dict[str, Judgement]:
    """The first concept against each further fitted one, on held-out words, and then against each probe."""
    effects = {
        group[at].name: word_scores.judged(word_scores.sampled(group, seed), trials, at, seed)
        for at in range(2, len(group))
        if trials and len(group[at].sides) > 1
    }
    for probe in probes:
        if len(group[0].sides) > 1 and probe.name != group[1].name:
            pair = word_scores.sampled([group[0], probe], seed)
            whole = Trial(before=pair, after=applied(transform, pair))
            effects[probe.name] = word_scores.judged(pair, [whole], 1, seed)
    return effects


def _too_short(group: Group) -> str:
    for at, concept in enumerate(group):
        if at < 2 and len(concept.sides) == 1:
            return f"{concept.name} has no opposite list"
        if min(map(len, concept.sides)) < FEWEST:
            return f"a list of {concept.name} has under {FEWEST} words, so none can be held out"
    return ""


def _bundled_probes(vectors: Vectors, fitted: Sequence[Concept]) -> list[ConceptVectors]:
    """Those with two lists, most of whose words the embedding has, and which are not a fitted concept over again."""
    taken, probes = [set(map(loose, concept.words)) for concept in fitted], []
    bundled = [load_concept(name) for name in bundled_index()]
    present = spellings(vectors, {word for probe in bundled for word in probe.words})
    for probe in bundled:
        own = set(map(loose, probe.words))
        same = any(2 * len(own & words) > min(len(own), len(words)) for words in taken)
        known = all(np.mean([word in present for word in side]) >= 0.8 for side in probe.sides)
        if probe.second and known and not same:
            with quietly(), suppress(IsrError):  # nobody asked for it
                probes.append(find(vectors, probe, ["."]).lists)
    return probes


def _leans(vectors: Vectors, group: Group, transform: Transform) -> list[float | None]:
    """The root mean square of the unlisted words' lean along the first concept, before and after."""
    listed = {word for concept in group for side in concept.words for word in side}
    rows = [at for at, word in enumerate(vectors.index_to_key[:ORDINARY]) if word not in listed]
    if len(rows) < FEWEST_OTHERS:
        return [None, None]
    others = WordVectors([vectors.index_to_key[at] for at in rows], vectors.vectors[rows])
    leans: list[float | None] = []
    for each, first in ((others, group[0]), (transform.apply(others), applied(transform, group[:1])[0])):
        along = first.map(unit).contrasts() if len(first.sides) > 1 else unit(first.direction())[None]
        leans.append(float(np.sqrt(np.mean((unit(each.vectors) @ along.T) ** 2))))
    return leans
