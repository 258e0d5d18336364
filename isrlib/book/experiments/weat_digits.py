"""Table 3 on the paper's own vectors."""

import pandas as pd

from isrlib.book.experiments import groups, weat
from isrlib.book.experiments.settings import RUN, Settings
from isrlib.concepts import Concept, load_concept
from isrlib.concepts.lookup import find, spellings
from isrlib.core.vectors import WordVectors
from isrlib.downloads import data_file
from isrlib.embeddings import named
from isrlib.embeddings.source import FileSource
from isrlib.errors import UnavailableError

METHODS = ("lp", "hd", "inlp", "oscar", "sr", "ioscar", "isr")


def papers_vectors(*, download: bool = True) -> tuple[WordVectors, str]:
    """All of GloVe 6B where it can be had, else an excerpt; and which it is."""
    try:
        if download:
            return named.glove(), "GloVe 6B 300d"
    except UnavailableError:
        pass
    rows = FileSource(data_file("glove/glove.6B.300d.excerpt.txt")).load()
    return rows, f"a {len(rows.vectors)}-word excerpt of GloVe 6B 300d, partly transcribed by a model"


def scores(vectors: WordVectors) -> pd.DataFrame:
    """Both readings by the authors' measure, for the rows of Table 3 that the vectors cover."""
    covered = []
    for names in groups.TABLE_3:
        concepts = [load_concept(name) for name in names]
        if all(_has_every_word(vectors, concept) for concept in concepts):
            covered.append([find(vectors, concept).lists for concept in concepts])
    found = weat.scores(covered, Settings(methods=METHODS))
    found = found[found["measure"] == "authors"]
    return found.assign(weat=found["weat"].abs())


def _has_every_word(vectors: WordVectors, concept: Concept) -> bool:
    return set(spellings(vectors, concept.words)) == set(concept.words)


def matching(found: pd.DataFrame, printed: pd.DataFrame) -> pd.Series:
    """For each (group, method) as run, whether it rounds to the four decimals printed."""
    ours = found[found["reading"] == RUN].set_index(["group", "method"])["weat"]
    theirs = printed.stack().reindex(ours.index)
    return (ours - theirs).abs() <= 0.5e-4
