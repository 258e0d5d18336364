"""Measure bias in embeddings, and make concepts orthogonal with Iterative Subspace Rectification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from isrlib.api import WeatResult, fit, weat
    from isrlib.concepts import Concept, load_concept
    from isrlib.concepts.grow import grow_list
    from isrlib.embeddings import load_embedding, save_embedding
    from isrlib.embeddings.encoder import Encoder
    from isrlib.embeddings.sentences import in_context
    from isrlib.errors import IsrError, IsrWarning
    from isrlib.transform import Transform, load_transform

__all__ = [
    "Concept",
    "Encoder",
    "IsrError",
    "IsrWarning",
    "Transform",
    "WeatResult",
    "fit",
    "grow_list",
    "in_context",
    "load_concept",
    "load_embedding",
    "load_transform",
    "save_embedding",
    "weat",
]
_HOMES = "errors transform concepts concepts.grow api embeddings embeddings.encoder embeddings.sentences"


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `isr --help` starts at once."""
    if name in __all__:
        for home in _HOMES.split():
            if hasattr(module := import_module(f"isrlib.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'isrlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
