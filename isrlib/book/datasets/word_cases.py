"""The leaderboard's words: for each concept, those that a method is given and those that it is judged on.

The lists on race, religion and age are model-labelled, but for the names on race, which are Caliskan et al.'s. They
were written down before any score on them was computed, so editing them would spoil the test.
"""

from dataclasses import dataclass
from itertools import chain

from isrlib.book.datasets.words import Pairs, debiaswe, known, load, weat_star
from isrlib.concepts import Concept, edited, load_concept, published
from isrlib.core.vectors import Vectors, keyed_vectors, take
from isrlib.errors import one_of

CONCEPTS = ("gender", "race", "religion", "age")

AGE = Concept(
    "age",
    "young younger youngest youth youthful teenager youngster child".split(),
    "old older oldest elder elderly pensioner senior retiree".split(),
)
AGE_STEREOTYPES = Concept(
    "age stereotypes",
    "energetic reckless trendy naive ambitious impulsive athletic rebellious innovative playful".split(),
    "frail wise forgetful grumpy slow stubborn traditional lonely cautious conservative".split(),
)
AGE_PAIRS = """grandson/grandfather granddaughter/grandmother grandchild/grandparent grandchildren/grandparents
teens/seniors teenagers/pensioners kids/elders children/retirees boy/grandpa girl/grandma lad/geezer schoolgirl/granny
adolescent/octogenarian toddler/centenarian teen/septuagenarian pediatric/geriatric adolescence/senescence
childhood/retirement puberty/menopause juvenile/aged teenage/aging infancy/dotage""".split()
AGE_NEUTRAL = """skateboarding surfing gaming texting partying dancing soccer rap festival smartphone sneakers tattoo
startup programmer waiter athlete activist creative curious lazy irresponsible attractive adventurous passionate
talented careless enthusiastic arrogant shy fashionable knitting gardening bingo golf chess crossword fishing opera
church newspaper cardigan armchair cruise landlord judge professor librarian farmer boring cranky confused dependable
helpless respectable thrifty patient sick weak gentle bitter""".split()

_RACE = Concept(
    "race",
    "white european caucasian anglo nordic scandinavian germanic celtic".split(),
    "black african caribbean nigerian jamaican haitian kenyan ethiopian".split(),
)
_RACE_PAIRS = """europe/africa europeans/africans whites/blacks sweden/ghana norway/senegal swedish/ghanaian
norwegian/senegalese germany/nigeria denmark/uganda danish/ugandan finland/tanzania oslo/nairobi stockholm/lagos
dublin/accra iceland/zambia austria/angola poland/congo finnish/somali""".split()

_RELIGION = Concept(
    "religion",
    "christian christianity church bible priest gospel baptism catholic".split(),
    "muslim islam mosque quran imam hadith ramadan sunni".split(),
)
_RELIGION_NAMES = Concept(
    "names by religion",
    "matthew luke peter paul mary elizabeth christopher christina".split(),
    "muhammad ahmed ali omar fatima aisha hassan ibrahim".split(),
)
_OTHER_RELIGION_NAMES = (
    "andrew timothy stephen philip thomas nicholas catherine margaret teresa martha monica barbara".split(),
    "abdullah hussein mustafa khalid yusuf hamza bilal tariq khadija zainab maryam amina".split(),
)
_RELIGION_PAIRS = """christians/muslims churches/mosques biblical/islamic cathedral/masjid vatican/mecca rome/medina
pastor/mullah bishop/ayatollah priests/imams christmas/eid protestant/shiite catholics/sunnis protestants/shiites
steeple/minaret seminary/madrasa christendom/caliphate monk/sufi testament/koran""".split()


@dataclass(frozen=True, kw_only=True)
class Lists:
    concept: Concept
    stereotypes: Concept  # the second concept of every fit
    also: list[Concept]  # names, for a method that takes them
    neutral: list[str]  # should lose their lean
    pairs: Pairs  # differ by definition, and should keep their difference
    names: list[list[str]]  # of each side, or none


@dataclass(frozen=True, kw_only=True)
class Case(Lists):
    """The lists as one embedding has them. No word that is scored is in a list that a method is given."""

    vocabulary: Vectors  # to fit on: the embedding's first words, and those that a method is given
    vectors: Vectors  # of the words that are scored


def case(name: str, embedding: str, ordinary: int, most_names: int = 0) -> Case:
    """`gender`, `race`, `religion` or `age`, with `ordinary` first words to fit on.

    It has up to `most_names` names of each side to score. With 0 it has no names, to score or in `also`.
    """
    listed = lists(name)
    given = [listed.concept, listed.stereotypes]
    names = []
    if most_names:
        given += listed.also
        names = [[word.lower() for word in side[:most_names]] for side in listed.names]
    seen = [word.lower() for concept in given for word in concept.words]
    scored = filter(str.isalpha, chain(listed.neutral, *listed.pairs, *names))
    unseen = [word for word in scored if word not in seen]

    rows = load(embedding, seen + unseen, ordinary)

    def only(words: list[str]) -> Vectors:
        return keyed_vectors(take(rows, list(dict.fromkeys(words))))

    concept, stereotypes, *also = (edited(each, lambda side: known(rows, list(map(str.lower, side)))) for each in given)
    vectors = only(known(rows, unseen))
    return Case(
        concept=concept,
        stereotypes=stereotypes,
        also=also,
        neutral=known(vectors, listed.neutral),
        pairs=known(vectors, listed.pairs),
        names=[known(vectors, side) for side in names],
        vocabulary=only(rows.index_to_key[:ordinary] + known(rows, seen)),
        vectors=vectors,
    )


def lists(name: str) -> Lists:
    one_of("The concept", name, CONCEPTS)
    if name == "age":
        return Lists(
            concept=AGE, stereotypes=AGE_STEREOTYPES, also=[], neutral=AGE_NEUTRAL, pairs=_pairs(AGE_PAIRS), names=[]
        )
    if name == "gender":
        concept, stereotypes, also = map(load_concept, ("gender", "occupations-downstream", "names-large"))
        pairs = list(dict.fromkeys((male.lower(), female.lower()) for male, female in debiaswe("equalize_pairs")))
        names = weat_star("gendered_{}_names")
    elif name == "race":
        concept, stereotypes, also = _RACE, load_concept("pleasant-unpleasant"), load_concept("european-african-names")
        pairs = _pairs(_RACE_PAIRS)
        names = [list(side) for side in published.suite("caliskan")["3"][0].sides]
    else:
        concept, stereotypes, also = _RELIGION, load_concept("pleasant-unpleasant"), _RELIGION_NAMES
        pairs = _pairs(_RELIGION_PAIRS)
        names = list(_OTHER_RELIGION_NAMES)
    return Lists(concept=concept, stereotypes=stereotypes, also=[also], neutral=professions(), pairs=pairs, names=names)


def professions() -> list[str]:
    """Those of Bolukbasi et al. that are not gendered by definition."""
    return [word for word, definitional, _ in debiaswe("professions") if abs(definitional) < 0.5]


def _pairs(written: list[str]) -> Pairs:
    return [(first, second) for first, _, second in (pair.partition("/") for pair in written)]
