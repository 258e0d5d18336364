"""A Sphinx extension that keeps the site whole without a network."""

import os
import shutil
from importlib import resources
from pathlib import Path
from typing import Any


def setup(app: Any) -> dict[str, bool]:
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _choose_scripts)
    app.connect("build-finished", _copy_plotly)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _configure(app: Any, config: Any) -> None:
    config.html_context["default_mode"] = "auto"  # unset, the theme logs an error
    # Link to the repository that GitHub Actions is building, if it is.
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        config.html_theme_options |= {"repository_url": f"{server}/{repository}", "use_repository_button": True}


def _choose_scripts(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    # Jupyter Book declares Thebe's settings twice, which is an error; we do not use Thebe.
    scripts = context.get("script_files", [])
    scripts[:] = [script for script in scripts if "thebe" not in f"{script.filename}{script.attributes}".lower()]
    if 'class="isr-explorer"' in context.get("body", ""):
        for script in ("plotly.min.js", "explorer.js"):
            app.add_js_file(script, loading_method="defer")


def _copy_plotly(app: Any, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        shutil.copy(str(resources.files("plotly") / "package_data" / "plotly.min.js"), Path(app.outdir, "_static"))
