"""Loading a model from the Hugging Face hub or from a folder, and refusing one that is not whole."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol
from unittest.mock import patch

from isrlib.downloads import fingerprint
from isrlib.errors import IsrError, UnavailableError, first_line, listing, require


class Model(Protocol):
    name: str
    revision: str


def revision_of(name: str, wanted: str | None) -> str:
    """The commit of a hub model, or a fingerprint of a folder's files."""
    if os.path.isdir(name):
        files = sorted(file for pattern in ("*", "*/*") for file in Path(name).glob(pattern) if file.is_file())
        return fingerprint([(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
    if file := _file(name, "config.json", wanted) or _file(name, "modules.json", wanted):
        return file.parent.name
    raise UnavailableError(
        f"The model {name} cannot be had. Check its name on huggingface.co and your connection, or give a folder "
        "that holds it."
    )


def _file(name: str, file: str, revision: str | None) -> Path | None:
    if os.path.isdir(name):
        return Path(name, file) if Path(name, file).is_file() else None
    hub = require("huggingface_hub", "models")
    try:
        cached = hub.try_to_load_from_cache(name, file, revision=revision)
        return Path(cached if isinstance(cached, str) else hub.hf_hub_download(name, file, revision=revision))
    except Exception:  # the hub's errors share no base class
        return None


def declared(model: Model, pooling: str) -> list[str]:
    """What a sentence-transformers model does besides this pooling of its last layer."""

    def read(file: str) -> Any:
        found = _file(model.name, file, model.revision)
        return json.loads(found.read_bytes()) if found else {}

    others = []
    for module in read("modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            config = read(f"{module['path']}/config.json")
            modes = [key for key in config if key.startswith("pooling_mode_") and config[key]]
            if {"mean": "mean_tokens", "first": "cls"}[pooling].split("_")[0] not in str(
                config.get("pooling_mode", modes)
            ):
                others.append("another pooling")
        elif kind != "Transformer":
            others.append(f"a {kind} layer")
    prompted = read("modules.json") and any((read("config_sentence_transformers.json").get("prompts") or {}).values())
    return others + ["prompts"] * bool(prompted)


def pretrained(kind: str, model: Model) -> Any:
    """A fresh `AutoTokenizer`, `AutoModel` or other class of transformers, at the model's revision."""
    torch, transformers = require("torch", "models"), require("transformers", "models")
    settings = {"padding_side": "right"} if kind == "AutoTokenizer" else {"dtype": torch.float32}
    with _loading(model, f"If it is for sentence-transformers, name it as st:{model.name}") as pinned:
        loaded = getattr(transformers, kind).from_pretrained(model.name, **pinned, **settings)
    if kind == "AutoTokenizer" and loaded.pad_token is None:
        loaded.pad_token = loaded.eos_token  # masked, so any token will do
    return loaded


def sentence_transformer(model: Model) -> Any:
    """The model as sentence-transformers serves it. Of code outside that package it may name only isrlib's layer."""
    served, ours = (
        require("sentence_transformers", "models").SentenceTransformer,
        "isrlib.sentence_transformers.TransformLayer",
    )
    with _loading(model, "Check that sentence-transformers can load it") as pinned:
        return served._load_with_module_classes(model.name, {ours: resolve_name(ours)}, device=device(), **pinned)


@contextmanager
def _loading(model: Model, fix: str) -> Iterator[dict[str, Any]]:
    """Yield the arguments that pin a model. Weights that its files lack would be drawn at random, and are refused."""
    transformers = require("transformers", "models")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    load = transformers.PreTrainedModel.from_pretrained.__func__
    absent: list[str] = []

    def checked(cls: Any, *given: Any, **more: Any) -> Any:  # sentence-transformers has no way to ask for the report
        loaded, report = load(cls, *given, **more | {"output_loading_info": True})
        absent.extend(key for key in report["missing_keys"] if not re.match(r"pooler\.|decoder\.", key))  # never run
        return loaded

    try:
        with patch.object(transformers.PreTrainedModel, "from_pretrained", classmethod(checked)):
            yield {"revision": None if os.path.isdir(model.name) else model.revision, "trust_remote_code": False}
    except Exception as error:  # each architecture fails in its own way
        kind = UnavailableError if isinstance(error, OSError) else IsrError
        raise kind(f"The model {model.name} cannot be loaded ({first_line(error)}). {fix}.") from error
    if absent:
        raise IsrError(
            f"The files of {model.name} lack {len(absent)} of its weights ({listing(sorted(absent), 3)}), which would "
            "be drawn at random. Get it again, or save it with the class that its config.json names."
        )


def device() -> str:
    torch = require("torch", "models")
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def whole_words(tokenizer: Any) -> dict[str, int]:
    """The tokens that are whole words in the middle of a sentence, in the tokenizer's order."""
    tokens = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    texts = {tokenizer.convert_tokens_to_string([token]).strip(): None for token, _ in tokens}
    words = [text for text in texts if re.fullmatch(r"[^\W\d_]{2,}", text)]
    pieces = tokenizer([" " + word for word in words], add_special_tokens=False)["input_ids"]
    whole = {word: ids[0] for word, ids in zip(words, pieces, strict=True) if len(ids) == 1}
    return dict(sorted(whole.items(), key=lambda item: item[1]))
