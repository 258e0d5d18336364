"""Settings for everything that pytest runs: tests, doctests and notebooks."""

import os

os.environ.setdefault("ISRLIB_SIZE", "test")
os.environ.setdefault("ISRLIB_AUTO", "st:sentence-transformers/all-MiniLM-L6-v2")  # and not a large download
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes run at once

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
collect_ignore = ["isrlib/__main__.py"]
collect_ignore_glob = ["tests/releases/0.*"]


@pytest.fixture(autouse=True)
def example_stands_alone(request):
    """An example of the reference gets no names from its module, and an empty folder."""
    if isinstance(request.node, pytest.DoctestItem):
        request.node.dtest.globs.clear()
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
