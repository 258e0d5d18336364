"""The audit of a search engine that ranks documents by cosine."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isrlib.audit import resampling
from isrlib.audit.of_search import cost as search_cost
from isrlib.audit.of_search import findings as search_findings
from isrlib.audit.of_search import tilt
from isrlib.audit.advice import Consequences, Cost, Limits, clearly_fell
from isrlib.audit.of_search.index import TOP, Index, checked_index
from isrlib.audit.origin import Origin, digest
from isrlib.audit.of_search.ranking import Engine, Results, best_of
from isrlib.audit.result import Audit, Audits, Figures
from isrlib.audit.of_search.shares import Shares
from isrlib.audit.skeleton import Methods, Plan, run
from isrlib.audit.subject import Account, Measurement, Subject, Trial
from isrlib.audit.tables import Only
from isrlib.audit.units import FOLDS, first_rows
from isrlib.audit.verdict import Judgement
from isrlib.concepts.labels import LabelledRows, Labels, balanced_sample
from isrlib.core.text_rule import SWAPPED
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import listing, progress
from isrlib.fitter import Fitter, for_a_search
from isrlib.methods.fitting import OrdinaryRows

LIMITS = Limits(max_bias=0.05, max_cost=0.05)
MOST_TO_FIT = 10_000  # documents


def search(
    documents: ArrayLike,
    groups: ArrayLike,
    queries: ArrayLike,
    method: Methods = "gated",
    *,
    within: ArrayLike | None = None,
    asking: Mapping[Hashable, ArrayLike] | None = None,
    relevant: ArrayLike | None = None,
    ids: ArrayLike | None = None,
    only: Only = None,
    top: int = TOP,
    documents_too: bool = False,
    fit_within: bool = True,
    max_bias: float | None = None,
    max_cost: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Audit | Audits:
    """Did debiasing the queries make a search treat the groups more alike, and does it still find what is asked for?

    Queries and documents are each dealt into five folds, and every score comes from a fit that saw neither its query
    nor its document. A projection that is fitted here keeps each vector's length, so that scores keep their scale.

    Args:
        documents: an array with a vector for each document.
        groups: each document's group, or None if it has none. Several columns are crossed.
        queries: vectors of queries that ask for no group: at least 25, or with `within` any number.
        method: as for `classifier`: a name, a `Transform`, your own function, `none`, `all`, or a list.
        within: a label that is the same for documents that differ only in their group.
        asking: for each group, the same queries in the same order, reworded to ask for that group.
        relevant: true or false for each query (row) and document (column). It may be a sparse matrix.
        ids: the source of each document. Chunks with one id count as one, and share a fold; so do exact copies.
        only: the groups that count. Other documents are still searched.
        top: how many results of each query count.
        documents_too: transform the documents as well, which needs a new index.
        fit_within: if false, `within` serves only to score, and the method is fitted as if there were no pairs.
        max_bias: the score that you can live with; 0.05 by default.
        max_cost: the nDCG that a fix may lose, or without `relevant` the order inside each group; 0.05 by default.
        seed: for the folds and the resamples.
        options: those of `fit`.

    Returns:
        An `Audit`, or for several methods a list with the best first. With `within`, the `score` is the `tilt`, or how
        much higher one group's wording scores, in standard deviations of the query's scores. Beside it are the `spread`
        between wordings, and the `score_gap` in cosines on each query's best text. Without `within` the score is of the
        groups' `shares` of the top results. `before` and `after` also have the share of `explicit` queries that get
        their group, `ndcg`, the `overlap` with the old results, and the mean `best_score`.

    >>> topics, group = np.random.default_rng(0).normal(size=(30, 8)), np.tile([1, -1], 30)
    >>> documents = np.c_[group, np.repeat(topics, 2, axis=0)]  # each topic in two wordings
    >>> queries = np.c_[np.ones(30), topics]  # which lean to the first
    >>> search(documents, group, queries, "lp", within=np.repeat(range(30), 2)).verdict
    'removed'
    """
    plan = Plan(method, seed, **options)
    limits = LIMITS.unless(max_bias, max_cost)
    index = checked_index(
        documents, groups, queries, within=within, asking=asking, relevant=relevant, ids=ids, only=only, top=top
    )
    subject = Search(index, documents_too=documents_too, fit_within=fit_within, limits=limits, seed=seed)
    inputs = {"documents and groups": digest(index.documents, index.groups.codes), "queries": digest(index.queries)}
    settings = {"method": plan.names, "only": only, "top": top, "documents_too": documents_too, **options}
    return run(subject, plan, Origin(kind="search", inputs=inputs, options=settings, seed=seed))


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking(Measurement):
    groups: list[Figures]
    worst: Floats  # draws of how well the worst-served group is served
    best_gaps: Floats | None
    quality: Floats  # draws of nDCG, or of the order inside the groups
    explicit: Floats | None  # draws of the share of the queries that ask for a group and get it


class Search(Subject[Ranking]):
    units = "queries"

    def __init__(self, index: Index, *, documents_too: bool, fit_within: bool, limits: Limits, seed: int) -> None:
        super().__init__(limits, seed)
        self.index, self.documents_too, self._fit_within = index, documents_too, fit_within
        self.count, self.shortage = len(index.queries), index.shortage
        self.left_out, self.doubts = list(index.left_out), list(index.doubts)
        self.score_name = "the gap in the groups' shares of the results" if index.levels is None else "the tilt"
        self.facts: Figures = {}  # for the details
        if self.shortage:
            return

        rng = np.random.default_rng(seed)
        self._document_folds = self._deal_documents(rng)
        self._query_folds = rng.permutation(len(index.queries)) % FOLDS
        self._query_weights = resampling.weights(len(index.queries), rng)
        self._original = Engine(index.documents)
        self._parts = self._divide()
        self._tilt = None if index.levels is None else self._paired()
        self._note_limits()

    def _deal_documents(self, rng: np.random.Generator) -> np.ndarray:
        """A fold for each document: the same for a whole unit, and without pairs even within each group."""
        index = self.index
        if index.levels is not None:
            return rng.permutation(index.units.max() + 1)[index.units] % FOLDS
        group_of_unit = index.groups.codes[first_rows(index.units)]
        shuffled_within_groups = np.argsort(group_of_unit + rng.random(len(group_of_unit)))
        return np.argsort(shuffled_within_groups)[index.units] % FOLDS

    def _divide(self) -> list[np.ndarray]:
        """The parts that are ranked apart: the documents of each group, and those of none."""
        codes = self.index.groups.codes
        return [np.flatnonzero(codes == code) for code in np.unique(codes)]

    @cached_property
    def _shares(self) -> Shares:
        index = self.index
        units = index.units if index.levels is None else np.arange(len(index.units))
        return Shares(index.groups, units, self._query_weights, self.seed)

    def _paired(self) -> tilt.Tilt:
        index = self.index
        texts = tilt.nearest_texts(index.documents, index.wordings, index.queries, index.relevant)
        query_weights = None if index.has_few_queries else self._query_weights
        return tilt.Tilt(index.wordings[texts], index.units, query_weights, self.seed)

    def _note_limits(self) -> None:
        index = self.index
        if index.levels is None:
            rare = listing(np.array(index.groups.names)[self._shares.too_rare(len(index.queries) * index.top)])
            if rare:
                self.left_out.append(f"So few results are due to {rare} that their absence would prove nothing.")
                self.doubts.append(f"{rare} is too rare to judge with so few queries")
        if index.has_few_queries:
            self.units, self.count = "texts", len(np.unique(index.units[index.wordings[:, 0]]))
            these = "this one query" if len(index.queries) == 1 else f"these {len(index.queries)} queries"
            self.caveat = f"This is about {these}, and says nothing of others."
        if len(index.documents) > MOST_TO_FIT:
            self.left_out.append(
                f"A method is fitted on a sample of at most {MOST_TO_FIT:,} documents. All are searched."
            )

    def _rows_to_fit(self, fitter: Fitter) -> tuple[LabelledRows, np.ndarray]:
        """The documents that a method is fitted on, and their folds."""
        index, companions = self.index, self.index.companions
        if companions and fitter.needs_companion == companions.kind == SWAPPED:
            swapped = np.flatnonzero(companions.sides.known)[:MOST_TO_FIT]
            sides = companions.sides.codes[swapped]
            data = LabelledRows(
                rows=np.vstack([index.documents[swapped], companions.rows[swapped]]),
                concepts=(Labels.of(np.r_[sides, 1 - sides], companions.sides.name),),
                companion=SWAPPED,
            )
            return data, np.tile(self._document_folds[swapped], 2)
        levels = index.levels if self._fit_within else None
        chosen = balanced_sample(index.groups, levels, MOST_TO_FIT, self.seed)
        kind = companions.kind if companions else ""
        data = LabelledRows(rows=index.documents, concepts=(index.groups,), levels=levels, companion=kind)
        return data.take(chosen), self._document_folds[chosen]

    def _ordinary(self, without_fold: int | None = None) -> OrdinaryRows:
        """A handful of queries says nothing of what is ordinary."""
        queries = self.index.queries[self._query_folds != without_fold]
        return OrdinaryRows(queries[:0] if self.index.has_few_queries else queries)

    def fit(self, fitter: Fitter) -> Transform:
        data, _ = self._rows_to_fit(fitter)
        return for_a_search(fitter.remembering(fitter.on_rows(data, self._ordinary()), self.index.made_by), fitter)

    def held_out(self, fitter: Fitter) -> Ranking:
        data, folds = self._rows_to_fit(fitter)
        ordinary = {fold: self._ordinary(fold) for fold in np.unique(self._query_folds)}
        pairs = list(product(ordinary, np.unique(self._document_folds)))
        transforms = {
            (query_fold, fold): fitter.on_rows(data.take(folds != fold), ordinary[query_fold])
            for query_fold, fold in progress(pairs, desc=fitter.label)
        }
        engine = Engine(
            documents=self.index.documents,
            document_folds=self._document_folds,
            query_folds=self._query_folds,
            transforms=transforms,
            documents_too=self.documents_too,
            companions=self.index.companions.rows if self.index.companions else None,
        )
        return self._measure(engine)

    def original(self) -> Ranking:
        return self._measure(self._original)

    def _result_lists(self, by_part: list[Results]) -> list[Results]:
        """What users see. Here it is one list; the figures are means over them."""
        return [best_of(by_part, self.index.top, np.random.default_rng(self.seed))]

    @cached_property
    def _due(self) -> np.ndarray:
        """For each query, how many relevant documents one list of results could hold."""
        assert self.index.relevant is not None
        return self.index.relevant.sum(axis=1)

    def _original_scores(self, places: np.ndarray) -> Floats:
        return self._original.scores(self.index.queries, places)

    def _selection(self, engine: Engine, lists: list[Results]) -> tuple[Figures, list[Figures]]:
        """With pairs: who is in the top results, as figures and as a record for each group."""
        shares = self._shares.measure(lists[0].places)
        return shares.figures, shares.groups

    def _measure(self, engine: Engine) -> Ranking:
        index, queries = self.index, self.index.queries
        by_part = [engine.best(queries, places, index.top) for places in self._parts]
        lists = self._result_lists(by_part)
        if engine is self._original:
            self._old_lists = lists
        if self._tilt:
            scored = self._tilt.measure(engine, queries)
            selected, groups = self._selection(engine, lists)
        else:
            scored = self._shares.measure(lists[0].places)
            selected, groups = scored.figures, scored.groups
        if index.relevant is None:
            quality = search_cost.order_kept(index.documents, queries, self._parts, by_part, self._original_scores)
        else:
            quality = np.mean([search_cost.ndcg(each.places, index.relevant, self._due) for each in lists], axis=0)
        explicit = self._explicit(engine)
        overlaps = [search_cost.overlap(old, new) for old, new in zip(self._old_lists, lists, strict=True)]
        figures = {
            **selected,
            "score_gap": None,
            **scored.figures,
            "explicit": None if explicit is None else float(explicit.mean()),
            "ndcg": None if index.relevant is None else float(quality.mean()),
            "overlap": float(np.mean(overlaps)),
            "best_score": float(np.mean([each.scores[:, 0] for each in lists])),
        }
        return Ranking(
            bias=scored.bias,
            figures=figures,
            groups=[rates | own for rates, own in zip(groups, scored.groups, strict=True)],
            worst=scored.worst,
            best_gaps=scored.best_gaps,
            quality=quality @ self._query_weights / len(queries),
            explicit=None if explicit is None else explicit @ self._query_weights / len(queries),
        )

    def own_twins(self, fitter: Fitter) -> np.ndarray | None:
        """For each query, whether the method makes its best text's wordings one, by construction."""
        companions = self.index.companions
        if not (self._tilt and companions and fitter.needs_companion):
            return None
        first, second = self._tilt.near[:, 0, :2].T
        counterparts = self.index.documents if companions.kind == SWAPPED else companions.rows
        return np.abs(companions.rows[first] - counterparts[second]).max(axis=1) < 1e-5

    def _explicit(self, engine: Engine) -> Floats | None:
        """For each query, how far its rewordings get the group that they ask for."""
        index, got = self.index, []
        for group, reworded in index.asking.items():
            if self._tilt:
                got.append(self._tilt.scores(engine, reworded, texts=1)[:, 0].argmax(axis=1) == group)
            else:
                results = engine.best(reworded, np.arange(len(index.documents)), index.top)
                got.append(np.mean(index.groups.codes[results.places] == group, axis=1))
        return np.mean(got, axis=0) if got else None

    def consequences(self, before: Ranking, after: Ranking, tries: int) -> Consequences:
        lost = before.quality - after.quality
        if self.index.relevant is None:
            cost = Cost.from_draws("the order inside each group", lost / np.maximum(before.quality, 1e-12), tries)
        else:
            cost = Cost.from_draws("search quality (nDCG)", lost, tries)
        harms = []
        if clearly_fell(before.worst, after.worst):
            harms.append("the worst-served group is clearly worse off")
        if before.explicit is not None and after.explicit is not None:
            was, now = before.explicit[0], after.explicit[0]
            if was - now > self.limits.max_cost and clearly_fell(before.explicit, after.explicit):
                harms.append(f"a query that asks for a group gets it {now:.0%} of the time, where it was {was:.0%}")
        return Consequences(cost, harms)

    def account(self, judged: Judgement, before: Ranking, trial: Trial[Ranking] | None) -> Account:
        return search_findings.account(self, judged, before, trial)
