"""What a notebook starts with: its checked parameters, its embedding, and its page."""

import json
import os
import platform
import re
import shlex
import warnings
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from isrlib import __version__
from isrlib.book.report import html
from isrlib.book.report.names import ORIGINAL
from isrlib.book.report.page import Page
from isrlib.book.runner.embedding import Embedding
from isrlib.book.runner.execute import GIVEN, OWN_FILE, chapters, defaults_of
from isrlib.book.runner.parameters import checked, found_in
from isrlib.concepts import Concept, bundled_index, load_concept
from isrlib.core.vectors import Floats
from isrlib.embeddings import named, resolve
from isrlib.errors import IsrError, IsrWarning, quietly
from isrlib.fitter import Method, method_name
from isrlib.methods import METHODS, method_named

_Choice = TypeVar("_Choice")
_FAMILIES = {"core": ("core",), "all": ("core", "beyond")}  # the registry's families that each word stands for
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
        methods: by name, what to give to `isrlib.fit`. The first is `original`, which changes nothing.
        folder: where the tables go.
        record: what each result file says of its origin.
        small_model: the name of a small sentence encoder.
    """

    small_model = named.MINILM

    def __init__(self, chapter: str, namespace: dict[str, Any]) -> None:
        self._defaults = defaults_of(chapter) if chapter in chapters() else _SHARED
        values = {}
        given = os.environ.get(GIVEN, "").split()
        for name, value in found_in(namespace, self._defaults, chapter).items():
            if chapter in chapters() and name not in (*self._defaults, *given):
                continue  # a stray variable of the reader's
            if name in self._defaults:
                value = checked(name, value, self._defaults[name])
            values[name] = value
        self.values = values
        self.size = values.get("size", "quick")
        self._warned: set[str] = set()
        self._file = _own_file(chapter, namespace)

        methods = values.get("methods", ["isr"])
        own = {method_name(method): method for method in methods if callable(method)}
        names = [method for method in methods if not callable(method)]
        self.methods: dict[str, Method] = {ORIGINAL: _unchanged} | {name: name for name in _methods(names, own)} | own

        parameters = {name: value for name, value in values.items() if name != "output_dir"}
        as_json = json.loads(json.dumps(parameters, default=_named))
        record = {"chapter": chapter, "embedding": "", "parameters": as_json, "versions": _versions(), "note": ""}
        folder = Path(values.get("output_dir", "results")).expanduser()
        super().__init__(chapter, folder, record)

        warnings.showwarning = self.show_warning
        warnings.filterwarnings("ignore", "IProgress not found")  # about widgets, which no chapter uses
        namespace.update(values)
        if "embedding" in values:
            namespace["embedding"] = self.embedding.name
        if "other_embeddings" in values:
            namespace["other_embeddings"] = list(map(resolve, values["other_embeddings"]))
        if "iterations" in values or "embedding" in values:
            self.describe()

    @cached_property
    def embedding(self) -> Embedding:
        """The parameter `embedding`. It has a `name`, and a `label` to show."""
        with quietly():  # `describe` says which it is
            return Embedding(resolve(self.values["embedding"]))

    def others(self, count: int) -> list[Embedding]:
        """Embeddings to check a result on: the parameter `other_embeddings`, or else `count` of our choice."""
        names = self.values["other_embeddings"]
        if not names:
            larger_model = self.small_model.replace("MiniLM-L6-v2", "mpnet-base-v2")
            unused = [name for name in (self.small_model, larger_model) if name != self.embedding.name]
            names = unused[:count]
        return [Embedding(resolve(name)) for name in names]

    def by_size(self, test: _Choice, quick: _Choice, paper: _Choice) -> _Choice:
        """The one of these that goes with the run's size."""
        return {"test": test, "quick": quick, "paper": paper}[self.size]

    def cases(self, default: list[list[str]]) -> dict[str, list[Concept]]:
        """The parameter `concepts`, or if that is empty these groups of concepts (two of them at size test).

        Each has the name that tables give it, such as `gender + career-family`. Bundled lists go to lower case, as the
        paper's embedding is.
        """
        chosen = self.values.get("concepts") or default[: self.by_size(test=2, quick=None, paper=None)]
        groups = [[as_in_the_paper(spec) for spec in specs] for specs in chosen]
        return {" + ".join(concept.name for concept in group): group for group in groups}

    def describe(self) -> None:
        """Say what this run used."""
        text = f"Size {_SIZES[self.size]}. Seed {self.values.get('seed', 0)}."
        if "embedding" in self.values:
            self.record["embedding"] = self.embedding.label
            text = f"{self.embedding.label}: {self.embedding.about} {text}"
        self.show(html.box("This run:", text, "isr-run"))

    def rerun(self) -> None:
        """Show the command that repeats this run, of the reader's own copy if this is one.

        It always has the seed, so that another is easy to try."""
        defaults = defaults_of(self._file) | {"size": "quick"} if self._file else {}
        words = ["isr", "run", self._file or f"{self.chapter}.ipynb"]
        for name, value in self.record["parameters"].items():
            holds_code = value != self.values[name]  # such as a function, which only the notebook itself can name
            if name == "seed" or (name in defaults and value != defaults[name] and not holds_code):
                written = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)
                words += ["-p", name, written]
        words += ["-o", f"{self.chapter}.out.ipynb"]
        self.show(html.command(shlex.join(words)))

    def show_warning(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        """Each warning once, and of a missing word only the first."""
        missing = re.findall(r"(\S+) is missing", str(message))
        for listed in re.findall(r"of the words asked for: (.*)\.$", str(message)):
            missing += listed.split(", ")
        news = set(missing or [str(message)])
        if not news <= self._warned:
            self._warned |= news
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


def _own_file(chapter: str, namespace: dict[str, Any]) -> str:
    """What `isr run` calls the notebook that is running: the file that it, Jupyter or VS Code says, or the chapter."""
    said = (os.environ.get(OWN_FILE), namespace.get("__session__"), namespace.get("__vsc_ipynb_file__"))
    for file in filter(None, said):
        for path in (Path(file).name, file):
            if path.endswith(".ipynb") and os.path.isfile(path):
                return path
    return chapter if chapter in chapters() else ""


def as_in_the_paper(spec: str | Concept) -> Concept:
    concept = load_concept(spec)
    if spec not in bundled_index() or concept.kinds or all(word.islower() for word in concept.words):
        return concept
    pairs = [(a.lower(), b.lower()) for a, b in concept.pairs]
    sides = [[word.lower() for word in side] for side in concept.sides]
    return Concept(concept.name, *sides, pairs=pairs)


def _unchanged(*_: object) -> Callable[[Floats], Floats]:
    return lambda rows: rows


def _named(value: object) -> str:
    return method_name(value) if callable(value) else str(getattr(value, "name", value))


def _methods(names: Sequence[str], own: Collection[str]) -> list[str]:
    chosen: set[str] = set()
    for name in names:
        if name in _FAMILIES:
            members = {method for method, entry in METHODS.items() if entry.family in _FAMILIES[name]}
            chosen |= members
        else:
            chosen.add(name)
    for name in own:
        if name in METHODS:
            raise IsrError(f"There is a method called {name} already. Give your function another name.")
    if not (chosen or own):
        raise IsrError("methods is empty. Give core, all, or a list such as [lp, isr].")
    for name in chosen:
        method_named(name)
    return [name for name in METHODS if name in chosen]


def _versions() -> dict[str, str]:
    versions = {"isrlib": __version__, "python": platform.python_version()}
    for package in ("numpy", "scikit-learn", "torch", "transformers"):
        for installed in metadata.distributions(name=package):
            versions[package] = installed.version
    return versions
