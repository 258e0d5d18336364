"""Encoding sentences, and the inner loops that train a tagger or a model of inference."""

import pkgutil

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    [module.name for module in pkgutil.iter_modules(__path__)],
    {
        "fine_tuning": ["FineTuning"],
        "inference": ["Judge"],
        "references": ["baselines"],
        "seat": ["Sentences"],
        "tagging": ["Corpus"],
    },
)
