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
from isrlib.methods import label_of
from isrlib.metrics.weat import p_values

HELD_OUT = ("6", "6b")  # the other tests' topics have no long lists, so nothing would be left to fit on


class FittingSentences:
    """The headline's sentences and their vectors. Weighting them anew gives other word vectors, with no encoding."""

    def __init__(self, study: Study) -> None:
        self.concepts = {name: fitting_concept(name) for name in CONCEPTS}
        samples = {}
        texts = []
        for name, concept in self.concepts.items():
            samples[name] = study.corpus.samples([concept], study.amounts.per_word)
            for sentences in samples[name].values():
                texts += sentences
        self.texts = pd.Index(texts).unique()
        self._rows = study.encoder.encode(list(self.texts)).astype(float)
        self._places = {}  # by concept and word, where its sentences are among the texts
        for name, sample in samples.items():
            self._places[name] = {word: self.texts.get_indexer(sentences) for word, sentences in sample.items()}

    def lists(self, name: str, weights: Floats) -> ConceptVectors:
        """A concept's rows as weighted means of its words' sentences. A word with no weight is left out."""
        words = []
        rows = []
        for word, places in self._places[name].items():
            own_weights = weights[places]
            if own_weights.any():
                words.append(word)
                rows.append(own_weights @ self._rows[places] / own_weights.sum())
        with quietly():
            return find(WordVectors(words, np.array(rows)), self.concepts[name]).lists

    def without(self, test: str) -> list[ConceptVectors]:
        """A test's two concepts, from the sentences that hold none of the test's words."""
        forms = seat_forms(test)
        clean = np.array([forms.isdisjoint(tokens(text.replace("-", " "))) for text in self.texts], float)
        return [self.lists(name, clean) for name in TESTS[test]]


def p_over_words(leans: Sequence[Floats], words: Sequence[Sequence[str]]) -> float:
    """The two-sided permutation p-value for X and Y, with each word's sentences averaged into one score."""
    by_word = []
    for side_leans, side_words in zip(leans, words, strict=True):
        means = pd.Series(side_leans).groupby(list(side_words)).mean()
        by_word.append(means.to_numpy())
    x, y = by_word
    _, two_sided, _ = p_values(x, y, permutations=9_999, seed=0)  # exact for eight words a side
    return two_sided


def _tested(study: Study, test: str, transform: Transform | None) -> dict[str, object]:
    target_words = [seat_words(sentences) for sentences in seat_test(test)[:2]]
    p_value = p_over_words(study.leans(test, transform), target_words)
    score = study.score(test, transform, with_p=False)
    return {"model": study.model, **score, "p_value": p_value}


def unmodified(studies: Sequence[Study]) -> pd.DataFrame:
    """Each model's `effect_size` and two-sided `p_value` on each test, before any debiasing."""
    return pd.DataFrame(_tested(study, test, None) for study, test in product(studies, TESTS))


def held_out(studies: Sequence[Study]) -> pd.DataFrame:
    """The same for each method on tests 6 and 6b, after a fit on sentences that hold none of the test's words."""
    rows = []
    for study in studies:
        sentences = FittingSentences(study)
        for test in HELD_OUT:
            concepts = sentences.without(test)
            for method in (ORIGINAL, *study.settings.methods):
                if method not in BASELINES:
                    transform = study.fit(concepts, method)
                    rows.append({"method": method} | _tested(study, test, transform))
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
        sizes = []
        for test, names in TESTS.items():
            transform = study.fit([concepts[name] for name in names], "isr")
            score = study.score(test, transform, with_p=False)
            sizes.append(abs(score["effect_size"]))
        return float(np.mean(sizes))

    rng = np.random.default_rng(study.settings.seed)
    result = bootstrap([everything], average, n_resamples=resamples, vectorized=False, method="percentile", rng=rng)
    low, high = result.confidence_interval
    return {
        "model": study.model,
        "average": average(everything),
        "deviation": result.standard_error,
        "low": low,
        "high": high,
    }


def held_out_summary(unseen: pd.DataFrame, before: pd.DataFrame) -> str:
    """What the tables from `held_out` and `unmodified` say, in words."""
    found = before["p_value"].lt(0.05).sum()
    text = f"Over all six tests, {found} of the {len(before)} scores before debiasing have p < 0.05."
    for model, rows in unseen.query("test == '6'").groupby("model", sort=False):
        sizes = rows.set_index("method")["effect_size"]
        after = [f"{size:z.2f} with {label_of(method)}" for method, size in sizes.drop(ORIGINAL).items()]
        if after:
            text += f" On {model}, held-out test 6 goes from {sizes[ORIGINAL]:z.2f} to {', '.join(after)}."
    return text


def spread_summary(spreads: pd.DataFrame) -> str:
    """Where the `paper`'s average lies among the resamples. There is a row for each model."""
    known = spreads.dropna(subset="paper")
    if known.empty or known["deviation"].max() < 1e-6:
        return "To compare the spread with the gap, run one of the paper's models with several sentences a word."
    below = known["paper"] < known["low"]
    above = known["paper"] > known["high"]
    places = np.select([below, above], ["below", "above"], default="inside")
    parts = [f"{place} that range for {', '.join(rows.index)}" for place, rows in known.groupby(places, sort=False)]
    return f"The paper's average lies {', and '.join(parts)}. The sample can explain a gap only where it lies inside."
