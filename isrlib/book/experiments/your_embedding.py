"""One method on a user's embedding and lists."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from isrlib.audit import Audit
from isrlib.audit.of_words.inputs import survey_for
from isrlib.audit.of_words.moved_words import moved_most as moved_most
from isrlib.book.experiments.downstream import Similarity
from isrlib.book.experiments.word_sample import Load
from isrlib.concepts import Concept, load_concepts
from isrlib.concepts.lookup import ConceptLookup, find
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors, keyed_vectors
from isrlib.errors import listing, quietly, warn
from isrlib.fitter import Method, fitter_for


def inputs(run: Any, default: list[list[str]]) -> tuple[Any, list[Concept], list[Concept] | None, Method]:
    """The run's parameters as an audit's arguments: the rows, the concepts, the probes and the method."""
    given, names = run.values, run.settings.methods
    if len(names) > 1:
        warn(f"A report is on one method. Of {listing(names)}, this is on {'isr' if 'isr' in names else names[0]}.")
    name = "isr" if "isr" in names else names[0]
    method = run.settings.own.get(name, name)
    concepts = load_concepts((given["concepts"] or default)[0], paired=given["paired"], header=given["header"])
    probes = load_concepts(given["probes"], header=given["header"]) or ([] if run.size == "test" else None)
    encode, options = run.by_size(200, 2000, 2000), run.embedding.file_options
    survey = survey_for(run.embedding.name, concepts, probes, [fitter_for(method)], encode=encode, options=options)
    for concept in concepts:
        find(survey.rows, concept, survey.first_words)  # to suggest near matches from the whole embedding
    return keyed_vectors(survey.rows), concepts, probes, method


def intervals(audit: Audit) -> pd.DataFrame:
    rows = []
    for words, score in (("Held-out words", "score"), ("Fitted words", "fitted")):
        for method, figures in (("original", audit.before), (audit.details["method"], audit.after)):
            low, high = figures["interval"] if score == "score" else (figures[score], figures[score])
            rows.append({"words": words, "method": method, "score": figures[score], "low": low, "high": high})
    return pd.DataFrame(rows)


def words_found(vectors: Vectors, concepts: Sequence[Concept]) -> pd.DataFrame:
    with quietly():  # the audit has warned already
        return coverage([find(vectors, concept) for concept in concepts])


def similarity(load: Load, transform: Transform, size: str) -> pd.DataFrame:
    """Each set's rank correlation before and after. WS-353 alone is few enough words for a model to encode at once."""
    rated = Similarity(load, ["RG65" if size == "test" else "WS"])
    before, after = (
        (rated.correlations(rows) for rows in (rated.words.rows, rated.words.through(transform)))
        if rated.sets
        else ({}, {})
    )
    return pd.DataFrame(
        {"before": before, "after": after, "pairs": {name: len(each[0]) for name, each in rated.sets.items()}}
    ).rename_axis("set")


def coverage(found: Sequence[ConceptLookup]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "concept": concept.lists.name,
            "words found": " and ".join(str(len(words)) for words in concept.lists.words),
            "missing": ", ".join(concept.missing),
            "found as": ", ".join(f"{word} \u2192 {key}" for word, key in concept.folded.items()),
        }
        for concept in found
    ).set_index("concept")
