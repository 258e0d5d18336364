"""One method on a user's embedding and lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from isrlib.audit import Audit
from isrlib.audit.words import rows_for
from isrlib.book.experiments.downstream import Similarity
from isrlib.book.experiments.word_sample import Load
from isrlib.concepts import Concept, load_concepts
from isrlib.concepts.lookup import ConceptLookup, find
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors, loose, take
from isrlib.errors import listing, quietly, warn
from isrlib.fitter import Method, fitter_for


def moved_most(vectors: Vectors, transform: Transform, count: int = 12) -> pd.DataFrame:
    """The words whose direction turned furthest, with their nearest neighbours before and after.

    A word with several spellings stands once, under the first.
    """
    first: dict[str, str] = {}
    for word in vectors.index_to_key:
        first.setdefault(loose(word), word)
    words = list(first.values())
    kept = take(vectors, words)
    before, after = unit(kept.vectors), unit(transform.apply(kept).vectors)
    angles = np.degrees(np.arccos(np.clip(np.sum(before * after, axis=1), -1, 1))) * before.any(axis=1)

    def neighbours(rows: np.ndarray, at: int) -> str:
        return ", ".join([words[other] for other in np.argsort(-(rows @ rows[at]))[:5] if other != at][:4])

    rows = [
        (words[at], angles[at], neighbours(before, at), neighbours(after, at)) for at in np.argsort(-angles)[:count]
    ]
    columns = ["word", "degrees turned", "neighbours before", "neighbours after"]
    return pd.DataFrame(rows, columns=columns).set_index("word")


def inputs(run: Any, default: list[list[str]]) -> tuple[Any, list[Concept], list[Concept] | None, Method]:
    """The run's parameters as an audit's arguments: the rows, the concepts, the probes and the method."""
    given, names = run.values, run.settings.methods
    if len(names) > 1:
        warn(f"A report is on one method. Of {listing(names)}, this is on {'isr' if 'isr' in names else names[0]}.")
    name = "isr" if "isr" in names else names[0]
    method = run.settings.own.get(name, name)
    concepts = load_concepts((given["concepts"] or default)[0], paired=given["paired"], header=given["header"])
    probes = load_concepts(given["probes"], header=given["header"]) or ([] if run.size == "test" else None)
    vectors, spelt = rows_for(
        run.embedding.name,
        concepts,
        fitter_for(method),
        probes,
        run.by_size(200, 2000, 2000),
        run.embedding.file_options,
    )
    for concept in concepts:
        find(vectors, concept, spelt)  # to suggest near matches from the whole embedding
    return vectors, concepts, probes, method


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
