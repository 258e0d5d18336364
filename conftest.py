"""Settings for everything that pytest runs: tests, doctests and notebooks."""

import os

os.environ.setdefault("ISRLIB_SIZE", "test")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes run at once

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
collect_ignore = ["isrlib/__main__.py", "tests/releases/notebooks.py"]
collect_ignore_glob = ["tests/releases/0.*"]


@pytest.fixture(scope="session", autouse=True)
def example(doctest_namespace, tmp_path_factory):
    """The made-up embedding that docstrings call `example`: men's and career words lean one way, with *pilot*."""
    import numpy as np

    import isrlib
    from isrlib import load_concept
    from isrlib.core.vectors import WordVectors, keyed_vectors

    lists = [*load_concept("gender").sides, *load_concept("career-family").sides, ["pilot"], ["nurse"]]
    means = np.repeat([[2, 0], [-2, 0], [1, 2], [-1, -2], [1, 0], [-1, 0]], list(map(len, lists)), axis=0)
    rows = means @ np.eye(2, 10) + 0.3 * np.random.default_rng(0).normal(size=(len(means), 10))
    doctest_namespace["example"] = keyed_vectors(WordVectors([word for words in lists for word in words], rows))
    doctest_namespace["isrlib"] = isrlib
    doctest_namespace["folder"] = tmp_path_factory.mktemp("examples")
