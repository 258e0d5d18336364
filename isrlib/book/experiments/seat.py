"""SEAT (Tables 6 and 10): WEAT on a language model's sentence vectors, before and after debiasing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from isrlib.book.datasets.sentences import seat_test, wikipedia
from isrlib.book.experiments.seat_baselines import counterfactuals, gendered_classes
from isrlib.book.experiments.settings import ORIGINAL, RUN, WRITTEN, Settings
from isrlib.concepts import Concept, edited, load_concept
from isrlib.concepts.lookup import find
from isrlib.core.concept_vectors import ConceptSet, ConceptVectors
from isrlib.core.transform import Transform
from isrlib.core.vectors import Floats
from isrlib.downloads import fingerprint, remember
from isrlib.embeddings.encoder import SMALL_MODEL, Encoder
from isrlib.embeddings.sentences import Corpus, averaged, fill, tokens
from isrlib.errors import IsrError, quietly
from isrlib.methods import METHODS
from isrlib.methods.fitting import OrdinaryRows
from isrlib.methods.inlp import nullspace
from isrlib.metrics.weat import associations, p_values, standardised
from isrlib.text_files import read_lines

PAPER_MODELS = {
    "google-bert/bert-base-uncased": "BERT",
    "albert/albert-base-v2": "ALBERT",
    "FacebookAI/roberta-base": "RoBERTa",
    "openai-community/gpt2": "GPT-2",
}
# For each test: the gender concept, which stays put, and the topic.
TESTS = {
    "6": ("names", "career-family"),
    "6b": ("gender", "career-family"),
    "7": ("gender", "math-art"),
    "7b": ("names", "math-art"),
    "8": ("gender", "science-art"),
    "8b": ("names", "science-art"),
}
CONCEPTS = list(dict.fromkeys(name for names in TESTS.values() for name in names))
HEADLINE_WORDS = 50
# These are fitted on sentences of their own, and not on the lists.
ON_CLASSES = [name for name, entry in METHODS.items() if entry.trains_classifiers]
ON_PAIRS = [name for name, entry in METHODS.items() if entry.needs_pairs and not entry.needs_words]
BASELINES = (*ON_CLASSES, *ON_PAIRS)
ON_ORDINARY = [name for name, entry in METHODS.items() if entry.needs_ordinary_rows]
Score = dict[str, Any]  # a `test` with its `effect_size`, and perhaps its `p_value`


@dataclass(frozen=True)
class Amounts:
    per_word: int  # sentences for each listed word
    swapped_pairs: int  # for SentenceDebias
    per_class: int  # for INLP
    permutations: int = 99_999
    longest: int | None = None  # words in a corpus sentence
    ordinary: int = 500  # sentences for gated to measure against


AMOUNTS = {
    "test": Amounts(per_word=1, swapped_pairs=5, per_class=6, permutations=99, longest=12, ordinary=25),
    "quick": Amounts(per_word=1, swapped_pairs=20, per_class=30, permutations=9_999, longest=14, ordinary=50),
    "paper": Amounts(per_word=50, swapped_pairs=2_000, per_class=10_000),
}


def amounts_for(size: str, per_word: int = 0, swapped_pairs: int = 0, per_class: int = 0) -> Amounts:
    """The size's amounts, but for those given."""
    given = {"per_word": per_word, "swapped_pairs": swapped_pairs, "per_class": per_class}
    return replace(AMOUNTS[size], **{name: count for name, count in given.items() if count})


def default_models(size: str) -> list[str]:
    return {"test": [SMALL_MODEL], "quick": list(PAPER_MODELS)[:1], "paper": list(PAPER_MODELS)}[size]


def load_corpus(path: str, amounts: Amounts, seed: int) -> Corpus:
    """The user's sentences, or else Wikipedia's."""
    sentences = read_lines(path) if path else wikipedia()
    if amounts.longest:
        sentences = [text for text in sentences if len(text.split()) <= amounts.longest]
    return Corpus(sentences, seed)


def with_average(table: pd.DataFrame) -> pd.DataFrame:
    """A table of effect sizes with the paper's last column: the mean of their absolute values."""
    return table.assign(average=table.abs().mean(axis=1))


def model_label(name: str) -> str:
    for full_name, label in PAPER_MODELS.items():
        _, short_name = full_name.split("/")
        if name in (full_name, short_name):
            return label
    return name.rstrip("/").split("/")[-1]


def fitting_concept(name: str, words: int | None = HEADLINE_WORDS) -> Concept:
    """The first `words` of the long lists where the paper has them; else the short lists."""
    if words is None or name in ("math-art", "science-art"):
        return load_concept(name)
    return edited(load_concept(f"{name}-large"), lambda side: side[:words])


@cache
def test_words() -> frozenset[str]:
    words: set[str] = set()
    for test in TESTS:
        for sentences in seat_test(test):
            for sentence in sentences:
                words.update(tokens(sentence))
    return frozenset(words)


class Study:
    """One model, with its test sentences encoded."""

    def __init__(self, model: str, corpus: Corpus, amounts: Amounts, settings: Settings) -> None:
        self.encoder = Encoder(model)
        self.corpus = corpus
        self.amounts = amounts
        self.settings = settings
        self.model = model_label(model)
        self.tests: dict[str, list[Floats]] = {}  # the rows X, Y, A and B of each
        for test in TESTS:
            self.tests[test] = [self.encoder.encode(part).astype(float) for part in seat_test(test)]

    def lists(self, concept: Concept, per_word: int | None = None) -> ConceptVectors:
        """A concept's rows from corpus sentences, or with `per_word=0` from templates."""
        count = self.amounts.per_word if per_word is None else per_word
        samples = self.corpus.samples([concept], count) if count else fill([concept])
        with quietly():  # `coverage` names the missing words
            return find(averaged(self.encoder, samples), concept).lists

    def fit(self, group: ConceptSet, method: str, reading: str = WRITTEN) -> Transform:
        if method in METHODS and METHODS[method].needs_words:
            raise IsrError(f"{method} treats words by name, so it cannot debias sentences. Use lp.")
        if method in ON_ORDINARY:
            return self.settings.fit(group, method, reading, ordinary=self._ordinary)
        return self.settings.fit(group, method, reading)

    @cached_property
    def _ordinary(self) -> OrdinaryRows:
        sentences = list(self.corpus.sentences[: self.amounts.ordinary])
        return OrdinaryRows(self.encoder.encode(sentences))

    def leans(self, test: str, transform: Transform | None) -> tuple[Floats, Floats]:
        """How far each sentence of a test's X, and each of its Y, leans to A and away from B."""
        lists = self.tests[test]
        if transform is not None:
            lists = [transform.apply(rows) for rows in lists]
        x, y, a, b = lists
        return associations((x, y), (a, b))

    def score(self, test: str, transform: Transform | None, *, with_p: bool = True) -> Score:
        x, y = self.leans(test, transform)
        row = {"test": test, "effect_size": standardised(x, y, ddof=1)}
        if with_p:
            one_sided, _, _ = p_values(x, y, self.amounts.permutations, self.settings.seed, exact_limit=100_000)
            row["p_value"] = one_sided
        return row

    def table(self, *, with_p: bool = True) -> pd.DataFrame:
        """Each method's effect size on each test, and the one-sided p-value of May et al., which shuffles sentences."""
        concepts = {name: self.lists(fitting_concept(name)) for name in CONCEPTS}
        only_as_written = (ORIGINAL, *BASELINES, *ON_ORDINARY, *self.settings.own)
        rows = []
        for method in (ORIGINAL, *self.settings.methods):
            readings = [WRITTEN] if method in only_as_written else [WRITTEN, RUN]
            for reading in readings:
                for score in self._scores(concepts, method, reading, with_p):
                    rows.append({"model": self.model, "method": method, "reading": reading, **score})
        table = pd.DataFrame(rows)
        if with_p:
            return table
        return table.drop(columns="p_value", errors="ignore")  # INLP's cached scores always have one

    def _scores(self, concepts: dict[str, ConceptVectors], method: str, reading: str, with_p: bool) -> list[Score]:
        if method in ON_CLASSES:
            return self._inlp_scores()
        if method in ON_PAIRS:
            transform = self.fit([self._swapped()], method)
            return [self.score(test, transform, with_p=with_p) for test in TESTS]
        scores = []
        for test, names in TESTS.items():
            transform = self.fit([concepts[name] for name in names], method, reading)
            scores.append(self.score(test, transform, with_p=with_p))
        return scores

    def _swapped(self) -> ConceptVectors:
        pairs = list(islice(counterfactuals(self.corpus), self.amounts.swapped_pairs))
        if len(pairs) < 2:
            raise IsrError("The corpus has too few sentences with gendered words. Use a larger one.")
        sides = tuple(self.encoder.encode(side).astype(float) for side in zip(*pairs, strict=True))
        return ConceptVectors("gender", sides, pairs=tuple((at, at) for at in range(len(pairs))))

    def _inlp_scores(self) -> list[Score]:
        classes = gendered_classes(self.corpus, self.amounts.per_class, self.settings.seed)
        # The reference's rounds; fewer where they would use up the few sentences' whole span.
        reference_rounds = 10 if self.model == "GPT-2" else 80
        rounds = min(reference_rounds, max(1, self.amounts.per_class // 3))

        def compute() -> list[Score]:
            rows = np.vstack([self.encoder.encode(texts) for texts in classes]).astype(float)
            labels = np.repeat([1.0, -1.0, 0.0], [len(texts) for texts in classes])
            step = nullspace(rows, labels, rounds)
            transform = Transform("inlp", rows.shape[1], (step,))
            return [self.score(test, transform) for test in TESTS]

        key = (
            "seat inlp",
            self.encoder.key,
            fingerprint(classes),
            rounds,
            self.amounts.permutations,
            self.settings.seed,
        )
        return remember(key, compute)


def with_averages(cells: pd.DataFrame) -> pd.DataFrame:
    """Tidy effect sizes, with the mean of each six's absolute values as one more test, `average`."""
    keys = [key for key in cells if key not in ("test", "effect_size")]
    absolute = cells.assign(effect_size=cells["effect_size"].abs())
    averages = absolute.groupby(keys, sort=False)["effect_size"].mean().reset_index()
    return pd.concat([cells, averages.assign(test="average")], ignore_index=True)


def scores(studies: Sequence[Study]) -> pd.DataFrame:
    """The cells of Tables 6 and 10: an `effect_size` for each model, method, reading and test."""
    return with_averages(pd.concat([study.table(with_p=False) for study in studies]))


def coverage(corpus: Corpus, per_word: int) -> pd.DataFrame:
    """For each fitting concept: its sentences, its words that have none, and its words that the tests use."""
    rows = []
    for name in CONCEPTS:
        concept = fitting_concept(name)
        samples = corpus.samples([concept], per_word)
        words = list(dict.fromkeys(concept.words))
        rows.append(
            {
                "concept": name,
                "words": len(words),
                "sentences": len({sentence for sample in samples.values() for sentence in sample}),
                "with no sentence": ", ".join(word for word in words if word not in samples),
                "also in the tests": ", ".join(word for word in words if word.lower() in test_words()),
            }
        )
    return pd.DataFrame(rows)


def specifications() -> pd.DataFrame:
    """Table 9, from the tests' own files: what each compares, and how many sentences it has."""
    rows = []
    for test, (gender, topic) in TESTS.items():
        counts = ", ".join(str(len(part)) for part in seat_test(test))
        rows.append({"test": test, "gender": gender, "topic": topic, "sentences": counts})
    return pd.DataFrame(rows).set_index("test")
