"""The ten tests of Caliskan et al. (2017), beside their published values."""

import pandas as pd

from isrlib.audit.of_words.suite import run_suite
from isrlib.book.runner.embedding import Embedding
from isrlib.concepts.published import suite
from isrlib.errors import IsrError, UnavailableError

PUBLISHED = [1.50, 1.53, 1.41, 1.50, 1.28, 1.81, 1.06, 1.24, 1.38, 1.21]  # on GloVe 840B


def caliskan(embedding: Embedding, seed: int) -> pd.DataFrame:
    """Each test's effect size on a chapter's embedding, with its interval and Holm's p-value."""
    tests = suite("caliskan")
    concepts = [concept for pair in tests.values() for concept in pair]
    vectors = embedding.load(word for concept in concepts for word in concept.words)
    try:
        found = pd.DataFrame(run_suite(vectors, embedding.label, tests, ddof=1, seed=seed))
    except IsrError as error:  # a reader's embedding need not be English
        raise UnavailableError(str(error)) from error
    names = pd.Index(found["test"] + ". " + found["targets"] + " vs " + found["attributes"], name="test")
    columns = {
        "effect_size": "effect size",
        "low": "low",
        "high": "high",
        "p_holm": "p (Holm)",
        "missing": "words missing",
    }
    table = found[list(columns)].rename(columns=columns).apply(pd.to_numeric).set_axis(names)
    table.insert(0, "published", PUBLISHED)
    return table
