"""A transform as the last layer of a sentence-transformers model. Exported folders name this module."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers.base.modules import Dense, Module, Normalize

from isrlib.api import load_transform
from isrlib.core.transform import Transform
from isrlib.embeddings.encoder import Encoder
from isrlib.embeddings.models import sentence_transformer
from isrlib.errors import IsrError
from isrlib.files import PathLike, atomic
from isrlib.torch import TransformModule

FILE = "transform.npz"


class TransformLayer(Module):
    def __init__(self, transform: Transform) -> None:
        super().__init__()
        self.debias = TransformModule(transform)

    def forward(self, features: dict[str, Any], **_: Any) -> dict[str, Any]:
        features["sentence_embedding"] = self.debias(features["sentence_embedding"])
        return features

    def get_embedding_dimension(self) -> int:
        return self.debias.transform.dim - len(self.debias.transform.dropped)

    def save(self, output_path: str, *_: Any, **__: Any) -> None:
        self.debias.transform.save(Path(output_path, FILE))

    @classmethod
    def load(cls, model_name_or_path: str, subfolder: str = "", **hub: Any) -> "TransformLayer":
        known = {name: hub[name] for name in ("token", "cache_folder", "revision", "local_files_only") if name in hub}
        return cls(load_transform(cls.load_file_path(model_name_or_path, FILE, subfolder, **known)))


def export(transform: Transform, model: str, folder: PathLike) -> bool:
    """Write a model that serves the transformed vectors. Return whether it loads without isrlib."""
    target = Path(folder).expanduser()
    if not model.startswith("st:"):
        raise IsrError(f"Name the model as st:{model.removeprefix('hf:')}, since sentence-transformers will serve it.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise IsrError(f"{folder} is there already. Give a new or an empty folder.")
    layer, served = TransformLayer(transform), sentence_transformer(Encoder(model))
    transform.check_dim(served.encode(["a"]).shape[1])
    normalised = isinstance(served[-1], Normalize)
    length_matters = transform.keeps_length and not normalised and served.similarity_fn_name != "cosine"
    affine = all(step.is_affine for step in transform.steps) and not length_matters
    if affine:
        linear = replace(transform, keeps_length=False)
        bias = linear.apply(np.zeros(transform.dim))
        weight = (linear.apply(np.eye(transform.dim)) - bias).T
        start = {"init_weight": torch.tensor(weight).float().contiguous(), "init_bias": torch.tensor(bias).float()}
        dense = Dense(transform.dim, len(bias), activation_function=None, **start)
    served.append(dense if affine else layer)
    if normalised:  # whoever takes its dot products for cosines can go on doing so
        served.append(Normalize())
    with atomic(target, folder=True) as partial:
        served.save(str(partial), create_model_card=False)
    return affine
