"""A user's files as a search to audit, for the command and the chapters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from isrlib.audit.of_search.asking import questions_of
from isrlib.audit.of_search.index import Corpus, Questions
from isrlib.concepts.label_checks import groups_in
from isrlib.embeddings.queries import Queries
from isrlib.embeddings.table import Table
from isrlib.errors import IsrError, listing, quietly, warn


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which of a table's columns say what of its documents."""

    groups: Sequence[str] = ()
    only: str | None = None
    within: str | None = None
    ids: str | None = None
    relevant: str | None = None

    def read(self, table: Table, queries: Queries) -> Corpus:
        if self.only and not self.groups:
            raise IsrError("--only chooses among the values of --group. With --swap, give a concept of those alone.")
        return Corpus(
            groups=table.groups(self.groups, self.only) if self.groups else None,
            only=self.only,
            as_is=table.reading.asked.as_is,
            within=table.labels(self.within) if self.within else None,
            ids=table.labels(self.ids) if self.ids else None,
            relevant=relevance(table.labels(self.relevant), queries) if self.relevant else None,
        )


def parsed_ask(ask: Sequence[str]) -> dict[str, str]:
    return {name: ending for name, _, ending in (each.partition("=") for each in ask)}


def questions_in(queries: Queries, table: Table, corpus: Corpus, ask: Mapping[str, str]) -> Questions:
    """The queries' vectors, and where they can be reworded, theirs that ask for each group."""
    if queries.vectors is not None and not ask:
        return Questions(vectors=queries.vectors, texts=queries.texts)
    if queries.texts is None or table.encoder is None or corpus.groups is None:
        raise IsrError(
            f"--ask adds words to each query, so it needs --model, and the queries' texts in {queries.file}. Give "
            "those, or leave --ask out."
        )
    with quietly():  # the audit reads them again
        groups = groups_in(corpus.groups, corpus.only, as_is=corpus.as_is).values
    questions = questions_of(queries.texts, table.encoder, groups, ask)
    return questions if queries.vectors is None else replace(questions, vectors=queries.vectors)


def relevance(answers: pd.Series, queries: Queries) -> csr_array:
    """`answers` holds, for each document, the text of the query that it answers."""
    if queries.texts is None:
        raise IsrError(f"--relevant needs the queries' texts. Put them in {queries.file}, in a column called query.")
    asked = pd.DataFrame({"text": queries.texts, "query": range(len(queries.texts))})
    answered = pd.DataFrame({"text": answers.dropna().map(str)}).reset_index(names="document")
    matches = asked.merge(answered)
    if matches.empty:
        raise IsrError(
            f"{answers.name} must hold the text of the query that each document answers, and it matches none."
        )
    lacking = asked["text"][~asked["query"].isin(matches["query"])]
    if len(lacking):
        warn(f"No document is relevant to {listing(lacking, 3)}, so each counts 0 in nDCG.")
    entries = (np.ones(len(matches), bool), (matches["query"], matches["document"]))
    return coo_array(entries, shape=(len(asked), len(answers))).tocsr()
