import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import skip

PATIENCE = 180_000  # milliseconds, for a busy machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root, nor on GitHub's runners.
        sandbox = os.geteuid() != 0 and "GITHUB_ACTIONS" not in os.environ
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=sandbox, args=["--no-proxy-server"], timeout=PATIENCE
        )
