"""The `isr` command. Each subcommand imports what it needs, so that `--help` starts at once."""

import signal
import sys
import warnings

import typer

from isrlib.cli import chapters, vectors
from isrlib.errors import IsrError, IsrWarning

app = typer.Typer(
    help="Measure bias in embeddings, and make concepts orthogonal with ISR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (vectors.weat, vectors.debias, vectors.apply):
    app.command()(command)
app.command()(chapters.report)
for with_parameters in (chapters.run, chapters.book):
    app.command(context_settings={"ignore_unknown_options": True})(with_parameters)


def main() -> None:
    # Leave by an exception, so that half-written files are removed as they are on Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.simplefilter("always", IsrWarning)
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    try:
        app(prog_name="isr")
    except IsrError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit(
            "error: out of memory. Use a smaller embedding, or a text, binary or Parquet file, which are streamed."
        )
