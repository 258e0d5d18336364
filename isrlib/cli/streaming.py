"""From file to file without holding the vectors: one pass for what the fit needs, and one to rewrite them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from isrlib.api import fit_labels, fitter, words_to_fit
from isrlib.audit.words import SPLITS, check, one_line
from isrlib.concepts import Concept
from isrlib.concepts.labels import of_labels, warn_if_confounded
from isrlib.concepts.lookup import ConceptLookup, find
from isrlib.core.concept_vectors import ConceptVectors
from isrlib.core.transform import Transform
from isrlib.core.vectors import WordVectors
from isrlib.embeddings import open_source
from isrlib.embeddings.source import FileSource, Source
from isrlib.embeddings.writers import output_files, write_embedding
from isrlib.errors import IsrError, listing, quietly, warn
from isrlib.methods import method_named
from isrlib.methods.fitting import ORDINARY
from isrlib.methods.inlp import VOCABULARY

FIT_VALUES = 2**23  # of a table, the sample that is fitted on


@dataclass(frozen=True)
class Fitted:
    transform: Transform
    group: Sequence[ConceptVectors]
    found: Sequence[ConceptLookup]
    verdict: Callable[[], str]


class Rewrite:
    """An input and its output. With a column of vectors or of texts the input is a table, all of which is kept."""

    def __init__(
        self,
        path: str,
        output: str,
        file_options: dict[str, Any],
        text: str | None,
        model: str | None,
        labelled: bool = False,
    ) -> None:
        self.path, self.output, self.file_options, self.text, self.model = path, output, file_options, text, model
        self.whole_table = False
        if labelled or text or file_options["vector_column"]:
            from isrlib.embeddings.table import WRITERS, writer_for

            if labelled or text:
                writer_for(output)  # refuse the name before a long read
            # With --vector alone, a table of words may still be written as an embedding.
            self.whole_table = Path(output).suffix.lower() in WRITERS
        self.outputs = [Path(output)] if self.whole_table else output_files(output)
        self._surveyed: tuple[Source, tuple[int, int]] | None = None

    @cached_property
    def table(self) -> Any:
        from isrlib.embeddings.table import Table

        return Table(self.path, self.file_options["vector_column"], self.text, self.model)

    def fit_words(self, concepts: Sequence[Concept], method: str, options: dict[str, Any]) -> Fitted:
        """The words are the input's; for a table with --model, that model's."""
        words, slow = words_to_fit(concepts, method), "desip" in method or options.get("train_on") == "vocabulary"
        head = VOCABULARY if slow else ORDINARY * method_named(method).whole_vocabulary
        if self.whole_table and self.model:
            source = open_source(
                self.model if ":" in self.model else f"hf:{self.model}", words, encode=min(head, 20_000)
            )
        else:
            source = open_source(self.path, words, to_rewrite=True, **self.file_options)
        survey = source.survey(words, head)
        self._surveyed, found = (source, survey.shape), [find(survey.rows, c, survey.first_words) for c in concepts]
        fit, group = fitter(survey.rows, method, **options), [concept.lists for concept in found]

        def verdict() -> str:
            if len(group) < 2 or slow:
                cause = "this method is too slow to fit again and again" if slow else "that needs a second concept"
                return f"Not checked on held-out words, as {cause}. Run: isr audit words"
            try:
                splits = (
                    2 if method in ("inlp", "isr-calibrated") or options.get("direction") == "classifier" else SPLITS
                )
                return one_line(group, check(group, fit, options["seed"], splits)[0])
            except IsrError as error:  # the output is whole, whatever a fit on half of the words says
                return f"Not checked on held-out words: {error}"

        return Fitted(transform=fit(group), group=group, found=found, verdict=verdict)

    def fit_groups(
        self, columns: Sequence[str], within: str | None, only: str | None, method: str, options: dict[str, Any]
    ) -> Fitted:
        self.table.require(*columns, within)
        labels = {name: self.table.groups(name, only if name == columns[0] else None) for name in columns}
        levels = self.table.labels(within) if within else None
        if levels is None:
            for name, other in self.table.other_labels(columns).items():
                warn_if_confounded(
                    columns[0],
                    labels[columns[0]][: len(other)],
                    name,
                    other,
                    f"If that is your task, add --within {name}.",
                )
        chosen = self._sample(next(iter(labels.values())), levels, options["seed"])
        rows, labels = self.table.vectors(chosen), {name: column[chosen] for name, column in labels.items()}
        levels = None if levels is None else levels[chosen]
        transform = fit_labels(rows, labels, method, levels, **options)
        with quietly():
            group = of_labels(rows, labels, levels)
        told = (
            f"Fitted {method} on {len(rows):,} rows. To learn whether it helps, run: isr audit classifier, or isr audit"
            " search"
        )
        return Fitted(transform=transform, group=group, found=[], verdict=lambda: told)

    def _sample(self, groups: Any, levels: Any, seed: int) -> np.ndarray:
        """All rows of a small table. Of a large one, as many from each cell of group and level, or whole levels."""
        import pandas as pd

        most, rng = max(1000, FIT_VALUES // self.table.dim), np.random.default_rng(seed)
        if len(groups) <= most:
            return np.ones(len(groups), bool)
        keys = pd.DataFrame(
            {"group": pd.factorize(groups)[0], "level": 0 if levels is None else pd.factorize(levels)[0]}
        )
        cells = keys.sample(frac=1, random_state=seed).groupby(["group", "level"])
        allowed = rng.permutation(keys["level"].max() + 1) < most // keys["group"].nunique()
        return (cells.cumcount().sort_index() < max(1, most // cells.ngroups)).to_numpy() & allowed[keys["level"]]

    def write(self, transform: Transform, replace_spaces: bool) -> str:
        if self.whole_table:
            words = self.file_options["word_column"]
            if transform.rule and not words:
                raise IsrError(
                    f"{transform.method} treats words by name. Say which column has them, with --word-column."
                )
            self.table.require(words)
            count = self.table.rewrite(
                lambda rows, batch: transform.apply(rows, words=words and batch[words].to_pylist()), self.output
            )
            return f"Wrote {count:,} rows to {self.output}"
        if self._surveyed is None:
            source = open_source(self.path, to_rewrite=True, **self.file_options)
            self._surveyed = source, source.survey().shape
        source, (count, dim) = self._surveyed
        transform.check_dim(dim)
        if isinstance(source, FileSource) and source.reading.unread:
            warn(f"{self.output} will lack the columns {listing(source.reading.unread)}. To keep them, pass --vector.")
        moved = ((words, transform.apply(WordVectors(words, rows)).vectors) for words, rows in source.batches())
        write_embedding(self.output, moved, (count, dim - len(transform.dropped)), replace_spaces=replace_spaces)
        return f"Wrote {count:,} words to {self.output}"
