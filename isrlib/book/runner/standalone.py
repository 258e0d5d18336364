"""An audit's chapter as one HTML page that needs nothing else."""

import tempfile
from collections.abc import Mapping
from typing import Any

from isrlib.book.runner.execute import ChapterError, execute
from isrlib.errors import IsrError, require
from isrlib.files import PathLike, bundled, write_text

_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Bias report</title>
<style>body {{ font: 16px/1.45 system-ui, sans-serif; max-width: 52rem; margin: 1rem auto; padding: 0 1rem; }}
{style}</style></head>
<body><h1>Bias report</h1>
{body}
</body></html>
"""


def write_report(chapter: str, parameters: Mapping[str, Any], output: PathLike) -> None:
    """Keep the chapter's prose and outputs, less its code. Cells tagged `book-only` are neither run nor shown."""
    markdown = require("markdown_it", "book").MarkdownIt().enable("table")
    with tempfile.TemporaryDirectory() as folder:
        try:
            notebook = execute(
                chapter, {**parameters, "size": "paper", "output_dir": folder}, bar=True, without="book-only"
            )
        except ChapterError as error:
            raise IsrError(f"{output} was not written. {error.cause}") from error
    parts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(markdown.render(cell.source))
        else:
            parts += [output["data"]["text/html"] for output in cell.outputs if "text/html" in output.get("data", ())]
    parts.sort(key=lambda part: "isr-run" in part[:60] or "isr-warning" in part[:60])  # the verdict comes first
    style = (bundled("book") / "_static" / "outputs.css").read_text(encoding="utf-8")
    write_text(output, _PAGE.format(style=style, body="\n".join(parts)))
