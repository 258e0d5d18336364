"""What a notebook starts with: its checked parameters, its embedding, and its page."""

import json
import platform
import shlex
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from isrlib import __version__
from isrlib.book.experiments.settings import Settings
from isrlib.book.report import html
from isrlib.book.report.page import Page
from isrlib.book.runner.embedding import Embedding, as_in_the_paper
from isrlib.book.runner.execute import chapters, defaults_of
from isrlib.book.runner.parameters import checked, found_in
from isrlib.concepts import Concept
from isrlib.core.concept_vectors import ConceptSet
from isrlib.embeddings import named, resolve
from isrlib.errors import IsrError, IsrWarning, listing, quietly
from isrlib.fitter import method_name
from isrlib.methods import METHODS, method_named

_SHARED = {"concepts": [], "methods": ["isr"], "other_embeddings": [], "iterations": 10, "seed": 0, "size": ""}
_SIZES = {
    "test": "test: a trial of the code, too small to mean anything",
    "quick": "quick: reduced where a caption says so",
    "paper": "paper: the full protocol, unless a note below says otherwise",
}


class Run(Page):
    """One run of one chapter, from `start`. It holds the parameters, and shows and keeps the results.

    Attributes:
        size: `test`, `quick` or `paper`.
        settings: the methods, iterations and seed, as the experiments take them.
        folder: where the tables go.
    """

    small_model = named.SERVED_MINILM
    left_out_of_all: tuple[str, ...] = ()

    def __init__(self, chapter: str, namespace: dict[str, Any]) -> None:
        self._defaults = defaults_of(chapter) if chapter in chapters() else _SHARED
        values = {
            name: checked(name, value, self._defaults[name]) if name in self._defaults else value
            for name, value in found_in(namespace, self._defaults, chapter).items()
        }
        self.values, self.size = values, values.get("size", "quick")
        self._warned: set[str] = set()
        own = {method_name(method): method for method in values.get("methods", ()) if callable(method)}
        self.settings = Settings(
            methods=_methods(
                [method for method in values.get("methods", ["isr"]) if not callable(method)], own, self.left_out_of_all
            ),
            iterations=values.get("iterations", 10),
            seed=values.get("seed", 0),
            own=own,
        )
        kept = json.loads(json.dumps({k: v for k, v in values.items() if k != "output_dir"}, default=_named))
        record = {"chapter": chapter, "embedding": "", "parameters": kept, "versions": _versions(), "note": ""}
        super().__init__(chapter, Path(values.get("output_dir", "results")).expanduser(), record)
        warnings.showwarning = self.show_warning
        warnings.filterwarnings("ignore", "IProgress not found")  # about widgets, which no chapter uses
        namespace.update(values)
        if "embedding" in values:
            namespace["embedding"], self.settings = self.embedding.name, self.settings_for(self.embedding)
        if "iterations" in values or "embedding" in values:
            self.describe()

    @cached_property
    def embedding(self) -> Embedding:
        """The parameter `embedding`. It has a `name`, a `label` to show, and `load(words, ranked=0)` for its rows."""
        name = self.values["embedding"]
        with quietly():  # `describe` says which it is
            if name == "auto":
                name = named.GLOVE if self.size != "test" and resolve(name) == named.GLOVE else self.small_model
        options = ("vocab", "allow_pickle", "word_column", "vector_column")
        return Embedding(name, **{option: self.values[option] for option in options if self.values.get(option)})

    def others(self, count: int) -> list[Embedding]:
        """Embeddings to check a result on: the parameter `other_embeddings`, or else `count` of our choice."""
        ours = [self.small_model, self.small_model.replace("MiniLM-L6-v2", "mpnet-base-v2")]
        names = self.values["other_embeddings"] or [name for name in ours if name != self.embedding.name][:count]
        return [Embedding(resolve(name)) for name in names]

    def settings_for(self, embedding: Embedding) -> Settings:
        """The settings, with this embedding's vocabulary for the methods that look past the lists."""
        return replace(self.settings, vocabulary=partial(embedding.vocabulary, self.by_size(300, 3000, 50_000)))

    def by_size(self, test: Any, quick: Any, paper: Any) -> Any:
        """The one of these that goes with the run's size."""
        return {"test": test, "quick": quick, "paper": paper}[self.size]

    def concepts(self, default: list[list[str]]) -> list[list[Concept]]:
        """The parameter `concepts`, or if that is empty these groups (two of them at size test).

        Bundled lists go to lower case, as the paper's embedding is.
        """
        groups = self.values.get("concepts") or default[: self.by_size(2, None, None)]
        return [[as_in_the_paper(spec) for spec in group] for group in groups]

    def groups(self, default: list[list[str]]) -> list[ConceptSet]:
        """The same as rows of the embedding, which is how the experiments take them."""
        groups = self.embedding.groups(self.concepts(default))
        if folded := self.embedding.folded:
            self.note("Found under another spelling:", listing(f"{a} \u2192 {b}" for a, b in folded.items()))
        return groups

    def describe(self) -> None:
        """Say what this run used."""
        text = f"Size {_SIZES[self.size]}. Seed {self.settings.seed}."
        if "embedding" in self.values:
            self.record["embedding"] = self.embedding.label
            text = f"{self.embedding.label}: {self.embedding.about} {text}"
        self.show(html.box("This run:", text, "isr-run"))

    def rerun(self) -> None:
        """Show the command that repeats this run."""
        words, defaults = ["isr", "run", self.chapter], self._defaults | {"size": "quick"}
        for name, value in self.record["parameters"].items():
            if value != defaults.get(name, value):
                words += ["-p", name, json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)]
        self.show(html.command(shlex.join([*words, "-o", f"{self.chapter}.out.ipynb"])))

    def show_warning(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if str(message) not in self._warned:
            self._warned.add(str(message))
            title = "Note:" if issubclass(category, IsrWarning) else f"{category.__name__}:"
            self.show(html.box(title, str(message), "isr-warning"))


def start(chapter: str, namespace: dict[str, Any]) -> Run:
    """Check a notebook's parameters, put them back with their right types, and say what this run uses.

    Args:
        chapter: a name for the result files. A chapter's own name also brings the types of its parameters.
        namespace: the notebook's `globals()`. An `embedding` of `auto` is replaced there by what it stands for.

    Returns:
        The `Run`.
    """
    return Run(chapter, namespace)


def _named(value: Any) -> str:
    return method_name(value) if callable(value) else str(getattr(value, "name", value))


def _methods(names: Sequence[str], own: Collection[str], left_out: Collection[str]) -> list[str]:
    families = {"core": ("core",), "all": ("core", "beyond")}
    chosen = {
        each
        for name in names
        for each in (
            [key for key in METHODS if METHODS[key].family in families[name] and key not in left_out]
            if name in families
            else [name]
        )
    }
    if taken := [name for name in own if name in METHODS]:
        raise IsrError(f"There is a method called {taken[0]} already. Give your function another name.")
    if not (chosen or own):
        raise IsrError("methods is empty. Give core, all, or a list such as [lp, isr].")
    for name in chosen:
        method_named(name)
    return [name for name in METHODS if name in chosen] + list(own)


def _versions() -> dict[str, str]:
    packages = ("numpy", "scikit-learn", "torch", "transformers")
    installed = {name: found.version for name in packages for found in metadata.distributions(name=name)}
    return {"isrlib": __version__, "python": platform.python_version()} | installed
