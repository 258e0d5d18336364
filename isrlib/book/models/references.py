"""Gender baselines fitted by their own authors' protocols, which need more than two short lists."""

from itertools import chain, product

from isrlib.api import fit
from isrlib.book.datasets import words
from isrlib.concepts import Concept
from isrlib.concepts.lookup import find, spellings
from isrlib.concepts.published import desip_pairs
from isrlib.core.transform import Transform
from isrlib.errors import quietly
from isrlib.methods import assemble
from isrlib.methods.projections import hard_debias, pair_direction


def baselines(embedding: str, ordinary: int, seed: int) -> dict[str, Transform]:
    """HD with Bolukbasi et al.'s lists, and INLP and both kinds of DeSIP on the first `ordinary` words."""
    defining = [(male, female) for female, male in words.debiaswe("definitional_pairs")]
    equalise = words.debiaswe("equalize_pairs")
    exempt = words.debiaswe("gender_specific_full")
    cased = [(case(a), case(b)) for (a, b), case in product(equalise, (str.lower, str.title, str.upper))]
    with quietly():  # the protocols skip absent words
        desip = Concept.of_pairs("D", desip_pairs("D"))
        proxies = Concept.of_pairs("P", desip_pairs("P"))
        listed = list(chain(*defining, *cased, desip.words, proxies.words))
        # Governess is exempt and governess is not, so the one must not be taken for the other.
        listed += [word for word in exempt if word.lower() in listed]
        vectors, _ = words.vectors(embedding, [listed], ordinary)

        # An embedding in lower case finds KING too, but only as king.
        present = filter(set(vectors.index_to_key).issuperset, cased)
        exempt += spellings(vectors, exempt).values()
        defined = find(vectors, Concept.of_pairs("HD", defining)).lists
        hd = hard_debias(pair_direction(defined), exempt, list(dict.fromkeys(present)), vectors)
        return {
            "hd-reference": assemble("hd", [defined], hd),
            "inlp-reference": fit(vectors, Concept("he", ["he"], ["she"]), "inlp", train_on="vocabulary", seed=seed),
            "p-desip": fit(vectors, desip, "p-desip", proxies=proxies),
            "u-desip": fit(vectors, desip, "u-desip", proxies=proxies),
        }
