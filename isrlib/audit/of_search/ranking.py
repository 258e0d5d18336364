"""Exact search by cosine or dot product, a block of documents at a time, keeping only the best results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.errors import progress

BLOCK_SCORES = 2**21  # held at once


@dataclass(frozen=True, eq=False)
class Results:
    """A row for each query: the places of its best documents, best first, and their scores."""

    places: np.ndarray
    scores: Floats


def discounts(count: int) -> Floats:
    """How much each place in a list of results counts."""
    return 1 / np.log2(np.arange(count) + 2)


def best_of(parts: list[Results], count: int, rng: np.random.Generator) -> Results:
    """The best of several lists. Ties fall at random, and not to the list that comes first."""
    places, scores = np.hstack([part.places for part in parts]), np.hstack([part.scores for part in parts])
    order = np.lexsort((rng.random(scores.shape), -scores))[:, :count]
    return Results(np.take_along_axis(places, order, 1), np.take_along_axis(scores, order, 1))


@dataclass(frozen=True, eq=False)
class Meeting:
    """Some queries, ready to be scored against the documents of one fold."""

    fold: int | None  # None is all the documents
    rows: np.ndarray
    queries: Floats
    transform: Transform | None = None  # the one that moved them, or one of those


@dataclass(frozen=True, eq=False)
class Engine:
    """A search. With `transforms`, by fold of query and of document, each score comes from a fit that saw neither."""

    documents: Floats
    document_folds: np.ndarray = field(default_factory=lambda: np.empty(0))
    query_folds: np.ndarray = field(default_factory=lambda: np.empty(0))
    transforms: Mapping[tuple[int, int], Transform] | None = None
    documents_too: bool = False
    by_dot_product: bool = False
    companions: Floats | None = None  # for a transform that makes documents from their texts

    def best(self, queries: Floats, among: np.ndarray, count: int) -> Results:
        """Each query's best documents among those at these places."""
        count = min(count, len(among))
        top = Results(np.zeros((len(queries), count), int), np.full((len(queries), count), -np.inf, queries.dtype))
        for rows, places, scores in self._blocks(queries, among):
            _keep_best(top, rows, places, scores)
        return best_of([top], count, np.random.default_rng(0))

    def scores(self, queries: Floats, places: np.ndarray) -> Floats:
        """Each query's scores for the documents in its own row of `places`."""
        scores = np.zeros(places.shape)
        for meeting in self._meetings(queries):
            own = places[meeting.rows]
            row, column = np.nonzero(self._in_fold(own, meeting.fold))
            for start in range(0, len(row), 8192):
                at, rank = row[start : start + 8192], column[start : start + 8192]
                documents = self.prepared(own[at, rank], meeting.transform)
                scores[meeting.rows[at], rank] = np.vecdot(meeting.queries[at], documents)
        return scores

    def spreads(self, queries: Floats, among: np.ndarray) -> Floats:
        """The standard deviation of each query's scores."""
        sums, squares = np.zeros((2, len(queries)))
        for rows, _, scores in self._blocks(queries, among):
            sums[rows] += scores.sum(axis=1, dtype=float)
            squares[rows] += np.square(scores, dtype=float).sum(axis=1)
        return np.sqrt(np.maximum(squares / len(among) - (sums / len(among)) ** 2, 0))

    def _blocks(self, queries: Floats, among: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, Floats]]:
        with progress(total=len(queries) * len(among), desc="Searching", unit=" scores", unit_scale=True) as bar:
            for meeting in self._meetings(queries):
                own = among[self._in_fold(among, meeting.fold)]
                size = min(max(BLOCK_SCORES // len(meeting.rows), 256), 16_384)
                for start in range(0, len(own), size):
                    places = own[start : start + size]
                    scores = meeting.queries @ self.prepared(places, meeting.transform).T
                    yield meeting.rows, places, scores
                    bar.update(scores.size)

    def prepared(self, places: np.ndarray, transform: Transform | None = None) -> Floats:
        """These documents, as the index holds them."""
        rows = self.documents[places]
        if transform and transform.text_rule and self.companions is not None:
            rows = transform.text_rule.documents(rows, self.companions[places])
        elif transform and self.documents_too:
            rows = transform.apply(rows)
        return rows if self.by_dot_product else unit(rows)

    def _in_fold(self, places: np.ndarray, fold: int | None) -> np.ndarray:
        return np.ones(places.shape, bool) if fold is None else self.document_folds[places] == fold

    def _meetings(self, queries: Floats) -> Iterator[Meeting]:
        everyone = np.arange(len(queries))
        if self.transforms is None:
            yield Meeting(fold=None, rows=everyone, queries=unit(queries))
            return
        for fold in sorted({fold for _, fold in self.transforms}):
            parts = []
            for (query_fold, document_fold), transform in self.transforms.items():
                if document_fold == fold:
                    rows = everyone[self.query_folds == query_fold]
                    parts.append(Meeting(fold, rows, unit(transform.apply(queries[rows])), transform))
            if self.documents_too:
                yield from parts
            else:  # all the queries meet the same documents, in one product
                rows = np.concatenate([part.rows for part in parts])
                yield Meeting(fold, rows, np.vstack([part.queries for part in parts]), parts[0].transform)


def _keep_best(top: Results, rows: np.ndarray, places: np.ndarray, scores: Floats) -> None:
    """Most blocks hold nothing better for most queries, and for those nothing is sorted."""
    improved = np.flatnonzero(scores.max(axis=1) > top.scores[rows].min(axis=1))
    rows, count = rows[improved], top.scores.shape[1]
    candidates = np.hstack([top.scores[rows], scores[improved]])
    kept = np.argpartition(candidates, -count, axis=1)[:, -count:]
    old_places = np.take_along_axis(top.places[rows], np.minimum(kept, count - 1), 1)
    top.places[rows] = np.where(kept < count, old_places, places[np.maximum(kept - count, 0)])
    top.scores[rows] = np.take_along_axis(candidates, kept, 1)
