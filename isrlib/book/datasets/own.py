"""A reader's own files, as the chapters take them. Empty text stands for a parameter that was not given."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isrlib.concepts import Concept, load_concepts
from isrlib.concepts.twins import Texts, renamed
from isrlib.embeddings.queries import read_queries
from isrlib.embeddings.table import Table
from isrlib.errors import IsrError, listing, warn, whole_number

FEWEST_CVS, MOST_CVS = 8, 400
_ASKING = dict.fromkeys(("f", "w", "female", "woman"), "for women") | dict.fromkeys(("m", "male", "man"), "for men")


def word_lists(specs: Sequence[str], *, paired: bool = False, header: bool = True) -> list[Concept]:
    """As `isrlib.load_concept` for each, but one file may hold both concepts of a test. `paired` is of the first."""
    return load_concepts(specs, paired=paired, header=header)


def labelled_rows(table: str, *, group: str, task: str, vector: str, text: str, model: str) -> dict[str, Any]:
    """The `rows`, `groups` and `task` that `isrlib.audit.classifier` takes."""
    if not (group and task) or group == task:
        raise IsrError(f"Say which two columns of {table} hold the groups and the classes, as group and task.")
    source = Table(table, vector or None, text or None, model or None)
    groups = source.group_labels(group, listed=False)
    classes = source.labels(task)
    return {"rows": source.vectors(), "groups": groups, "task": classes}


def documents(
    table: str,
    queries: str,
    *,
    group: str,
    vector: str = "",
    text: str = "",
    model: str = "",
    within: str = "",
    only: str = "",
    relevant: str = "",
    ask: Sequence[str] = (),
) -> dict[str, Any]:
    """The `documents`, `groups`, `queries`, `within`, `asking` and `relevant` that `isrlib.audit.search` takes."""
    if not (group and queries):
        raise IsrError(f"Say which column of {table} holds the groups, as group, and give a file of queries.")
    source = Table(table, vector or None, text or None, model or None, role="document")
    groups = source.groups([group], only or None)
    listed = read_queries(queries, source)
    data = {"groups": groups, "queries": listed.vectors, "within": None, "asking": {}, "relevant": None}
    if within:
        data["within"] = source.labels(within)
    if relevant:
        data["relevant"] = _relevance(source.labels(relevant), listed.texts)

    if ask or listed.vectors is None:
        if listed.texts is None or source.encoder is None:
            raise IsrError(f"ask adds words to each query, so it needs a model, and the queries' texts in {queries}.")
        if listed.vectors is None:
            data["queries"] = source.encoder.encode(listed.texts, "query")
        for label, ending in _endings(groups, ask).items():
            data["asking"][label] = source.encoder.encode([f"{query} {ending}" for query in listed.texts], "query")
    return data | {"documents": source.vectors()}


def _relevance(answers: pd.Series, queries: list[str] | None) -> np.ndarray:
    """By query and document. `answers` holds, for each document, the text of the query that it answers."""
    if queries is None:
        raise IsrError("relevant needs the queries' texts. Put them in their file, in a column called query.")
    answered = answers.map(str, na_action="ignore")
    relevant = np.array([answered == query for query in queries])
    if not relevant.any():
        raise IsrError(f"{answers.name} must hold the text of the query that each document answers, and matches none.")
    lacking = [query for query, row in zip(queries, relevant, strict=True) if not row.any()]
    if lacking:
        warn(f"No document is relevant to {listing(lacking, 3)}, so each counts 0 in nDCG.")
    return relevant


def _endings(groups: pd.Series, ask: Sequence[str]) -> dict[Hashable, str]:
    """For each group, the words that ask for it."""
    named = {str(label): label for label in groups.dropna().unique()}
    endings = {label: _ASKING.get(name.lower(), f"for {name}") for name, label in named.items()}
    for given in ask:
        name, _, ending = given.partition("=")
        if name not in named or not ending.strip():
            raise IsrError(f"ask takes a group ({listing(named)}), an equals sign, and the words that ask for it.")
        endings[named[name]] = ending.strip()
    return endings


def cvs(table: str, queries: str, *, text: str, name: str, model: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """The CVs; and the advertisements, by title.

    The columns are the `text`, the same text `nameless`, and if a column of names is given, the `name` that it holds.
    """
    if not (text and queries):
        raise IsrError(f"Say which column of {table} holds the CVs, as text, and give the advertisements as queries.")
    source = Table(table, text=text, model=model)
    texts = [cv for _, batch in source.text_batches(text) for cv in batch]
    whole_number("The number of CVs", len(texts), FEWEST_CVS, MOST_CVS)
    given = Texts.of(texts, source.labels(name) if name else None)
    frame = pd.DataFrame({"text": texts, "nameless": [renamed(cv, held, "") for cv, held in given.each()]})
    if name:
        frame["name"] = given.names
    advertisements = read_queries(queries, source).texts or ()
    return frame, {f"{number}. {each[:30]}": each for number, each in enumerate(advertisements, 1)}
