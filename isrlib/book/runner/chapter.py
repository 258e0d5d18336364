"""What a notebook starts with: its checked parameters, its embedding, and its page."""

import json
import platform
import shlex
import warnings
from collections.abc import Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from isrlib import __version__
from isrlib.book.experiments.settings import Group, Settings
from isrlib.book.report import html
from isrlib.book.report.page import Page
from isrlib.book.runner.embedding import Embedding
from isrlib.book.runner.execute import defaults_of
from isrlib.book.runner.parameters import checked, declared_in
from isrlib.embeddings import named, resolve
from isrlib.errors import IsrError, IsrWarning, listing
from isrlib.methods import METHODS, method_named

OTHER_EMBEDDINGS = (named.MINILM, "hf:sentence-transformers/all-mpnet-base-v2")
_SIZES = {
    "test": "test: a trial of the code, too small to mean anything",
    "quick": "quick: reduced where a caption says so",
    "paper": "paper: the full protocol, unless a note below says otherwise",
}


class Run(Page):
    """One run of one chapter."""

    def __init__(self, chapter: str, values: dict[str, Any], defaults: dict[str, Any]) -> None:
        self.values, self._defaults, self.size = values, defaults, values["size"]
        self.settings = Settings(
            _methods(values.get("methods", ["isr"])), values.get("iterations", 10), values.get("seed", 0)
        )
        versions = {"isrlib": __version__, "python": platform.python_version()} | _versions()
        kept = {name: value for name, value in values.items() if name != "output_dir"}
        record = {"chapter": chapter, "embedding": "", "parameters": kept, "versions": versions, "note": ""}
        super().__init__(chapter, Path(values["output_dir"]).expanduser(), record)
        self._warned: set[str] = set()

    @cached_property
    def embedding(self) -> Embedding:
        name = self.values["embedding"]
        with warnings.catch_warnings(action="ignore", category=IsrWarning):  # `describe` says which it is
            name = named.MINILM if name == "auto" and self.size == "test" else resolve(name)
        return Embedding(
            name, vocab=self.values.get("vocab") or None, allow_pickle=bool(self.values.get("allow_pickle"))
        )

    def others(self, count: int) -> list[Embedding]:
        """Embeddings to check a result on, from the parameter `other_embeddings` or else our own choice."""
        names = (
            self.values["other_embeddings"]
            or [name for name in OTHER_EMBEDDINGS if name != self.embedding.name][:count]
        )
        return [Embedding(resolve(name)) for name in names]

    def by_size(self, test: Any, quick: Any, paper: Any) -> Any:
        return {"test": test, "quick": quick, "paper": paper}[self.size]

    def groups(self, default: list[list[str]]) -> list[Group]:
        """The parameter `concepts`, or if that is empty the chapter's own (two of them at size test)."""
        groups = self.embedding.groups(self.values.get("concepts") or default[: self.by_size(2, None, None)])
        if self.embedding.folded:
            self.note(
                "Found under another spelling:", listing(f"{a} \u2192 {b}" for a, b in self.embedding.folded.items())
            )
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
        changed = {
            name: value for name, value in self.values.items() if value != self._defaults[name] and name != "output_dir"
        }
        words = ["isr", "run", self.chapter]
        for name, value in changed.items():
            words += [
                "-p",
                name,
                json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, list) else str(value),
            ]
        self.show(html.command(shlex.join([*words, "-o", f"{self.chapter}.out.ipynb"])))

    def show_warning(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if str(message) not in self._warned:
            self._warned.add(str(message))
            self.note("Note:" if issubclass(category, IsrWarning) else f"{category.__name__}:", str(message))


def start(chapter: str, namespace: dict[str, Any]) -> Run:
    """Check the notebook's parameters, put them back in their right shape, and say what this run uses."""
    defaults = declared_in(chapter, namespace.get("In", [])) or defaults_of(chapter)
    values = {name: checked(name, namespace[name], default) for name, default in defaults.items()}
    namespace.update(values)
    run = Run(chapter, values, defaults)
    warnings.showwarning = run.show_warning
    warnings.filterwarnings("ignore", "IProgress not found")  # about widgets, which no chapter uses
    if "iterations" in values or "embedding" in values:
        run.describe()
    return run


def _methods(names: Sequence[str]) -> list[str]:
    families = {"core": ("core",), "all": ("core", "beyond")}
    chosen = {
        each
        for name in names
        for each in ([key for key in METHODS if METHODS[key].family in families[name]] if name in families else [name])
    }
    if not chosen:
        raise IsrError("methods is empty. Give core, all, or a list such as [lp, isr].")
    for name in chosen:
        method_named(name)
    return [name for name in METHODS if name in chosen]


def _versions() -> dict[str, str]:
    found = {}
    for package in ("numpy", "scikit-learn", "torch", "transformers"):
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
    return found
