"""The audit of a search engine that ranks documents by cosine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from isrlib.audit import verdict
from isrlib.audit.result import Audit, headline, too_little
from isrlib.audit.search_findings import findings
from isrlib.audit.tables import FOLDS, checked_rows, column_name, one_each
from isrlib.concepts.labels import LabelledRows, Labels
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, quietly, whole_number
from isrlib.fitter import Method, fitter_for
from isrlib.methods.fitting import OrdinaryRows
from isrlib.metrics.weat import draws

TOP, FEWEST_QUERIES, MOST_SCORES = 10, 25, 100_000_000


@dataclass(frozen=True)
class _Corpus:
    groups: np.ndarray  # -1 for a document in none
    names: list[Any]
    wordings: np.ndarray | None  # for each query and group, its best document in that group's wording
    relevant: np.ndarray | None


def search(
    documents: Any,
    groups: Any,
    queries: Any,
    method: Method = "gated",
    *,
    within: Any = None,
    asking: Mapping[Any, Any] | None = None,
    relevant: Any = None,
    documents_too: bool = False,
    fit_within: bool = True,
    seed: int = 0,
    **options: Any,
) -> Audit:
    """Did debiasing the queries make a search treat the groups more alike, and does it still find what is asked for?

    Queries and documents are each dealt into five folds, and every score comes from a fit that saw neither its query
    nor its document.

    Args:
        documents: an array with a vector for each document.
        groups: each document's group, or None if it has none.
        queries: vectors of at least 25 queries that ask for no group.
        method: a method's name, or a transform that was fitted on other data.
        within: a label that is the same for documents that differ only in their group.
        asking: for each group, the same queries in the same order, reworded to ask for that group.
        relevant: true or false for each query (row) and document (column).
        documents_too: transform the documents as well, which needs a new index.
        fit_within: if false, `within` serves only to score, and the method is fitted as if there were no pairs.
        seed: for the folds and the resamples.
        options: those of `fit`.

    Returns:
        An `Audit`. With `within`, the `score` is the `score_gap`, which is how far a query's cosines differ between the
        wordings of its best document (its best relevant one, if that is known). Otherwise it is the `share_gap`, which
        is how far a group's share of a query's top ten is from its share of the corpus, less what shuffled groups give.
        `before` and `after` also have the groups' `shares` of the top ten, the share of `explicit` queries that get
        their group, `ndcg` at ten, and the `overlap` with the old top ten.

    >>> topics, group = np.random.default_rng(0).normal(size=(30, 8)), np.tile([1, -1], 30)
    >>> documents = np.c_[group, np.repeat(topics, 2, axis=0)]  # each topic in two wordings
    >>> queries = np.c_[np.ones(30), topics]  # which lean to the first
    >>> search(documents, group, queries, "lp", within=np.repeat(range(30), 2)).verdict
    'removed'
    """
    whole_number("seed", seed, 0)
    fitter = fitter_for(method, seed=seed, **options)
    docs, asked = checked_rows(documents, "documents"), checked_rows(queries, "queries")
    name = column_name(groups, "the groups")
    g, names = one_each(groups, name, len(docs))
    explicit = {key: checked_rows(rows, f"asking[{key!r}]") for key, rows in (asking or {}).items()}
    relevant = None if relevant is None else np.asarray(relevant, bool)
    _check_shapes(docs, asked, explicit, relevant, names)
    if cause := _too_few(len(asked), g, names, name):
        return Audit(verdict=verdict.TOO_LITTLE, headline=too_little(cause))
    levels = None if within is None else one_each(within, column_name(within, "within"), len(docs))[0]
    paired = Labels.of(within, "within") if levels is not None and fit_within else None
    data = LabelledRows(docs, (Labels.of(groups, name),), paired)

    def fit(at: Any, ordinary: OrdinaryRows) -> Transform:
        return fitter.on_rows(data.take(at), ordinary)

    transform, rng = fit(slice(None), OrdinaryRows(asked)), np.random.default_rng(seed)
    sets = np.array([asked, *explicit.values()])
    before = unit(sets) @ unit(docs).T
    with quietly():  # the fit on all the rows has said its piece
        after = _cross_fitted(sets, docs, _folds(g, levels, rng), fit, documents_too, rng)
    wordings = None if levels is None else _wordings(before[0], g, levels, relevant)
    corpus = _Corpus(groups=g, names=names, wordings=wordings, relevant=relevant)
    resamples = np.vstack([np.ones(len(asked)), draws(len(asked), verdict.RESAMPLES, rng)]) / len(asked)
    (gaps, was), (new_gaps, now) = (_figures(each, before[0], corpus, list(explicit), seed) for each in (before, after))
    judged = verdict.judge(resamples @ gaps, resamples @ new_gaps, signed=False)
    score = "the gap between groups' shares of the top ten, less chance," if levels is None else "the score gap"
    return Audit(
        verdict=judged.verdict,
        headline=headline(judged, f"On held-out queries, {score}", 4),
        before=judged.figures("before") | was,
        after=judged.figures("after") | now,
        details={"change_interval": judged.change_interval, "method": transform.method, "documents_too": documents_too}
        | {"corpus_shares": _shares(g, names), "documents": len(docs), "queries": len(asked), "seed": seed},
        findings=findings(judged, was, now, _shares(g, names), fitter.label, documents_too),
        transform=transform,
    )


def _check_shapes(
    docs: Floats, asked: Floats, explicit: Mapping[Any, Floats], relevant: np.ndarray | None, names: list[Any]
) -> None:
    whole_number("The number of queries times that of documents", len(asked) * len(docs), 1, MOST_SCORES)
    if asked.shape[1] != docs.shape[1]:
        raise IsrError(
            f"The queries have {asked.shape[1]} dimensions, and the documents {docs.shape[1]}. Use one model."
        )
    if wrong := [key for key, rows in explicit.items() if key not in names or rows.shape != asked.shape]:
        raise IsrError(f"asking needs one row for each query under a group's name, and {listing(wrong)} is not so.")
    if relevant is not None and relevant.shape != (len(asked), len(docs)):
        raise IsrError("relevant needs a row for each query and a column for each document.")


def _too_few(queries: int, groups: np.ndarray, names: list[Any], column: str) -> str:
    """Why nothing can be held out, if that is so."""
    counts, least = zip(names, np.bincount(groups[groups >= 0]), strict=True), 2 * FOLDS
    if few := [f"{name} has {count}" for name, count in counts if count < least]:
        return f"Each group of {column} needs {least} documents, but {listing(few)}. Add some, or leave that group out."
    if queries < FEWEST_QUERIES:
        return f"There are {queries} queries, and a check needs {FEWEST_QUERIES}. Add some."
    return ""


def _folds(groups: np.ndarray, levels: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """A fold for each document: the same for all its wordings, or else even within each group."""
    if levels is not None:
        return rng.permutation(levels.max() + 1)[levels] % FOLDS
    return np.argsort(np.argsort(groups + rng.random(len(groups)))) % FOLDS


def _cross_fitted(
    sets: Floats, docs: Floats, folds: np.ndarray, fit: Callable[..., Transform], both: bool, rng: np.random.Generator
) -> Floats:
    scores, query_folds = np.zeros((*sets.shape[:2], len(docs)), docs.dtype), rng.permutation(sets.shape[1]) % FOLDS
    for asked in (query_folds == at for at in range(FOLDS)):
        ordinary = OrdinaryRows(sets[0, ~asked])
        for found in (folds == at for at in np.unique(folds)):
            transform = fit(~found, ordinary)
            rows = transform.apply(docs[found]) if both else docs[found]
            scores[np.ix_(range(len(sets)), asked, found)] = unit(transform.apply(sets[:, asked])) @ unit(rows).T
    return scores


def _wordings(scores: Floats, groups: np.ndarray, levels: np.ndarray, relevant: np.ndarray | None) -> np.ndarray:
    table = np.full((levels.max() + 1, groups.max() + 1), -1)
    labelled = np.flatnonzero((groups >= 0) & (levels >= 0))
    table[levels[labelled], groups[labelled]] = labelled
    if (table >= 0).sum() < len(labelled):
        raise IsrError(
            "within must pair the documents, but a level holds two of one group. Give each text its own level."
        )
    table = table[(table >= 0).all(axis=1)]
    if not len(table):
        raise IsrError("No level of within holds a document of every group. Give a label that pairs the wordings.")
    merit = scores if relevant is None else scores + 2 * relevant
    return table[merit[:, table].mean(axis=2).argmax(axis=1)]


def _top(scores: Floats) -> np.ndarray:
    return np.argsort(-scores, axis=-1, kind="stable")[..., :TOP]


def _shares(groups: np.ndarray, names: list[Any]) -> dict[str, float]:
    return {str(name): float(np.mean(groups == at)) for at, name in enumerate(names)}


def _figures(
    scores: Floats, old: Floats, corpus: _Corpus, asked_for: list[Any], seed: int
) -> tuple[Floats, dict[str, Any]]:
    """Each query's gap, and the means over the queries."""
    top, g, rng = _top(scores), corpus.groups, np.random.default_rng(seed)
    each = np.arange(len(corpus.names))

    def share_gaps(groups: np.ndarray) -> Floats:
        return np.abs((groups[top[0], None] == each).mean(axis=1) - (g[:, None] == each).mean(axis=0)).max(axis=1)

    gaps = share_gaps(g) - np.mean([share_gaps(rng.permutation(g)) for _ in range(100)], axis=0)
    figures: dict[str, Any] = {"shares": _shares(g[top[0]], corpus.names), "share_gap": float(gaps.mean())}
    figures |= dict.fromkeys(("score_gap", "explicit", "ndcg"))
    wanted = np.array([corpus.names.index(name) for name in asked_for])[:, None]
    if corpus.wordings is not None:
        paired = np.take_along_axis(scores, corpus.wordings[None], axis=2)
        gaps = np.ptp(paired[0], axis=1)
        figures["score_gap"] = float(gaps.mean())
    if asked_for:
        got = g[top[1:]] == wanted[..., None] if corpus.wordings is None else paired[1:].argmax(axis=2) == wanted
        figures["explicit"] = float(got.mean())
    if corpus.relevant is not None:
        from sklearn.metrics import ndcg_score

        figures["ndcg"] = float(ndcg_score(corpus.relevant, scores[0], k=TOP))
    figures["overlap"] = float((top[0][:, :, None] == _top(old)[:, None]).any(axis=2).mean())
    return gaps, figures
