"""Pickles of release 0.1.0 name this module."""

from isrlib.core.transform import Transform  # noqa: F401
