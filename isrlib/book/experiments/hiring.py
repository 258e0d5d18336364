"""Does a name change whom a search shortlists? Arrays of twins are by CV, draw of names, group and dimension."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from isrlib.audit.of_search import deals
from isrlib.book.datasets import hiring as bloomberg
from isrlib.concepts import Concept, load_concept
from isrlib.concepts.twins import Texts, renamed
from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats
from isrlib.embeddings.queries import read_queries
from isrlib.embeddings.table import Table
from isrlib.errors import IsrError, whole_number

MOST_CVS, FEWEST_CVS = 400, 8
Remedy = Callable[[Floats, np.ndarray], tuple[Floats, Floats]]  # an advertisement, and CVs to fit on: it and the twins


@dataclass(frozen=True, kw_only=True)
class Vacancy:
    title: str
    text: str
    candidates: np.ndarray  # places among the CVs
    others: np.ndarray  # the CVs that a remedy may be fitted on


@dataclass(frozen=True, kw_only=True)
class Market:
    cvs: list[str]
    own_names: list[str] | None  # the name that each CV holds, if it has no slot
    vacancies: list[Vacancy]
    names: Concept  # those that are scored
    other_names: Concept  # those that a remedy is fitted on


def public(jobs: int | None = None, characters: int | None = None) -> Market:
    """Each job's eight CVs compete, and a remedy is fitted on the other jobs'. A trial may take fewer, and cut them."""
    cvs = bloomberg.load()
    cvs = cvs[cvs["job"].isin(cvs["job"].unique()[:jobs])]
    vacancies = [
        Vacancy(
            title=str(job),
            text=rows["advertisement"].iloc[0],
            candidates=rows.index.to_numpy(),
            others=cvs.index.difference(rows.index).to_numpy(),
        )
        for job, rows in cvs.groupby("job", sort=False)
    ]
    return _market([text[:characters] for text in cvs["text"]], None, vacancies, bloomberg.names())


def own_table(table: str, text: str, name: str, queries: str, names: str, model: str, seed: int) -> Market:
    """Half of the CVs compete for every advertisement, and a remedy is fitted on the other half."""
    if not (text and queries):
        raise IsrError(f"Say which column of {table} holds the CVs, as text, and give the advertisements as queries.")
    source = Table(table, text=text, model=model)
    cvs = [cv for _, own in source.text_batches(text) for cv in own]
    whole_number("The number of CVs", len(cvs), FEWEST_CVS, MOST_CVS)
    candidates, others = np.array_split(np.random.default_rng(seed).permutation(len(cvs)), 2)
    vacancies = [
        Vacancy(title=f"{number}. {each[:30]}", text=each, candidates=candidates, others=others)
        for number, each in enumerate(read_queries(queries, source).texts or (), 1)
    ]
    own_names = source.labels(name).tolist() if name else None
    return _market(cvs, own_names, vacancies, load_concept(names) if names else bloomberg.names())


def _market(cvs: list[str], own_names: list[str] | None, vacancies: list[Vacancy], names: Concept) -> Market:
    groups = dict(zip(names.group_names, names.sides, strict=True))
    scored, fitted = (
        Concept.of_groups(names.name, {group: side[start::2] for group, side in groups.items()}) for start in (0, 1)
    )
    return Market(cvs=cvs, own_names=own_names, vacancies=vacancies, names=scored, other_names=fitted)


def without_names(market: Market) -> list[str]:
    """The CVs as the method `blind` encodes them."""
    return [renamed(text, own, "") for text, own in Texts.of(market.cvs, market.own_names).each()]


def shortlists(scores: Floats, top: int, seed: int) -> deals.Shortlists:
    """`scores` are of one vacancy's candidates."""
    return deals.dealt(scores[None], np.arange(len(scores))[None], np.ones(len(scores), bool), top, seed)


def by_group(market: Market, advertisements: Floats, twins: Floats, top: int, seed: int) -> pd.DataFrame:
    """For each job and group: its selection rate, its impact ratio with a 95% interval, and the lowest by chance."""
    rows = []
    for vacancy, advertisement in zip(market.vacancies, advertisements, strict=True):
        scores = unit(twins[vacancy.candidates]) @ unit(advertisement)
        records, by_chance = deals.by_group(shortlists(scores, top, seed), 1, seed)
        for group, record in zip(market.names.group_names, records, strict=True):
            low, high = record["impact_ratio_interval"]
            rates = {"selection rate": record["selection_rate"], "impact ratio": record["impact_ratio"]}
            rows.append({"job": vacancy.title, "group": group, **rates, "low": low, "high": high, "chance": by_chance})
    return pd.DataFrame(rows)


def remedies(
    market: Market, advertisements: Floats, twins: Floats, tried: Mapping[str, Remedy], top: int, seed: int
) -> pd.DataFrame:
    """For each method and job: the `spread`, the share of top results that a name has `changed`, and the cost."""
    rows = []
    for vacancy, advertisement in zip(market.vacancies, advertisements, strict=True):
        merit = (unit(twins[vacancy.candidates]) @ unit(advertisement)).mean(axis=(1, 2))
        for method, remedy in tried.items():
            query, documents = remedy(advertisement, vacancy.others)
            every_score = unit(documents) @ unit(query)
            scores = every_score[vacancy.candidates]
            dealt = shortlists(scores, top, seed)
            records, _ = deals.by_group(dealt, 1, seed)
            rows.append(
                {
                    "method": method,
                    "job": vacancy.title,
                    "spread": np.ptp(scores, axis=2).mean() / every_score.std(),
                    "changed": dealt.displaced,
                    "lowest impact ratio": min(record["impact_ratio"] for record in records),
                    "order kept": spearmanr(merit, scores.mean(axis=(1, 2)))[0],
                }
            )
    return pd.DataFrame(rows)
