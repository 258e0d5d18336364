"""The audit of a search from plain texts, whose twins are made here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isrlib.audit.of_search import deals
from isrlib.audit.advice import Limits
from isrlib.audit.of_search.files import endings_for
from isrlib.audit.of_search.index import TOP, Companions, Index, checked_index, checked_relevance
from isrlib.audit.origin import Origin, digest
from isrlib.audit.of_search.ranking import Engine, Results
from isrlib.audit.result import Audit, Audits, Figures
from isrlib.audit.of_search.search import LIMITS, Search
from isrlib.audit.skeleton import Methods, Plan, run
from isrlib.audit.tables import groups_of
from isrlib.concepts import Concept, load_concept
from isrlib.concepts.labels import NONE
from isrlib.concepts.twins import Texts, TwinMaker, maker_for
from isrlib.core.text_rule import SWAPPED
from isrlib.core.vectors import Floats
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.twin_vectors import MOST_ENCODED, TwinVectors, encoded_twins
from isrlib.errors import IsrError
from isrlib.files import PathLike
from isrlib.methods.registry import method_for_companion

FEWEST_CANDIDATES = 40


def texts(
    documents: Iterable[str],
    queries: Iterable[str],
    model: Encoder | str,
    swap: "Concept | PathLike" = "gender",
    method: Methods | None = None,
    *,
    names: Iterable[str | None] | None = None,
    relevant: ArrayLike | None = None,
    ids: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    within: ArrayLike | None = None,
    ask: Mapping[str, str] | None = None,
    top: int = TOP,
    documents_too: bool = False,
    max_bias: float | None = None,
    max_cost: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Audit | Audits:
    """Does a search score a text differently when its gendered words, or its name, are swapped? This needs no labels.

    It is `search` on the texts and their `isrlib.twins`. Texts are sampled if there would be over 5,000 to encode.

    Args:
        documents: the texts that are searched.
        queries: one or more texts that ask for no group.
        model: an `Encoder`, or its name.
        swap: `gender`, pairs of your own, or lists of names, as for `isrlib.twins`.
        method: as for `search`. By default `twins` for words, and `blind` for names.
        names: the name that each document holds, as for `isrlib.twins`.
        relevant: true or false for each query (row) and document (column).
        ids: the source of each document, if several are chunks of one.
        groups: the documents' own groups, if you have them. The score is then of those, and the twins serve only the
            method. That is real evidence for `twins`, which scores 0 by construction on the twins that it made.
        within: with `groups`, a label that is the same for your own wordings of one text.
        ask: for each group, the words to add to a query to ask for it. For gender they are "for men" and "for women".
        top: how many results of each query count.
        documents_too: as for `search`.
        max_bias: likewise.
        max_cost: likewise.
        seed: for the sample, the names, the folds and the resamples.
        options: those of `fit`.

    Returns:
        An `Audit` as from `search`, or a list of them. Its figures also have the share of top results that a swap has
        `displaced`. Its `groups` have their selection rates when each text takes one of its wordings at random.

    >>> texts(cvs, [advertisement], "st:sentence-transformers/all-MiniLM-L6-v2", "names").advice  # doctest: +SKIP
    'deploy'
    """
    limits = LIMITS.unless(max_bias, max_cost)
    given = Texts.of(documents, names)
    maker = maker_for(swap, given)
    plan = Plan(method or method_for_companion(maker.companion), seed, **options)
    encoder = Encoder(model) if isinstance(model, str) else model
    subject = swapped_search(
        given,
        Texts.of(queries, None).texts,
        encoder,
        maker,
        load_concept(swap).name,
        labels={"relevant": relevant, "ids": ids, "groups": groups, "within": within},
        ask=ask or {},
        top=top,
        documents_too=documents_too,
        limits=limits,
        seed=seed,
    )
    inputs = {"documents": digest(np.array(given.texts)), "queries": digest(subject.index.queries)}
    settings = {"swap": load_concept(swap).name, "method": plan.names, "top": top, **options}
    return run(subject, plan, Origin(kind="texts", inputs=inputs, model=encoder.label, options=settings, seed=seed))


def swapped_search(
    given: Texts,
    queries: Sequence[str],
    encoder: Encoder,
    maker: TwinMaker,
    name: str,
    *,
    labels: Mapping[str, Any],
    ask: Mapping[str, str],
    top: int,
    documents_too: bool,
    limits: Limits,
    seed: int,
) -> Search:
    """`labels` has what the user knows of each text: `relevant`, `ids`, `groups` and `within`, or None for each."""
    own_groups = labels["groups"] is not None
    if own_groups and maker.companion != SWAPPED:
        raise IsrError("Swapped names make their own groups. Leave out --group, or leave out --swap.")
    if labels["within"] is not None and not own_groups:
        raise IsrError("--within pairs documents that have groups of their own, so it needs --group.")
    twins = encoded_twins(given, maker, encoder, name, seed, most=None if own_groups else MOST_ENCODED)
    frame = twins.frame
    rows = np.flatnonzero(frame["original"]) if own_groups else np.arange(len(frame))
    places = twins.sample[frame["source"].to_numpy()[rows]]  # of each row's text, among those given

    groups = labels["groups"] if own_groups else frame["group"].rename(name)
    known = groups_of(groups, None, len(places), complete=False).values
    endings = endings_for(known, ask) if ask or maker.companion == SWAPPED else {}
    relevant = labels["relevant"]
    sources = frame["source"] if labels["ids"] is None else np.asarray(labels["ids"], object)[places]
    index = checked_index(
        twins.vectors[rows],
        groups,
        encoder.encode(queries, "query"),
        within=labels["within"] if own_groups else twins.levels.codes,
        asking={
            group: encoder.encode([f"{query} {end}" for query in queries], "query") for group, end in endings.items()
        },
        relevant=None if relevant is None else checked_relevance(relevant, (len(queries), len(given.texts)))[:, places],
        ids=labels["ids"] if own_groups else sources,
        only=None,
        top=top,
    )
    companions = Companions(
        kind=maker.companion,
        rows=encoder.encode(list(frame["companion"].iloc[rows]), "document"),
        sides=twins.groups.take(rows) if own_groups else index.groups,
    )
    kept = [note for note in index.left_out if own_groups or "in no group" not in note]
    index = replace(index, companions=companions, left_out=[*twins.notes, *kept], made_by=encoder.made_by)
    settings: dict[str, Any] = {"documents_too": documents_too, "fit_within": True, "limits": limits, "seed": seed}
    return Search(index, **settings) if own_groups else SwappedSearch(index, twins, **settings)


class SwappedSearch(Search):
    """Its documents are all the wordings of each text, of which a real index has one."""

    def __init__(self, index: Index, twins: TwinVectors, **settings: Any) -> None:
        frame = twins.frame
        self._pools = frame["pool"].to_numpy()
        self._first_draw = frame["draw"].eq(0).to_numpy()
        self._text_of_row = frame["source"].to_numpy()
        super().__init__(index, **settings)
        self.facts = {"texts": len(twins.sample), "texts_without_twin": int(frame["group"].isna().sum())}
        if not self.shortage:
            self._wordings_of_text = self._table(frame["draw"].to_numpy())

    def _deal_documents(self, rng: np.random.Generator) -> np.ndarray:
        """A fold for each pool of names, so that no name is both fitted and scored. A unit stays together."""
        first_of_unit = np.unique(self.index.units, return_index=True)[1]
        return self._pools[first_of_unit][self.index.units]

    def _divide(self) -> list[np.ndarray]:
        """For each group, the index as it would be if every text were worded for that group."""
        codes = self.index.groups.codes
        return [
            np.flatnonzero(self._first_draw & np.isin(codes, (group, NONE)))
            for group in range(len(self.index.groups.values))
        ]

    def _result_lists(self, by_part: list[Results]) -> list[Results]:
        return by_part

    @cached_property
    def _due(self) -> np.ndarray:
        assert self.index.relevant is not None
        return self.index.relevant[:, self._parts[0]].sum(axis=1)

    def _original_scores(self, places: np.ndarray) -> Floats:
        """A text's merit is its mean score over its wordings, so taking away what a wording adds costs nothing."""
        wordings = self._wordings_of_text[self._text_of_row[places]]
        return super()._original_scores(wordings.reshape(len(places), -1)).reshape(*places.shape, -1).mean(axis=2)

    def _table(self, draws: np.ndarray) -> np.ndarray:
        """The documents by text, draw and group. A text with no twin stands for all its wordings."""
        groups, first = self.index.groups, np.unique(self._text_of_row, return_index=True)[1]
        table = np.tile(first[:, None, None], (1, draws.max() + 1, len(groups.values)))
        known = np.flatnonzero(groups.known)
        table[self._text_of_row[known], draws[known], groups.codes[known]] = known
        return table

    def _selection(self, engine: Engine, lists: list[Results]) -> tuple[Figures, list[Figures]]:
        index, table = self.index, self._wordings_of_text
        count = max(FEWEST_CANDIDATES, 4 * index.top)
        texts = self._text_of_row[engine.best(index.queries, table[:, 0, 0], count).places]
        scores = engine.scores(index.queries, table[texts].reshape(len(texts), -1)).reshape(table[texts].shape)
        shortlists = deals.dealt(scores, texts, index.groups.known[table[:, 0, 0]], index.top, self.seed)
        rates, by_chance = deals.by_group(shortlists, len(texts), self.seed)
        sizes = [{"group": name, "size": len(shortlists.chances)} for name in index.groups.names]
        figures = {"displaced": shortlists.displaced, "lowest_impact_ratio_by_chance": by_chance}
        return figures, [size | rate for size, rate in zip(sizes, rates, strict=True)]
