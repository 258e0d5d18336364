"""The chapter `your_embedding` as one HTML page that needs nothing else."""

import tempfile
from collections.abc import Mapping
from typing import Any

from isrlib.book.runner.execute import execute
from isrlib.errors import require
from isrlib.files import PathLike, bundled, write_text

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Bias report</title>
<style>body {{ font: 16px/1.55 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }}
{style}</style></head>
<body><h1>Bias report</h1>
{body}
</body></html>
"""


def write_report(parameters: Mapping[str, Any], output: PathLike) -> None:
    """Keep the chapter's prose and outputs, less its code and the cells tagged `book-only`."""
    markdown = require("markdown_it", "book").MarkdownIt()
    with tempfile.TemporaryDirectory() as folder:
        notebook = execute("your_embedding", {**parameters, "output_dir": folder}, bar=True)
    parts = []
    for cell in (cell for cell in notebook.cells if "book-only" not in cell.metadata.get("tags", ())):
        if cell.cell_type == "markdown":
            parts.append(markdown.render(cell.source))
        else:
            parts += [output["data"]["text/html"] for output in cell.outputs if "text/html" in output.get("data", ())]
    style = (bundled("book") / "_static" / "outputs.css").read_text(encoding="utf-8")
    write_text(output, _PAGE.format(style=style, body="\n".join(parts)))
