"""The `isr` command. Each subcommand imports what it needs, so that `--help` starts at once."""

import os
import signal
import sys
import warnings
from functools import cache

import typer

from isrlib.cli import audits, chapters, debias, twins, weat
from isrlib.errors import IsrError, IsrWarning
from isrlib.files import writing

app = typer.Typer(
    help="Measure bias in embeddings, and make concepts orthogonal with ISR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
audit = typer.Typer(help="Say whether debiasing worked, on what it was not fitted on.", no_args_is_help=True)
app.add_typer(audit, name="audit")
for job in (audits.words, audits.classifier, audits.search):
    audit.command()(job)
for command in (weat.weat, debias.debias, debias.apply, debias.export, twins.twins):
    app.command()(command)
app.command("report", help="Another name for isr audit words, whose -o writes one page.")(audits.words)
for with_parameters in (chapters.run, chapters.book):
    app.command(context_settings={"ignore_unknown_options": True})(with_parameters)


@app.callback()
def _as_one_job(context: typer.Context) -> None:
    context.with_resource(writing())


@cache
def _warn_once(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main() -> None:
    # Leave by an exception, so that half-written files are removed as they are on Ctrl-C.
    for stop in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.simplefilter("always", IsrWarning)
    warnings.showwarning = lambda message, *_, **__: _warn_once(str(message))
    try:
        try:
            app(prog_name="isr")
        finally:
            sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        sys.exit(f"error: {error.filename or 'cannot write the output'}: {error.strerror or error}.")
    except IsrError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit(
            "error: out of memory. Use a smaller embedding, or a text, binary or Parquet file, which are streamed."
        )
