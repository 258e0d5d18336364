"""Table 3 on the paper's own vectors."""

import pandas as pd

from isrlib.book.experiments import groups, weat
from isrlib.book.experiments.settings import RUN, Settings
from isrlib.concepts import load_concept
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
    loaded = [[load_concept(name) for name in names] for names in groups.TABLE_3]
    covered = [g for g in loaded if all(spellings(vectors, c.words).keys() == set(c.words) for c in g)]
    found = weat.scores([[find(vectors, c).lists for c in g] for g in covered], Settings(METHODS))
    found = found[found["measure"] == "authors"]
    return found.assign(weat=found["weat"].abs())


def matching(found: pd.DataFrame, printed: pd.DataFrame) -> pd.Series:
    """For each (group, method) as run, whether it rounds to the four decimals printed."""
    ours = found[found["reading"] == RUN].set_index(["group", "method"])["weat"]
    return (ours - printed.stack().reindex(ours.index)).abs() <= 0.5e-4
