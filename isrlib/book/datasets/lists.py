"""The bundled word lists, and the veil for words that a page should not print."""

import pandas as pd

from isrlib.concepts import bundled_index
from isrlib.concepts.sexual_words import veiled as veiled


def index() -> pd.DataFrame:
    """A row for each bundled concept, by name: the files of its `lists`, and its `source`."""
    return pd.DataFrame.from_dict(bundled_index(), orient="index").rename_axis("name")
