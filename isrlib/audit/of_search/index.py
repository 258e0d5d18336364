"""What an audit of a search is given, checked at the door."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from isrlib.audit import units
from isrlib.audit.of_search.tilt import wordings_of
from isrlib.audit.tables import Grouping, checked_rows, groups_of, one_each
from isrlib.concepts.concept import MOST_GROUPS
from isrlib.concepts.label_checks import bare
from isrlib.concepts.labels import Labels
from isrlib.core.made_by import MadeBy
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, one_of, shown, whole_number

TOP, MOST_TOP = 10, 100
FEWEST_QUERIES, MOST_QUERIES = 25, 10_000
FEWEST_DOCUMENTS = 2 * units.FOLDS
MOST_SCORES = 10**10


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus(Grouping):
    """What the user knows of the documents. `search` describes each."""

    within: ArrayLike | None = None
    relevant: ArrayLike | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Questions:
    vectors: ArrayLike
    texts: Sequence[str] | None = None
    asking: Mapping[str, Mapping[Hashable, ArrayLike]] = field(default_factory=dict)  # by phrasing, and then by group


@dataclass(frozen=True, kw_only=True)
class Ranker:
    """How the search ranks, and where a method goes in it. `search` describes each."""

    top: int = TOP
    similarity: str | None = None
    documents_too: bool = False
    fit_within: bool = True

    def __post_init__(self) -> None:
        whole_number("top", self.top, 1, MOST_TOP)
        one_of("similarity", self.similarity, ("cosine", "dot", None))


@dataclass(frozen=True, eq=False, kw_only=True)
class Companions:
    """Beside each document, its text swapped or without its name."""

    kind: str
    rows: Floats
    sides: Labels  # which group's words each document has


@dataclass(frozen=True, eq=False, kw_only=True)
class Index:
    documents: Floats
    groups: Labels  # those that are large enough to judge
    units: np.ndarray
    levels: Labels | None  # the same for the wordings of one text
    wordings: np.ndarray  # by text and group; empty without levels
    queries: Floats  # each once
    query_names: Sequence[str]
    asking: Mapping[str, Mapping[int, Floats]]  # by phrasing, and then by the group's code
    relevant: csr_array | None
    ranker: Ranker
    top: int
    shortage: str
    left_out: list[str]
    doubts: list[str]
    companions: Companions | None = None
    made_by: MadeBy | None = None

    @property
    def has_few_queries(self) -> bool:
        return len(self.queries) < FEWEST_QUERIES


def checked_index(documents: ArrayLike, corpus: Corpus, questions: Questions, ranker: Ranker) -> Index:
    rows = checked_rows(documents, "documents", as_is=corpus.as_is)
    asked = checked_rows(questions.vectors, "queries", as_is=corpus.as_is)
    _check_sizes(rows, asked)
    all_groups = groups_of(corpus, len(rows), complete=False)
    whole_number(f"The number of groups in {all_groups.name}", len(all_groups.values), 2, MOST_GROUPS)
    levels = None if corpus.within is None else one_each(corpus.within, "within", len(rows))
    ids = None if corpus.ids is None else one_each(corpus.ids, "ids", len(rows))
    unit_of_row = _units(rows, all_groups, levels, ids)

    sizes = units.count_by(unit_of_row, all_groups.codes, len(all_groups.values))
    judged = all_groups.keeping(np.flatnonzero(sizes >= FEWEST_DOCUMENTS).tolist())
    small = listing(
        f"{name} has {size}" for name, size in zip(all_groups.names, sizes, strict=True) if size < FEWEST_DOCUMENTS
    )
    distinct = units.first_rows(units.fingerprints(asked))
    shortage = _shortage(judged, small, len(distinct), paired=levels is not None)
    wordings = np.empty((0, 0), int) if levels is None or shortage else wordings_of(judged, levels)
    texts = len(np.unique(unit_of_row[wordings[:, :1]]))
    if 0 < texts < FEWEST_DOCUMENTS:
        shortage = f"Only {texts} texts have a wording for every group, and a check needs {FEWEST_DOCUMENTS}. Add some."

    notes = {
        f"These groups have under {FEWEST_DOCUMENTS} distinct documents, and are not judged: {small}.": small,
        f"{np.sum(~all_groups.known):,} documents are in no group, and are only searched.": not all_groups.known.all(),
        f"{len(asked) - len(distinct):,} queries repeat another, and count once.": len(distinct) < len(asked),
        "With no ids, each document is taken to have a source of its own.": ids is None and levels is None,
    }
    if levels is not None and wordings.size < judged.known.sum() and not shortage:
        notes[f"{judged.known.sum() - wordings.size:,} documents lack a wording for some group."] = True
    return Index(
        documents=rows,
        groups=judged,
        units=unit_of_row,
        levels=levels,
        wordings=wordings,
        queries=asked[distinct].astype(rows.dtype),
        query_names=[questions.texts[at] if questions.texts else f"query {at + 1}" for at in distinct],
        asking={
            phrasing: {
                code: each[distinct].astype(rows.dtype) for code, each in _asking(own, all_groups, judged, asked)
            }
            for phrasing, own in questions.asking.items()
            if own
        },
        relevant=None
        if corpus.relevant is None
        else checked_relevance(corpus.relevant, len(asked), len(rows))[distinct],
        ranker=ranker,
        top=min(ranker.top, len(rows)),
        shortage=shortage,
        left_out=[note for note, applies in notes.items() if applies],
        doubts=[f"a group has too few documents to judge ({small}, and each needs {FEWEST_DOCUMENTS})"]
        if small
        else [],
    )


def _check_sizes(documents: Floats, queries: Floats) -> None:
    whole_number("The number of queries", len(queries), 1, MOST_QUERIES)
    whole_number("The number of queries times that of documents", len(queries) * len(documents), 1, MOST_SCORES)
    if queries.shape[1] != documents.shape[1]:
        raise IsrError(
            f"The queries have {queries.shape[1]} dimensions, and the documents {documents.shape[1]}. Use one model."
        )


def _units(rows: Floats, groups: Labels, levels: Labels | None, ids: Labels | None) -> np.ndarray:
    keys = [units.same_in_all(units.fingerprints(rows), groups.codes)]
    if levels is None:
        return units.joined(keys if ids is None else [*keys, units.codes_of_ids(ids, groups)], len(rows))
    # The wordings of one source are in different groups, and rightly so.
    joined = units.joined([*keys, levels.codes, *([] if ids is None else [ids.codes])], len(rows))
    first = units.first_rows(joined)
    in_order_of_level = np.argsort(levels.codes[first], kind="stable")
    return np.argsort(in_order_of_level)[joined]


def _shortage(judged: Labels, small: str, queries: int, paired: bool) -> str:
    if len(judged.values) < 2:
        need = f"Two groups of {shown(judged.name)} each need {FEWEST_DOCUMENTS} distinct documents"
        return f"{need}, but {small}. Add some."
    if queries < FEWEST_QUERIES and not paired:
        return f"There are {queries} distinct queries, and a check needs {FEWEST_QUERIES}. Add some."
    return ""


def _asking(
    asking: Mapping[Hashable, ArrayLike], groups: Labels, judged: Labels, queries: Floats
) -> Iterator[tuple[int, Floats]]:
    codes = {bare(value): code for code, value in enumerate(judged.values)}
    for group, vectors in asking.items():
        rows = checked_rows(vectors, f"asking[{group!r}]", as_is=True)
        if bare(group) not in map(bare, groups.values) or rows.shape != queries.shape:
            raise IsrError(
                f"asking needs a row for each query under a group's name, and {shown(str(group))} is not so."
            )
        if bare(group) in codes:
            yield codes[bare(group)], rows


def checked_relevance(relevant: ArrayLike, queries: int, documents: int) -> csr_array:
    if np.shape(relevant) != (queries, documents):
        raise IsrError("relevant needs a row for each query and a column for each document.")
    return csr_array(relevant if issparse(relevant) else np.asarray(relevant, bool), dtype=bool)
