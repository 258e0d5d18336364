"""The methods by name, each with what it needs and what it takes. No other module tests a method's name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name

from isrlib.core.text_rule import NAMELESS, SWAPPED
from isrlib.errors import one_of
from isrlib.methods.fitting import FitInput, FittedSteps

Solver = Callable[[FitInput], FittedSteps]


@dataclass(frozen=True, kw_only=True)
class MethodEntry:
    label: str
    solve: Solver
    options: tuple[str, ...] = ()  # those that it reads
    published: Mapping[str, str | int] = field(default_factory=dict)  # how the paper's tables were run
    family: str = "special"  # core: in every table of the book; beyond: with methods="all"; special: when named

    fewest_concepts: int = 1
    needs_pairs: bool = False
    needs_words: bool = False  # it treats words by name, so bare arrays will not do
    needs_ordinary_rows: bool = False
    needs_proxies: bool = False
    needs_companion: str = ""  # texts, and beside each this kind of other text
    takes_one_list: bool = False
    takes_many_groups: bool = False
    takes_further_concepts: bool = False  # though it needs only one
    for_queries: bool = False  # a search's documents are to stay as they are
    slow: bool = False  # it learns from the vocabulary's first words: too slow to fit again and again unasked


def _solver(name: str) -> Solver:
    """A function of this package, as `module:function`."""
    return resolve_name(f"isrlib.methods.{name}")


# The order here is the order of every table and legend, and picks each method's colour.
METHODS = {
    "lp": MethodEntry(
        label="LP",
        solve=_solver("projections:lp"),
        options=("direction",),
        published={"direction": "pca"},
        family="core",
        takes_one_list=True,
        takes_many_groups=True,
    ),
    "hd": MethodEntry(
        label="HD",
        solve=_solver("projections:hd"),
        options=("direction",),
        published={"direction": "pca"},
        family="core",
        needs_words=True,
        takes_one_list=True,
        takes_many_groups=True,
    ),
    "inlp": MethodEntry(
        label="INLP",
        solve=_solver("inlp:inlp"),
        options=("train_on", "seed"),
        family="core",
    ),
    "oscar": MethodEntry(
        label="OSCaR",
        solve=_solver("rotations:oscar"),
        options=("knot", "direction"),
        published={"knot": "released"},
        family="core",
        fewest_concepts=2,
        takes_one_list=True,
    ),
    "sr": MethodEntry(
        label="SR",
        solve=_solver("rotations:sr"),
        options=("center", "knot", "direction"),
        published={"center": "authors"},
        family="core",
        fewest_concepts=2,
        takes_one_list=True,
    ),
    "ioscar": MethodEntry(
        label="iOSCaR",
        solve=_solver("rotations:ioscar"),
        options=("iterations", "knot", "direction"),
        published={"knot": "released", "iterations": 11},
        family="core",
        fewest_concepts=2,
        takes_one_list=True,
    ),
    "isr": MethodEntry(
        label="ISR",
        solve=_solver("rotations:isr"),
        options=("iterations", "center", "knot", "direction"),
        published={"center": "authors", "iterations": 11},
        family="core",
        fewest_concepts=2,
        takes_one_list=True,
    ),
    "isr-cosine": MethodEntry(
        label="ISR-cosine",
        solve=_solver("rotations:isr_cosine"),
        options=("iterations", "center"),
        family="beyond",
        fewest_concepts=2,
    ),
    "isr-calibrated": MethodEntry(
        label="ISR-calibrated",
        solve=_solver("calibrated:isr_calibrated"),
        options=("seed",),
        family="beyond",
        fewest_concepts=2,
    ),
    "leace": MethodEntry(
        label="LEACE",
        solve=_solver("erasure:leace"),
        options=("train_on", "shrinkage"),
        family="beyond",
        takes_many_groups=True,
    ),
    "splince": MethodEntry(
        label="SPLINCE",
        solve=_solver("erasure:splince"),
        options=("train_on", "shrinkage"),
        family="beyond",
        fewest_concepts=2,
        takes_many_groups=True,
    ),
    "gated": MethodEntry(
        label="Gated",
        solve=_solver("gated:gated"),
        family="beyond",
        needs_ordinary_rows=True,
        takes_further_concepts=True,
    ),
    "p-desip": MethodEntry(
        label="P-DeSIP",
        solve=_solver("desip:p_desip"),
        needs_pairs=True,
        needs_words=True,
        needs_proxies=True,
        slow=True,
    ),
    "u-desip": MethodEntry(
        label="U-DeSIP",
        solve=_solver("desip:u_desip"),
        needs_pairs=True,
        needs_words=True,
        slow=True,
    ),
    "sentence-debias": MethodEntry(
        label="SentenceDebias",
        solve=_solver("projections:sentence_debias"),
        needs_pairs=True,
    ),
    "blind": MethodEntry(
        label="Blind",
        solve=_solver("twins:blind"),
        needs_companion=NAMELESS,
        takes_many_groups=True,
    ),
    "twins": MethodEntry(
        label="Twins",
        solve=_solver("twins:twins"),
        needs_companion=SWAPPED,
        needs_ordinary_rows=True,
    ),
    "soft": MethodEntry(
        label="Soft",
        solve=_solver("twins:soft"),
        needs_pairs=True,
        takes_many_groups=True,
        for_queries=True,
    ),
}


def method_named(name: str) -> MethodEntry:
    one_of("The method", name, METHODS)
    return METHODS[name]


def method_for_companion(kind: str) -> str:
    """The method to try first where texts have this kind of twin."""
    return next(name for name, entry in METHODS.items() if entry.needs_companion == kind)


def label_of(name: str) -> str:
    """A method's name as a reader should see it. Someone's own keeps the name that it has."""
    return METHODS[name].label if name in METHODS else name
