"""Settings for everything that pytest runs: tests, doctests and notebooks."""

import os
from pathlib import Path

os.environ.setdefault("ISRLIB_SIZE", "test")
os.environ.setdefault("ISRLIB_AUTO", "st:sentence-transformers/all-MiniLM-L6-v2")  # and not a large download
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes run at once

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
collect_ignore = ["isrlib/__main__.py"]
collect_ignore_glob = ["tests/releases/0.*"]


@pytest.fixture(scope="session", autouse=True)
def example(doctest_namespace):
    """What the reference tells its reader to run before its examples."""
    page = (Path(__file__).parent / "book" / "api.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], doctest_namespace)
