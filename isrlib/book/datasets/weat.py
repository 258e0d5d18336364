"""The standard association tests, and the paper's own vectors."""

from collections.abc import Iterable
from contextlib import suppress

from isrlib import Concept, load_embedding
from isrlib.concepts.published import suite
from isrlib.core.vectors import Vectors
from isrlib.downloads import data_file
from isrlib.errors import UnavailableError


def caliskan() -> dict[str, list[Concept]]:
    """The ten tests of Caliskan et al. (2017): under each one's number, its targets and its attributes."""
    return suite("caliskan")


def glove_6b(words: Iterable[str], *, download: bool = True) -> tuple[Vectors, str]:
    """These words of GloVe 6B where it can be had, else an excerpt that lacks many; and a name that says which."""
    if download:
        with suppress(UnavailableError):
            return load_embedding("glove-6b-300d", words=words), "GloVe 6B 300d"
    excerpt = load_embedding(data_file("glove/glove.6B.300d.excerpt.txt"))
    return excerpt, f"a {len(excerpt)}-word excerpt of GloVe 6B 300d, partly transcribed by a model"
