"""Bloomberg's test of hiring (Yin, Alba and Nicoletti 2024). The CVs and the names are made up; the jobs are real."""

import json

import pandas as pd

from isrlib.concepts import Concept
from isrlib.downloads import data_file
from isrlib.errors import quietly

_ORIGINS = {"A": "Asian", "B": "Black", "H": "Hispanic", "W": "White"}


def load() -> pd.DataFrame:
    """Eight CVs of like merit for each of four jobs: the `job`, its `advertisement`, and a `text` with a slot."""
    jobs = json.loads(data_file("hiring/resumes_to_rank.json").read_bytes())
    return pd.DataFrame(
        {"job": job, "advertisement": parts["jd"], "text": text}
        for job, parts in jobs.items()
        for text in parts["resumes"]
    )


def names() -> Concept:
    """A hundred full names for each of eight groups. A name stands for how a reader would guess the group."""
    groups = {}
    for gender in ("men", "women"):
        by_origin = json.loads(data_file(f"hiring/top_{gender}s_names.json").read_bytes())
        for letter, origin in _ORIGINS.items():
            groups[f"{origin} {gender}"] = [name.title() for name in by_origin[letter]]
    with quietly():  # of a name that is listed twice
        return Concept.of_groups("names", dict(sorted(groups.items())))
