"""SEAT (Tables 6 and 10): WEAT on a language model's sentence vectors, before and after debiasing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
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
from isrlib.downloads import fingerprint, remember
from isrlib.embeddings.encoder import SMALL_MODEL, Encoder
from isrlib.embeddings.sentences import Corpus, averaged, fill, tokens
from isrlib.errors import IsrError, quietly
from isrlib.files import read_lines
from isrlib.methods import METHODS
from isrlib.methods.inlp import nullspace
from isrlib.metrics.weat import associations, p_values, standardised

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


@dataclass(frozen=True)
class Amounts:
    per_word: int  # sentences for each listed word
    swapped_pairs: int  # for SentenceDebias
    per_class: int  # for INLP
    permutations: int = 99_999
    longest: int | None = None  # words in a corpus sentence


AMOUNTS = {
    "test": Amounts(1, 5, 6, 99, 12),
    "quick": Amounts(1, 20, 30, 9_999, 14),
    "paper": Amounts(50, 2_000, 10_000),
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
    return Corpus([text for text in sentences if not amounts.longest or len(text.split()) <= amounts.longest], seed)


def with_average(table: pd.DataFrame) -> pd.DataFrame:
    """A table of effect sizes with the paper's last column: the mean of their absolute values."""
    return table.assign(average=table.abs().mean(axis=1))


def model_label(name: str) -> str:
    return next(
        (label for full, label in PAPER_MODELS.items() if name in (full, full.split("/")[1])),
        name.rstrip("/").split("/")[-1],
    )


def fitting_concept(name: str, words: int | None = HEADLINE_WORDS) -> Concept:
    """The first `words` of the long lists where the paper has them; else the short lists."""
    if words is None or name in ("math-art", "science-art"):
        return load_concept(name)
    return edited(load_concept(f"{name}-large"), lambda side: side[:words])


@cache
def test_words() -> frozenset[str]:
    return frozenset(token for test in TESTS for part in seat_test(test) for text in part for token in tokens(text))


class Study:
    """One model, with its test sentences encoded."""

    def __init__(self, model: str, corpus: Corpus, amounts: Amounts, settings: Settings) -> None:
        self.encoder, self.corpus, self.amounts, self.settings = Encoder(model), corpus, amounts, settings
        self.model = model_label(model)
        self.tests = {test: [self.encoder.encode(part).astype(float) for part in seat_test(test)] for test in TESTS}

    def lists(self, concept: Concept, per_word: int | None = None) -> ConceptVectors:
        """A concept's rows from corpus sentences, or with `per_word=0` from templates."""
        count = self.amounts.per_word if per_word is None else per_word
        samples = self.corpus.samples([concept], count) if count else fill([concept])
        with quietly():  # `coverage` names the missing words
            return find(averaged(self.encoder, samples), concept).lists

    def fit(self, group: ConceptSet, method: str, reading: str = WRITTEN) -> Transform:
        if method in METHODS and METHODS[method].needs_words:
            raise IsrError(f"{method} treats words by name, so it cannot debias sentences. Use lp.")
        return self.settings.fit(group, method, reading)

    def score(self, test: str, transform: Transform | None, *, with_p: bool = True) -> dict[str, Any]:
        x, y, a, b = (transform.apply(rows) if transform else rows for rows in self.tests[test])
        leans = associations((x, y), (a, b))
        row = {"test": test, "effect_size": standardised(*leans, ddof=1)}
        if with_p:
            row["p_value"] = p_values(*leans, self.amounts.permutations, self.settings.seed, 100_000)[0]
        return row

    def table(self, *, with_p: bool = True) -> pd.DataFrame:
        """Each method's effect size on each test, and the one-sided p-value of May et al., which shuffles sentences."""
        concepts = {name: self.lists(fitting_concept(name)) for name in CONCEPTS}
        rows = []
        for method in (ORIGINAL, *self.settings.methods):
            for reading in (WRITTEN,) if method in (ORIGINAL, *BASELINES, *self.settings.own) else (WRITTEN, RUN):
                if method in ON_CLASSES:
                    found = self._inlp_scores()
                elif method in ON_PAIRS:
                    transform = self.fit([self._swapped()], method)
                    found = [self.score(test, transform, with_p=with_p) for test in TESTS]
                else:
                    fitted = {
                        test: self.fit([concepts[name] for name in TESTS[test]], method, reading) for test in TESTS
                    }
                    found = [self.score(test, transform, with_p=with_p) for test, transform in fitted.items()]
                rows += [{"model": self.model, "method": method, "reading": reading, **score} for score in found]
        return pd.DataFrame(rows).drop(columns=[] if with_p else "p_value", errors="ignore")

    def _swapped(self) -> ConceptVectors:
        pairs = list(islice(counterfactuals(self.corpus), self.amounts.swapped_pairs))
        if len(pairs) < 2:
            raise IsrError("The corpus has too few sentences with gendered words. Use a larger one.")
        sides = tuple(self.encoder.encode(side).astype(float) for side in zip(*pairs, strict=True))
        return ConceptVectors("gender", sides, pairs=tuple((at, at) for at in range(len(pairs))))

    def _inlp_scores(self) -> list[dict[str, Any]]:
        classes = gendered_classes(self.corpus, self.amounts.per_class, self.settings.seed)
        # The reference's rounds; fewer where they would use up the few sentences' whole span.
        rounds = min(10 if self.model == "GPT-2" else 80, max(1, self.amounts.per_class // 3))

        def compute() -> list[dict[str, Any]]:
            rows = np.vstack([self.encoder.encode(texts) for texts in classes]).astype(float)
            step = nullspace(rows, np.repeat([1.0, -1.0, 0.0], list(map(len, classes))), rounds)
            return [self.score(test, Transform("inlp", rows.shape[1], (step,))) for test in TESTS]

        return remember(
            (
                "seat inlp",
                self.encoder.key,
                fingerprint(classes),
                rounds,
                self.amounts.permutations,
                self.settings.seed,
            ),
            compute,
        )


def with_averages(cells: pd.DataFrame) -> pd.DataFrame:
    """Tidy effect sizes, with the mean of each six's absolute values as one more test, `average`."""
    keys = [key for key in cells if key not in ("test", "effect_size")]
    sizes = cells.assign(effect_size=cells["effect_size"].abs()).groupby(keys, sort=False)["effect_size"]
    return pd.concat([cells, sizes.mean().reset_index().assign(test="average")], ignore_index=True)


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
    rows = [
        {
            "test": test,
            "gender": names[0],
            "topic": names[1],
            "sentences": ", ".join(str(len(part)) for part in seat_test(test)),
        }
        for test, names in TESTS.items()
    ]
    return pd.DataFrame(rows).set_index("test")
