"""Pickles of release 0.1.0 name this module."""

from isrlib.core.word_rule import WordRule  # noqa: F401
