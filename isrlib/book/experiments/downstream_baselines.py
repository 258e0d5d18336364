"""Gender baselines fitted by their own authors' protocols, which need more than two short lists."""

from isrlib.book.datasets import words as data
from isrlib.book.experiments.settings import WRITTEN, Settings
from isrlib.book.experiments.word_sample import Load
from isrlib.concepts import Concept
from isrlib.concepts.lookup import find, spellings
from isrlib.concepts.published import desip_pairs
from isrlib.core.transform import Transform
from isrlib.errors import quietly
from isrlib.methods import assemble
from isrlib.methods.projections import hard_debias, pair_direction


def fitted(load: Load, settings: Settings, ranked: int) -> dict[tuple[str, str], Transform]:
    """HD with Bolukbasi et al.'s lists, INLP on the first `ranked` words, and both kinds of DeSIP."""
    defining, equalise, exempt = data.hard_debias_lists()
    cased = []
    for male, female in equalise:
        for recase in (str.lower, str.title, str.upper):
            cased.append((recase(male), recase(female)))
    pairs = {
        "HD": defining,
        "equalise": cased,
        "D": desip_pairs("D"),
        "P": desip_pairs("P"),
        "he/she": [("he", "she")],
    }
    every_pair = [pair for each in pairs.values() for pair in each]
    vectors = load([word for pair in every_pair for word in pair], ranked)
    pairs["equalise"] = [(a, b) for a, b in cased if a in vectors.key_to_index and b in vectors.key_to_index]
    with quietly():  # the protocols skip absent words
        lists = {name: find(vectors, Concept.of_pairs(name, each)).lists for name, each in pairs.items()}
    exempt = [*exempt, *spellings(vectors, exempt).values()]

    hd_steps = hard_debias(pair_direction(lists["HD"]), exempt, lists["equalise"])
    hd = assemble("hd", [lists["HD"]], hd_steps)
    inlp = settings.fit([lists["he/she"]], "inlp", vocabulary=vectors, train_on="vocabulary")
    transforms = {(WRITTEN, "hd-reference"): hd, (WRITTEN, "inlp-reference"): inlp}
    for method in ("p-desip", "u-desip"):
        transforms[WRITTEN, method] = settings.fit([lists["D"]], method, vocabulary=vectors, proxies=lists["P"])
    return transforms
