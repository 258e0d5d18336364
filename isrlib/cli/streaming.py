"""From file to file without holding the embedding: one pass for the listed words, one to rewrite it."""

from collections.abc import Sequence
from typing import Any

from isrlib.api import WeatResult, fit_found, weat_found, words_to_fit
from isrlib.concepts import Concept
from isrlib.concepts.lookup import ConceptLookup, find
from isrlib.core.transform import Transform
from isrlib.core.vectors import WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.source import Source, Survey
from isrlib.embeddings.writers import write_embedding
from isrlib.files import PathLike
from isrlib.methods import method_named
from isrlib.methods.inlp import VOCABULARY


def weat_of_file(
    path: str, concepts: Sequence[Concept], file_options: dict[str, Any], **options: Any
) -> tuple[WeatResult, list[ConceptLookup]]:
    words = [word for concept in concepts for word in concept.words]
    survey = open_source(path, words, encode=0, **file_options).survey(words)
    found = [find(survey.rows, concept, survey.first_words) for concept in concepts]
    return weat_found(found, **options), found


def fit_on_file(
    path: str, concepts: Sequence[Concept], method: str, file_options: dict[str, Any], **options: Any
) -> tuple[Transform, list[ConceptLookup], Source, Survey]:
    words = words_to_fit(concepts, method)
    ranked = method_named(method).whole_vocabulary or options.get("train_on") == "vocabulary"
    source = open_source(path, words, **file_options)
    survey = source.survey(words, head=VOCABULARY if ranked else 0)
    found = [find(survey.rows, concept, survey.first_words) for concept in concepts]
    return fit_found(survey.rows, found, method, **options), found, source, survey


def rewrite(
    source: Source, shape: tuple[int, int], transform: Transform, output: PathLike, *, replace_spaces: bool = False
) -> None:
    transform.check_dim(shape[1])
    moved = ((words, transform.apply(WordVectors(words, rows)).vectors) for words, rows in source.batches())
    write_embedding(output, moved, (shape[0], shape[1] - len(transform.dropped)), replace_spaces=replace_spaces)
