"""Pickles of release 0.1.0 name this module."""

from isrlib.core.steps import Affine, Rotation  # noqa: F401
