"""What an audit of a search is given, checked at the door."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from isrlib.audit import units
from isrlib.audit.tables import Only, checked_rows, groups_of, one_each
from isrlib.audit.of_search.tilt import wordings_of
from isrlib.concepts.concept import MOST_GROUPS
from isrlib.concepts.label_checks import oddities
from isrlib.concepts.labels import Labels
from isrlib.core.made_by import MadeBy
from isrlib.core.vectors import Floats
from isrlib.errors import IsrError, listing, shown, warn, whole_number

TOP, MOST_TOP = 10, 100
FEWEST_QUERIES, MOST_QUERIES = 25, 10_000
FEWEST_DOCUMENTS = 2 * units.FOLDS
MOST_SCORES = 10**10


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
    asking: Mapping[int, Floats]  # by the group's code
    relevant: csr_array | None
    top: int
    shortage: str
    left_out: list[str]
    doubts: list[str]
    companions: Companions | None = None
    made_by: MadeBy | None = None

    @property
    def has_few_queries(self) -> bool:
        return len(self.queries) < FEWEST_QUERIES


def checked_index(
    documents: ArrayLike,
    groups: ArrayLike,
    queries: ArrayLike,
    *,
    within: ArrayLike | None,
    asking: Mapping[Hashable, ArrayLike] | None,
    relevant: ArrayLike | None,
    ids: ArrayLike | None,
    only: Only,
    top: int,
) -> Index:
    whole_number("top", top, 1, MOST_TOP)
    rows, asked = checked_rows(documents, "documents"), checked_rows(queries, "queries")
    _check_sizes(rows, asked)
    all_groups = groups_of(groups, only, len(rows), complete=False)
    whole_number(f"The number of groups in {all_groups.name}", len(all_groups.values), 2, MOST_GROUPS)
    levels = None if within is None else one_each(within, "within", len(rows))
    unit_of_row = _units(rows, all_groups, levels, None if ids is None else one_each(ids, "ids", len(rows)))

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

    odd = oddities(all_groups)
    for oddity in odd:
        warn(oddity)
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
        asking={
            code: each[distinct].astype(rows.dtype)
            for code, each in _asking(asking or {}, all_groups, judged, asked).items()
        },
        relevant=None if relevant is None else checked_relevance(relevant, (len(asked), len(rows)))[distinct],
        top=min(top, len(rows)),
        shortage=shortage,
        left_out=[*odd, *(note for note, applies in notes.items() if applies)],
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


def _asking(asking: Mapping[Hashable, ArrayLike], groups: Labels, judged: Labels, queries: Floats) -> dict[int, Floats]:
    reworded = {}
    for group, vectors in asking.items():
        rows = checked_rows(vectors, f"asking[{group!r}]")
        if group not in groups.values or rows.shape != queries.shape:
            raise IsrError(
                f"asking needs one row for each query under a group's name, and {listing([group])} is not so."
            )
        if group in judged.values:
            reworded[judged.values.index(group)] = rows
    return reworded


def checked_relevance(relevant: ArrayLike, shape: tuple[int, int]) -> csr_array:
    if np.shape(relevant) != shape:
        raise IsrError("relevant needs a row for each query and a column for each document.")
    return csr_array(relevant if issparse(relevant) else np.asarray(relevant, bool), dtype=bool)
