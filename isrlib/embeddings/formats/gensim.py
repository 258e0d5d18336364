"""The formats that gensim reads for us: fastText's, and its own."""

import glob
from collections.abc import Callable, Iterator
from pathlib import Path

from isrlib.embeddings.formats.reading import BLOCK_VALUES, Block, Reading
from isrlib.files import as_input, parsing


def read_fasttext(path: Path, reading: Reading) -> Iterator[Block]:
    from gensim.models.fasttext import load_facebook_vectors

    return _from_gensim(load_facebook_vectors, path, reading)


def read_pickle(path: Path, reading: Reading) -> Iterator[Block]:
    reading.require_trust("this is a pickle, as gensim's own files are")
    from gensim.utils import SaveLoad

    for arrays in path.parent.glob(f"{glob.escape(path.name)}.*.np[yz]"):
        as_input(arrays)
    return _from_gensim(SaveLoad.load, path, reading)


def _from_gensim(load: Callable, path: Path, reading: Reading) -> Iterator[Block]:
    with parsing(reading.file, "gensim finds no word vectors in it. Get it again, with any .npy files beside it."):
        model = load(str(path.resolve()))
        vectors = getattr(model, "wv", model)
        words, matrix = list(map(str, vectors.index_to_key)), vectors.vectors
    reading.check_matrix(matrix.shape, matrix.dtype)
    step = BLOCK_VALUES // matrix.shape[1]
    for at in range(0, len(words), step):
        yield reading.block(words[at : at + step], matrix[at : at + step], at)
