"""How far SEAT's scores can be trusted: held-out words, p-values over words, and other samples of sentences."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import bootstrap

from isrlib.book.datasets.sentences import seat_forms, seat_test, seat_words
from isrlib.book.experiments.seat import BASELINES, CONCEPTS, TESTS, Study, fitting_concept
from isrlib.book.experiments.settings import ORIGINAL
from isrlib.concepts.lookup import find
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats, WordVectors
from isrlib.embeddings.sentences import tokens
from isrlib.errors import quietly, whole_number
from isrlib.metrics.weat import associations, p_values

HELD_OUT = ("6", "6b")  # the other tests' topics have no long lists, so nothing would be left to fit on


class FittingSentences:
    """The headline's sentences and their vectors. Weighting them anew gives other word vectors, with no encoding."""

    def __init__(self, study: Study) -> None:
        self.concepts = {name: fitting_concept(name) for name in CONCEPTS}
        samples = {name: study.corpus.samples([each], study.amounts.per_word) for name, each in self.concepts.items()}
        self.texts = pd.Index([text for sample in samples.values() for own in sample.values() for text in own]).unique()
        self._rows = study.encoder.encode(list(self.texts)).astype(float)
        self._places = {
            name: {word: self.texts.get_indexer(own) for word, own in sample.items()}
            for name, sample in samples.items()
        }

    def lists(self, name: str, weights: Floats) -> ConceptVectors:
        """A concept's rows as weighted means of its words' sentences. A word with no weight is left out."""
        places = {word: at for word, at in self._places[name].items() if weights[at].any()}
        rows = np.array([weights[at] @ self._rows[at] / weights[at].sum() for at in places.values()])
        with quietly():
            return find(WordVectors(list(places), rows), self.concepts[name]).lists

    def without(self, test: str) -> list[ConceptVectors]:
        """A test's two concepts, from the sentences that hold none of the test's words."""
        forms = seat_forms(test)
        clean = np.array([forms.isdisjoint(tokens(text.replace("-", " "))) for text in self.texts], float)
        return [self.lists(name, clean) for name in TESTS[test]]


def p_over_words(leans: Sequence[Floats], words: Sequence[Sequence[str]]) -> float:
    """The two-sided permutation p-value for X and Y, with each word's sentences averaged into one score."""
    x, y = (pd.Series(side).groupby(list(own)).mean().to_numpy() for side, own in zip(leans, words, strict=True))
    return p_values(x, y, permutations=9_999, seed=0)[1]  # exact for eight words a side


def _tested(study: Study, test: str, transform: Transform | None) -> dict[str, object]:
    x, y, a, b = (transform.apply(rows) if transform else rows for rows in study.tests[test])
    p = p_over_words(associations((x, y), (a, b)), [seat_words(part) for part in seat_test(test)[:2]])
    return {"model": study.model} | study.score(test, transform, with_p=False) | {"p_value": p}


def unmodified(studies: Sequence[Study]) -> pd.DataFrame:
    """Each model's `effect_size` and two-sided `p_value` on each test, before any debiasing."""
    return pd.DataFrame(_tested(study, test, None) for study, test in product(studies, TESTS))


def held_out(studies: Sequence[Study]) -> pd.DataFrame:
    """The same for each method on tests 6 and 6b, after a fit on sentences that hold none of the test's words."""
    rows = []
    for study in studies:
        sentences = FittingSentences(study)
        for test in HELD_OUT:
            group = sentences.without(test)
            for method in (ORIGINAL, *study.settings.methods):
                if method not in BASELINES:
                    rows.append({"method": method} | _tested(study, test, study.fit(group, method)))
    return pd.DataFrame(rows)[["model", "method", "test", "effect_size", "p_value"]]


def spread(study: Study, resamples: int) -> dict[str, object]:
    """ISR's `average`, and its `deviation` and middle 95% (`low` to `high`) when the fitting sentences are resampled.

    They are drawn from one pool, so that a sentence which two words share comes and goes for both.
    """
    whole_number("resamples", resamples, 2)
    sentences = FittingSentences(study)
    everything = np.arange(len(sentences.texts))

    def average(drawn: np.ndarray) -> float:
        weights = np.bincount(drawn, minlength=len(everything)) + 1e-9  # a word with none drawn keeps its vector
        concepts = {name: sentences.lists(name, weights) for name in CONCEPTS}
        fitted = {test: study.fit([concepts[name] for name in names], "isr") for test, names in TESTS.items()}
        return float(np.mean([abs(study.score(*each, with_p=False)["effect_size"]) for each in fitted.items()]))

    rng = np.random.default_rng(study.settings.seed)
    result = bootstrap([everything], average, n_resamples=resamples, vectorized=False, method="percentile", rng=rng)
    low, high = result.confidence_interval
    return {"model": study.model, "average": average(everything), "deviation": result.standard_error} | {
        "low": low,
        "high": high,
    }


def held_out_summary(unseen: pd.DataFrame, before: pd.DataFrame) -> str:
    """What the tables from `held_out` and `unmodified` say, in words."""
    found = before["p_value"].lt(0.05).sum()
    text = f"Over all six tests, {found} of the {len(before)} scores before debiasing have p < 0.05."
    for model, rows in unseen.query("test == '6'").groupby("model", sort=False):
        if "isr" in (sizes := rows.set_index("method")["effect_size"]):
            text += f" On {model}, ISR takes held-out test 6 from {sizes[ORIGINAL]:z.2f} to {sizes['isr']:z.2f}."
    return text


def spread_summary(spreads: pd.DataFrame) -> str:
    """Where the `paper`'s average lies among the resamples. There is a row for each model."""
    known = spreads.dropna(subset="paper")
    if known.empty or known["deviation"].max() < 1e-6:
        return "To compare the spread with the gap, run one of the paper's models with several sentences a word."
    places = np.select([known["paper"] < known["low"], known["paper"] > known["high"]], ["below", "above"], "inside")
    parts = [f"{place} that range for {', '.join(rows.index)}" for place, rows in known.groupby(places, sort=False)]
    return f"The paper's average lies {', and '.join(parts)}. The sample can explain a gap only where it lies inside."
