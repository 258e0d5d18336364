"""`isr audit` and `isr report`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from isrlib.cli import options as o
from isrlib.errors import IsrError, require

if TYPE_CHECKING:
    from isrlib.audit import Audit

Page = Annotated[
    str | None, Option("--output", "-o", metavar="REPORT.html", help="Write a page. Needs the book extra.")
]
TablePath = Annotated[str, Argument(metavar="TABLE", help="Parquet, CSV or JSON Lines.")]
Group = Annotated[str, Option(metavar="COLUMN", help="Each row's group.")]
Probes = Annotated[
    list[str] | None,
    Option("--probe", metavar="CONCEPT", help="Look for side effects on this. By default, the bundled ones."),
]


def words(
    vectors: o.Vectors,
    concepts: o.Concepts = None,
    probes: Probes = None,
    method: o.MethodName = "isr",
    iterations: int | None = None,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
    paired: o.Paired = False,
    no_header: o.NoHeader = False,
    word_column: o.WordColumn = None,
    vector: o.Vector = None,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
) -> None:
    """Say whether a method removes a bias from words that it was not fitted on."""
    from isrlib.audit.words import audit_rows, rows_for
    from isrlib.concepts import load_concepts
    from isrlib.fitter import fitter_for

    if not concepts:
        raise IsrError("Give the concepts, each with -c.")
    _check(method, output, save_transform, [vectors, vocab], [*concepts, *(probes or ())])
    fitter = fitter_for(method, iterations=iterations, seed=seed)
    loaded = load_concepts(concepts, paired=paired, header=not no_header)
    asked = load_concepts(probes, header=not no_header) if probes else None
    rows, spelt = rows_for(
        vectors, loaded, fitter, asked, options=o.file_options(vocab, allow_pickle, word_column, vector)
    )
    audit = audit_rows(rows, loaded, fitter, asked, seed, spelt)
    parameters = {"embedding": vectors, "concepts": [concepts], "probes": probes or [], "methods": [method]}
    more = {
        "iterations": iterations or 10,
        "paired": paired,
        "header": not no_header,
        "allow_pickle": int(allow_pickle),
    }
    columns = {"vocab": vocab, "word_column": word_column, "vector_column": vector}
    _finish(audit, as_json, save_transform, output, "your_embedding", parameters | more | columns | {"seed": seed})


def classifier(
    table: TablePath,
    group: Group,
    task: Annotated[str, Option(metavar="COLUMN", help="The class that the classifier predicts.")],
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    method: o.MethodName = "lp",
    no_within: Annotated[
        bool, Option("--no-within", help="Measure the groups across classes, not inside each.")
    ] = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
) -> None:
    """Say whether debiasing a table's vectors narrows a classifier's gap between groups."""
    from isrlib import audit
    from isrlib.audit.files import classifier_data

    _check(method, output, save_transform, [table])
    source: dict[str, Any] = {
        "table": table,
        "group": group,
        "task": task,
        "vector": vector,
        "text": text,
        "model": model,
    }
    options: dict[str, Any] = {"method": method, "within": not no_within, "seed": seed}
    result = audit.classifier(**classifier_data(**source), **options)
    _finish(result, as_json, save_transform, output, "classifier", source | options)


def search(
    table: TablePath,
    group: Group,
    queries: Annotated[
        str, Option(metavar="FILE", help="One query a line, for --model; or a table with the column of --vector.")
    ],
    within: Annotated[
        str | None, Option(metavar="COLUMN", help="The same for documents that differ only in their group.")
    ] = None,
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    only: o.Only = None,
    relevant: Annotated[
        str | None, Option(metavar="COLUMN", help="The query that each document answers, for nDCG.")
    ] = None,
    ask: Annotated[
        list[str] | None,
        Option(metavar="GROUP=WORDS", help="What to add to a query to ask for a group, as in 'F=for women'."),
    ] = None,
    method: o.MethodName = "gated",
    documents_too: Annotated[
        bool, Option("--documents-too", help="Debias the documents as well as the queries.")
    ] = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
) -> None:
    """Say whether debiasing the queries makes a search treat groups alike."""
    from isrlib import audit
    from isrlib.audit.files import search_data

    _check(method, output, save_transform, [table, queries])
    source: dict[str, Any] = {
        "table": table,
        "group": group,
        "queries": queries,
        "vector": vector,
        "text": text,
        "model": model,
    }
    source |= {"within": within, "only": only, "relevant": relevant, "ask": ask or []}
    options: dict[str, Any] = {"method": method, "documents_too": documents_too, "seed": seed}
    result = audit.search(**search_data(**source), **options)
    _finish(result, as_json, save_transform, output, "search", source | options)


def _check(method: str, page: str | None, saved: str | None, inputs: list[Any], concepts: Any = ()) -> None:
    from isrlib.fitter import fitter_for

    fitter_for(method)
    if page and not page.lower().endswith((".html", ".htm")):
        raise IsrError(f"The output {page} must end in .html.")
    if page:
        require("papermill", "book")
    o.check_outputs([page, saved], [*inputs, o.saved_map(method)], concepts)


def _finish(
    audit: "Audit", as_json: bool, saved: str | None, page: str | None, chapter: str, parameters: dict[str, Any]
) -> None:
    print(json.dumps(audit.to_dict()) if as_json else audit, flush=True)
    if (saved or page) and audit.transform is None:
        raise IsrError(f"There is too little data to fit on, so {saved or page} was not written.")
    if saved and audit.transform:
        audit.transform.save(saved)
    if page:
        from isrlib.book.runner.standalone import write_report

        write_report(chapter, {name: "" if value is None else value for name, value in parameters.items()}, page)
    for file in filter(None, (saved, page)):
        print(f"Wrote {file}", file=sys.stderr if as_json else sys.stdout)


def report(
    vectors: o.Vectors,
    output: Annotated[str, Option("--output", "-o", help="Ends in .html.")],
    concepts: o.Concepts = None,
    probes: Probes = None,
    method: o.MethodName = "isr",
    iterations: int | None = None,
    seed: o.Seed = 0,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
) -> None:
    """Write one page on whether debiasing worked. It is short for: isr audit words -o."""
    words(vectors, concepts, probes, method, iterations, seed, output=output, vocab=vocab, allow_pickle=allow_pickle)
