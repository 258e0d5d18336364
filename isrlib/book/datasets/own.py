"""A reader's own files, as the chapters take them. Empty text stands for a parameter that was not given."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from scipy.sparse import csr_array

from isrlib.audit.of_search.files import corpus_in, parsed_ask, questions_in
from isrlib.concepts.label_checks import groups_in
from isrlib.concepts.names import renamed
from isrlib.concepts.swap_options import Swap
from isrlib.embeddings.queries import read_queries
from isrlib.embeddings.table import Table
from isrlib.embeddings.twin_table import all_texts
from isrlib.errors import IsrError, whole_number

FEWEST_CVS, MOST_CVS = 8, 400


def labelled_rows(table: str, *, group: str, task: str, vector: str, text: str, model: str) -> dict[str, Any]:
    """The `rows`, `groups` and `task` that `isrlib.audit.classifier` takes."""
    if not (group and task) or group == task:
        raise IsrError(f"Say which two columns of {table} hold the groups and the classes, as group and task.")
    source = Table(table, vector or None, text or None, model or None)
    groups = source.groups([group], None).squeeze(axis=1)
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
    listed = read_queries(queries, source)
    corpus = corpus_in(source, listed, [group], only=only or None, within=within, relevant=relevant)
    questions = questions_in(listed, source, corpus, parsed_ask(ask))
    assert corpus.groups is not None
    return {
        "documents": source.vectors(),
        "groups": pd.Series(groups_in(corpus.groups, corpus.only, as_is=False).cells(), name=group, dtype=object),
        "queries": questions.vectors,
        "within": corpus.within,
        "asking": next(iter(questions.asking.values()), {}),
        "relevant": None if corpus.relevant is None else csr_array(corpus.relevant).toarray(),
    }


def cvs(table: str, queries: str, *, text: str, name: str, model: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """The CVs; and the advertisements, by title.

    The columns are the `text`, the same text `nameless`, and if a column of names is given, the `name` that it holds.
    """
    if not (text and queries):
        raise IsrError(f"Say which column of {table} holds the CVs, as text, and give the advertisements as queries.")
    source = Table(table, text=text, model=model)
    given = all_texts(source, source.column(text), Swap(concept="names", name_column=name))
    whole_number("The number of CVs", len(given.texts), FEWEST_CVS, MOST_CVS)
    frame = pd.DataFrame({"text": given.texts, "nameless": [renamed(cv, held, "") for cv, held in given.each()]})
    if name:
        frame["name"] = given.names
    advertisements = read_queries(queries, source, "line").texts or ()
    return frame, {f"{number}. {each[:30]}": each for number, each in enumerate(advertisements, 1)}
