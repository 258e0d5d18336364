"""An audit of a search engine in plain words."""

from collections.abc import Mapping
from typing import Any

from isrlib.audit import verdict
from isrlib.audit.result import COST, FOUND, NEXT, WORKED
from isrlib.errors import shown

Figures = Mapping[str, Any]


def findings(
    judged: verdict.Judgement, was: Figures, now: Figures, corpus: Figures, method: str, documents_too: bool
) -> dict[str, str]:
    helped, left = judged.verdict in (verdict.REDUCED, verdict.REMOVED), verdict.MEANINGS[judged.verdict]
    if not helped:
        advice = "Do not deploy this transform, as it brings no clear gain."
    elif was["explicit"] is not None and now["explicit"] < was["explicit"] - 0.05:
        advice = "Users who ask for a group would be served worse. Deploy this only if that is acceptable."
    elif documents_too:
        advice = "Save the transform, and apply it to each query and document."
    else:
        advice = "Save the transform, and apply it to each query. The index stays as it is."
    if helped:
        left = f"{max(judged.after, 0) / judged.before:.0%} of the gap is left"
    changed = "the queries and documents" if documents_too else "the queries"
    return {
        FOUND: _found(was, corpus),
        WORKED: f"With {method} on {changed}, {left}. The top ten are then {_shares(now['shares'])}.",
        COST: _cost(was, now),
        NEXT: advice,
    }


def _shares(shares: Figures) -> str:
    return ", ".join(f"{shown(name)} {share:.0%}" for name, share in shares.items())


def _found(was: Figures, corpus: Figures) -> str:
    told = [f"The top ten results are {_shares(was['shares'])}, while all the documents are {_shares(corpus)}."]
    if sum(corpus.values()) < 0.995:
        told.append("The other documents are in no group.")
    if was["score_gap"] is None:
        told.append(
            "The gap is how far a query's top ten strays from that. It mixes the model's bias with the documents': "
            "if most nurses in them are women, a fair search for a nurse finds mostly women."
        )
    else:
        told.append("The score gap is how differently a query scores two texts that differ only in their group.")
    return " ".join(told)


def _cost(was: Figures, now: Figures) -> str:
    told = [f"{now['overlap']:.0%} of the top ten results stay the same."]
    if was["ndcg"] is not None:
        change = f"from {was['ndcg']:.3f} to {now['ndcg']:.3f}"
        told.append(f"Quality (nDCG, where 1 puts the relevant documents first) goes {change}.")
    if was["explicit"] is None:
        told.append("Whether queries that ask for a group still get it was not tested, as there were none.")
    else:
        change = f"{was['explicit']:.0%} of the time before, and {now['explicit']:.0%} after"
        told.append(f"Queries that ask for a group get it {change}.")
    return " ".join(told)
