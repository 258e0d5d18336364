"""The formats that gensim reads for us: fastText's, and its own."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from isrlib.embeddings.formats.blocks import Block
from isrlib.embeddings.formats.reading import Reading
from isrlib.files import as_input


def read_fasttext(path: Path, reading: Reading) -> Iterator[Block]:
    from gensim.models.fasttext import load_facebook_vectors

    yield from _from_gensim(load_facebook_vectors, path, reading)


def read_pickle(path: Path, reading: Reading) -> Iterator[Block]:
    reading.require_trust("this is a pickle, as gensim's own files are")
    from gensim.utils import SaveLoad

    for arrays in path.parent.glob(f"{glob.escape(path.name)}.*.np[yz]"):
        as_input(arrays)
    yield from _from_gensim(SaveLoad.load, path, reading)


def _from_gensim(load: Any, path: Path, reading: Reading) -> Iterator[Block]:
    try:
        model = load(str(path.resolve()))
        vectors = getattr(model, "wv", model)
        words, matrix = [str(word) for word in vectors.index_to_key], vectors.vectors
    except MemoryError:
        raise
    except Exception as error:  # gensim reports damage by any kind of exception
        raise reading.error(
            "", f"gensim cannot read it as word vectors ({error!r}). Get it again, with any .npy files beside it."
        ) from error
    return reading.blocks(words, matrix)
