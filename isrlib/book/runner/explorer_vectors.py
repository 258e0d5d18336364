"""The vectors of the book's first page. The project holds no model weights, so each build of the site writes them."""

import base64
import json
from pathlib import Path
from typing import Any

import numpy as np

from isrlib.embeddings import load_embedding, named, resolve
from isrlib.errors import IsrError, quietly
from isrlib.files import bundled, write_text
from isrlib.text_files import read_lines

SOURCES = ("spacy:en_core_web_lg", "auto")  # the first that can be had
ROOM = 1_890_000  # characters for the rows, which keeps the whole file under 2 MB
GLOVE_TERMS = "by Pennington, Socher and Manning, under the Public Domain Dedication and License"
CREDITS = {
    SOURCES[0]: f"GloVe 840B, {GLOVE_TERMS} (spaCy's en_core_web_lg)",
    named.GLOVE: f"GloVe 6B, {GLOVE_TERMS}",
    named.MINILM: "the model all-MiniLM-L6-v2 of sentence-transformers, under the Apache License 2.0",
}


def write_vectors(path: Path) -> None:
    """Write a script, since a page that is opened from disk may not fetch a file. With no embedding, it gives null."""
    write_text(path, f"window.ISR_VECTORS = {json.dumps(_first_available(), separators=(',', ':'))};\n")


def common_words() -> list[str]:
    lines = read_lines(bundled("book") / "_static" / "explorer-words.txt")
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def _first_available() -> dict[str, Any] | None:
    words = common_words()
    for source in SOURCES:
        try:
            with quietly():
                name = resolve(source)
                vectors = load_embedding(name, words=words)
        except IsrError:
            continue
        count = ROOM * 3 // (4 * vectors.vector_size)  # base64 takes four characters for three bytes
        kept = [word for word in words if word in vectors and vectors[word].any()][:count]
        if kept:
            return {"source": CREDITS.get(name, Path(name).name), "words": kept} | _in_8_bits(vectors[kept])
    return None


def _in_8_bits(rows: np.ndarray) -> dict[str, Any]:
    """Each row as whole numbers from -127 to 127, and the scale that they are multiplied by."""
    scales = np.abs(rows).max(axis=1) / 127
    levels = np.round(rows / scales[:, None]).astype(np.int8)
    return {"scales": [float(f"{scale:.4g}") for scale in scales], "rows": base64.b64encode(levels.tobytes()).decode()}
