"""Public evaluation data: read from `ISRLIB_DATA`, or downloaded once and checked."""

import pkgutil

import lazy_loader

from isrlib.book.datasets.own import own_table  # noqa: F401
from isrlib.concepts import load_concepts  # noqa: F401

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    [module.name for module in pkgutil.iter_modules(__path__)],
    {
        "paths": ["file"],
        "word_cases": ["case"],
        "words": ["vectors"],
    },
)
