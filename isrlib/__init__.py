"""Measure bias in embeddings, and make concepts orthogonal with Iterative Subspace Rectification."""

import sys

import lazy_loader

from isrlib.moved import MovedModules

__version__ = "0.3.0"
# The public names are in __init__.pyi. Each is imported on first use, so that `isr --help` starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
sys.meta_path.insert(0, MovedModules())
