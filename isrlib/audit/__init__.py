"""Did it work? Each audit judges a method on words, rows or queries that it was not fitted on."""

from isrlib.audit.classifier import classifier
from isrlib.audit.predictions import predictions
from isrlib.audit.result import Audit
from isrlib.audit.search import search
from isrlib.audit.texts import texts
from isrlib.audit.words import words

__all__ = ["Audit", "classifier", "predictions", "search", "texts", "words"]
