"""Hugging Face models as sentence encoders, with a cache on disk."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from isrlib.core.vectors import Floats
from isrlib.downloads import cache_dir, fingerprint
from isrlib.errors import IsrError, UnavailableError, one_of, progress, require, warn

BATCH_TOKENS = 1024
SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # wherever a model must be quick to fetch and run


class Encoder:
    """Any Hugging Face encoder, by name or folder. Needs the `models` extra.

    `pooling` is `mean` (of the last layer, special tokens included) or `first`. Texts are cut
    at `max_tokens`. Each batch is cached as it finishes, by model, revision, pooling and text,
    so an interrupted run goes on where it stopped. A GPU is used where there is one.
    """

    def __init__(
        self, model: str, *, revision: str | None = None, pooling: str = "mean", max_tokens: int = 128
    ) -> None:
        one_of("pooling", pooling, ("mean", "first"))
        self.name, self.pooling, self.max_tokens = os.path.expanduser(model), pooling, max_tokens
        self.revision = _revision(self.name, revision)
        self.key = fingerprint(self.name, self.revision, pooling, max_tokens)

    def encode(self, texts: Sequence[str]) -> Floats:
        """One float32 row for each text."""
        if isinstance(texts, str) or not len(texts):
            raise IsrError("encode takes a list of one or more texts.")
        ids = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
        with closing(sqlite3.connect(cache_dir("encoded") / f"{self.key}.sqlite", timeout=120)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS rows (id BLOB PRIMARY KEY, vector BLOB)")
            hits = {
                text: cache.execute("SELECT vector FROM rows WHERE id = ?", (id_,)).fetchone()
                for text, id_ in ids.items()
            }
            done = {text: hit[0] for text, hit in hits.items() if hit}
            for batch, rows in self._batches([text for text in ids if text not in done]):
                done |= {text: row.tobytes() for text, row in zip(batch, rows, strict=True)}
                with cache:
                    cache.executemany(
                        "INSERT OR REPLACE INTO rows VALUES (?, ?)", [(ids[text], done[text]) for text in batch]
                    )
        return np.array([np.frombuffer(done[text], np.float32) for text in texts])

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[str], Floats]]:
        if not texts:
            return
        torch = require("torch", "models")
        tokens = self._tokenizer(texts, truncation=True, max_length=self.max_tokens + 1)["input_ids"]
        if not all(tokens):
            raise IsrError(f"{self.name} finds no tokens in an empty text. Leave it out.")
        if cut := sum(len(ids) > self.max_tokens for ids in tokens):
            warn(f"{cut} of {len(texts):,} texts are longer than {self.max_tokens} tokens, and were cut.")
        waiting = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        with progress(total=len(texts), desc=f"Encoding with {Path(self.name).name}") as bar:
            while waiting:
                size = max(1, BATCH_TOKENS * (1 if device() == "cpu" else 16) // len(tokens[waiting[-1]]))
                batch, waiting = [texts[at] for at in waiting[-size:]], waiting[:-size]
                inputs = self._tokenizer(
                    batch, padding=True, truncation=True, max_length=self.max_tokens, return_tensors="pt"
                ).to(device())
                with torch.inference_mode():
                    states = self._model(**inputs).last_hidden_state
                    mask = inputs["attention_mask"].unsqueeze(-1)
                    pooled = states[:, 0] if self.pooling == "first" else (states * mask).sum(1) / mask.sum(1)
                yield batch, pooled.float().cpu().numpy()
                bar.update(len(batch))

    @cached_property
    def _tokenizer(self) -> Any:
        return pretrained("AutoTokenizer", self)

    @cached_property
    def _model(self) -> Any:
        model = pretrained("AutoModel", self)
        return (model.get_encoder() if model.config.is_encoder_decoder else model).to(device()).eval()


def device() -> str:
    torch = require("torch", "models")
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def pretrained(kind: str, encoder: Encoder) -> Any:
    """A fresh `AutoModel` or `AutoTokenizer`, at the encoder's revision."""
    torch, transformers = require("torch", "models"), require("transformers", "models")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    settings = {"dtype": torch.float32} if kind == "AutoModel" else {"padding_side": "right"}
    revision = None if os.path.isdir(encoder.name) else encoder.revision
    try:
        loaded = getattr(transformers, kind).from_pretrained(
            encoder.name, revision=revision, trust_remote_code=False, **settings
        )
    except (OSError, ValueError) as error:
        raise _unavailable(encoder.name, error) from error
    if kind == "AutoTokenizer" and loaded.pad_token is None:
        loaded.pad_token = loaded.eos_token  # masked, so any token will do
    return loaded


def whole_words(tokenizer: Any) -> dict[str, int]:
    """The tokens that are whole words in the middle of a sentence, in the tokenizer's order."""
    tokens = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    texts = {tokenizer.convert_tokens_to_string([token]).strip(): None for token, _ in tokens}
    words = [text for text in texts if re.fullmatch(r"[^\W\d_]{2,}", text)]
    pieces = tokenizer([" " + word for word in words], add_special_tokens=False)["input_ids"]
    whole = {word: ids[0] for word, ids in zip(words, pieces, strict=True) if len(ids) == 1}
    return dict(sorted(whole.items(), key=lambda item: item[1]))


def _revision(name: str, wanted: str | None) -> str:
    """The commit of a hub model, or a fingerprint of a folder's files."""
    if os.path.isdir(name):
        files = sorted(file for file in Path(name).iterdir() if file.is_file())
        return fingerprint([(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
    hub = require("huggingface_hub", "models")
    try:
        config = hub.try_to_load_from_cache(name, "config.json", revision=wanted)
        if not isinstance(config, str):
            config = hub.hf_hub_download(name, "config.json", revision=wanted)
    except Exception as error:  # the hub's errors share no base class
        raise _unavailable(name, error) from error
    return Path(config).parent.name


def _unavailable(name: str, error: Exception) -> UnavailableError:
    return UnavailableError(
        f"The model {name} cannot be had ({type(error).__name__}). Check its name on huggingface.co "
        "and your connection, or give a folder that holds it."
    )
