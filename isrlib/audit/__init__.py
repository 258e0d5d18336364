"""Did it work? Each audit judges a method on words, rows or queries that it was not fitted on."""

from isrlib.audit.of_rates.classifier import classifier
from isrlib.audit.of_rates.predictions import predictions
from isrlib.audit.result import Audit
from isrlib.audit.of_search.search import search
from isrlib.audit.of_search.texts import texts
from isrlib.audit.of_words.ties import words

__all__ = ["Audit", "classifier", "predictions", "search", "texts", "words"]
