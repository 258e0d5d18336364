"""Settings for everything that pytest runs: tests, doctests and notebooks."""

import os

os.environ.setdefault("ISRLIB_SIZE", "test")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes run at once

from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
collect_ignore = ["isrlib/__main__.py", "tests/releases/0.1.0", "tests/releases/notebooks.py"]
