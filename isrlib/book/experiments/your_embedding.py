"""One method on a user's embedding and lists."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from isrlib.book.experiments import train_test
from isrlib.book.experiments.settings import Group, Settings, group_key
from isrlib.concepts.lookup import ConceptLookup
from isrlib.core.concept_vectors import dot_products
from isrlib.core.geometry import unit
from isrlib.core.transform import Transform
from isrlib.core.vectors import Vectors, loose, take
from isrlib.methods import METHODS, applied
from isrlib.methods.folds import FEWEST, halves
from isrlib.metrics import weat


def coverage(found: Sequence[ConceptLookup]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "concept": concept.lists.name,
            "words found": " and ".join(str(len(words)) for words in concept.lists.words),
            "missing": ", ".join(concept.missing),
            "found as": ", ".join(f"{word} \u2192 {key}" for word, key in concept.folded.items()),
        }
        for concept in found
    ).set_index("concept")


def bias(group: Group, transform: Transform, settings: Settings, count: int) -> pd.DataFrame:
    """For each pair of two-sided concepts, before and after: WEAT, and its mean size on held-out words."""
    splittable = all(len(side) >= FEWEST for concept in group for side in concept.sides)
    on_lists_alone = not METHODS[transform.method].whole_vocabulary
    splits = list(halves(group, count, settings.seed)) if splittable and on_lists_alone else []
    unseen = {"before": [test for _, test in splits]}
    unseen["after"] = [applied(settings.fit(train, transform.method), test) for train, test in splits]
    rows = []
    for i, j in combinations(range(len(group)), 2):
        for when, moved in (("before", group), ("after", applied(transform, group))):
            row = {
                "pair": group_key([group[i], group[j]]),
                "when": when,
                "dot product": dot_products([moved[i], moved[j]])[0],
            }
            if len(moved[i].sides) == len(moved[j].sides) == 2:
                pair = (moved[i].sides, moved[j].sides)
                low, high = weat.interval(*pair, "cosine", 1000, settings.seed)
                p_value = weat.p_values(*weat.associations(*pair), 10_000, settings.seed)[1]
                row |= {"WEAT": weat.effect_size(*pair), "low": low, "high": high, "p two-sided": p_value}
                if splits:
                    row["held-out WEAT"] = float(
                        np.mean([abs(weat.effect_size(t[i].sides, t[j].sides)) for t in unseen[when]])
                    )
                    row["chance"] = train_test.chance(*map(len, splits[0][1][i].sides))
            rows.append(row)
    return pd.DataFrame(rows).set_index(["pair", "when"])


def information(group: Group, transform: Transform, seed: int) -> pd.DataFrame:
    """SWEAT of each concept whose two lists can be halved."""
    rows = {
        before.name: [weat.sweat(concept.sides, seed=seed).mean() for concept in (before, after)]
        for before, after in zip(group, applied(transform, group), strict=True)
        if len(before.sides) == 2 and min(map(len, before.sides)) > 1
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["before", "after"])


def moved_most(vectors: Vectors, transform: Transform, count: int = 12) -> pd.DataFrame:
    """The words whose direction turned furthest, with their nearest neighbours before and after.

    A word with several spellings stands once, under the first.
    """
    first: dict[str, str] = {}
    for word in vectors.index_to_key:
        first.setdefault(loose(word), word)
    words = list(first.values())
    kept = take(vectors, words)
    before, after = unit(kept.vectors), unit(transform.apply(kept).vectors)
    angles = np.degrees(np.arccos(np.clip(np.sum(before * after, axis=1), -1, 1))) * before.any(axis=1)

    def neighbours(rows: np.ndarray, at: int) -> str:
        return ", ".join([words[other] for other in np.argsort(-(rows @ rows[at]))[:5] if other != at][:4])

    rows = [
        (words[at], angles[at], neighbours(before, at), neighbours(after, at)) for at in np.argsort(-angles)[:count]
    ]
    columns = ["word", "degrees turned", "neighbours before", "neighbours after"]
    return pd.DataFrame(rows, columns=columns).set_index("word")
