"""`isr audit` and `isr report`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option

from isrlib.cli import options as o
from isrlib.errors import IsrError

if TYPE_CHECKING:
    from isrlib.audit.result import Audit, Audits
    from isrlib.audit.skeleton import Plan

FAILED_CHECK = 3
Page = Annotated[str | None, Option("--output", "-o", metavar="REPORT.html", help="Write the audit as one page.")]
_GROUP = Option("--group", metavar="COLUMN", help="Each row's group. Repeat it to cross columns: sex by age.")
Ids = Annotated[str | None, Option("--id", metavar="COLUMN", help="Each row's person or source, which counts once.")]
Probes = Annotated[
    list[str] | None,
    Option("--probe", metavar="CONCEPT", help="Look for side effects on this. By default, the bundled ones."),
]
Iterations = Annotated[int | None, Option(help="Of isr and its relatives; 10 by default.")]
MaxBias = Annotated[float | None, Option(metavar="X", help="The bias that you can live with: 0.05, or for words 0.2.")]
MaxCost = Annotated[float | None, Option(metavar="X", help="What a fix may lose: 0.05, or for words 0.1.")]
Check = Annotated[bool, Option("--check", help="Exit with 3 unless what would be served is surely within both limits.")]
_METHODS = "A name, a saved map, none to measure only, or all. Repeat it to compare."


def _methods_option(default: str) -> object:
    return Option("--method", metavar="NAME|MAP.npz", help=f"{_METHODS} By default, {default}.")


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """What is to be done with an audit."""

    as_json: bool = False
    saved: str | None = None
    page: str | None = None
    check: bool = False
    any_model: bool = False

    def checked_plan(
        self,
        methods: Sequence[str],
        seed: int,
        inputs: Sequence[str | None],
        concepts: Sequence[str] = (),
        **options: object,
    ) -> "Plan":
        """Refuse what is wrong with the methods or the outputs, before any work."""
        from isrlib.audit.skeleton import Plan

        plan = Plan(methods[0] if len(methods) == 1 else list(methods), seed, **options)
        for fitter in plan.fitters if self.any_model else ():
            fitter.accept_any_model()
        if self.page and not self.page.lower().endswith((".html", ".htm")):
            raise IsrError(f"The output {self.page} must end in .html.")
        if self.saved and not plan.fitters:
            raise IsrError(f"No method is fitted, so there is no transform to save as {self.saved}. Name a --method.")
        o.check_outputs([self.page, self.saved], [*inputs, *map(o.saved_map, methods)], concepts)
        return plan

    def write(self, result: "Audit | Audits") -> None:
        """Files come before the text, so that a reader of it that stops early, as head does, costs none of them."""
        best = result[0] if isinstance(result, list) else result
        if self.page:
            best.to_html(self.page)
        if self.saved and best.transform is not None:
            best.transform.save(self.saved)
        figures = [audit.to_dict() for audit in result] if isinstance(result, list) else result.to_dict()
        print(json.dumps(figures) if self.as_json else result, flush=True)
        messages = sys.stderr if self.as_json else sys.stdout
        if self.page:
            print(f"Wrote {self.page}", file=messages)
        if self.saved:
            if best.transform is None:
                raise IsrError(f"No method could be fitted on this data, so {self.saved} was not written.")
            print(f"Wrote {self.saved}", file=messages)
        if self.check and not best.passed:
            raise Exit(FAILED_CHECK)


def words(
    context: Context,
    vectors: o.Vectors,
    concepts: o.Concepts = None,
    probes: Probes = None,
    only: Annotated[str | None, Option(metavar="A,B", help="Take only these lists of the first concept.")] = None,
    methods: Annotated[list[str] | None, _methods_option("isr")] = None,
    iterations: Iterations = None,
    also: o.Also = None,
    max_bias: MaxBias = None,
    max_cost: MaxCost = None,
    check: Check = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
    spell_out: Annotated[bool, Option("--spell-out", help="Print sexual words, which are otherwise marked.")] = False,
    paired: o.Paired = False,
    no_header: o.NoHeader = False,
    word_column: o.WordColumn = None,
    vector: o.Vector = None,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
    any_model: o.AnyModel = False,
) -> None:
    """Say whether a method removes a bias from words that it was not fitted on."""
    from isrlib.audit.skeleton import run
    from isrlib.audit.of_words.inputs import looked_up, survey_for, with_only
    from isrlib.audit.of_words.ties import LIMITS, Words
    from isrlib.cli.origin import origin_of
    from isrlib.concepts import concept_files, load_concepts

    if not concepts:
        raise IsrError("Give the concepts, each with -c.")
    specs = [*concepts, *(probes or ()), *(also or ())]
    outputs = Outputs(as_json=as_json, saved=save_transform, page=output, check=check, any_model=any_model)
    signs = load_concepts(also, header=not no_header) if also else None
    plan = outputs.checked_plan(methods or ["isr"], seed, [vectors, vocab], specs, iterations=iterations, also=signs)
    limits = LIMITS.unless(max_bias, max_cost)
    listed = load_concepts(concepts, paired=paired, header=not no_header)
    if only is not None:
        listed[0] = with_only(listed[0], only)
    asked = load_concepts(probes, header=not no_header) if probes else None
    file_options = o.file_options(vocab, allow_pickle, word_column, vector)
    survey = survey_for(vectors, listed, asked, plan.fitters, options=file_options)
    inputs = looked_up(survey.rows, listed, asked, survey.first_words)
    subject = Words(inputs, limits=limits, spell_out=spell_out, seed=seed, always_fitted=plan.always_fitted)
    lists = [str(file) for spec in specs for file in concept_files(spec)]
    source = origin_of(context, "words", [vectors, vocab, *lists, *(methods or ())], None)
    if vectors not in source.inputs:  # an embedding with a name
        source = replace(source, inputs={vectors: subject.digest(), **source.inputs}, model=vectors)
    outputs.write(run(subject, plan, source))


def classifier(
    context: Context,
    table: o.TablePath,
    groups: Annotated[list[str], _GROUP],
    task: Annotated[str, Option(metavar="COLUMN", help="The true class, which the classifier predicts.")],
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    estimator: Annotated[
        str | None,
        Option(metavar="MODULE:NAME", help="Your scikit-learn classifier or pipeline. Else a stand-in is trained."),
    ] = None,
    predictions: Annotated[
        str | None, Option(metavar="COLUMN", help="Audit what a model has already said. This needs no vectors.")
    ] = None,
    ids: Ids = None,
    only: o.Only = None,
    methods: Annotated[list[str] | None, _methods_option("lp")] = None,
    within: Annotated[
        str | None, Option(metavar="COLUMN", help="Measure the groups inside each level of this; by default the task.")
    ] = None,
    no_within: Annotated[
        bool, Option("--no-within", help="Measure the groups across classes, not inside each.")
    ] = False,
    max_bias: MaxBias = None,
    max_cost: MaxCost = None,
    check: Check = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
    any_model: o.AnyModel = False,
) -> None:
    """Say whether a classifier serves some groups worse, and whether debiasing its vectors helps."""
    from isrlib.audit.of_rates.classifier import Classifier
    from isrlib.audit.of_search.files import labels_data
    from isrlib.audit.of_rates.predictions import Predictions
    from isrlib.audit.of_rates.rates import LIMITS
    from isrlib.audit.skeleton import run
    from isrlib.cli.origin import origin_of
    from isrlib.embeddings.table import LabelTable, Table

    if within and no_within:
        raise IsrError("Give --within or --no-within, and not both.")
    if predictions and (vector or text or estimator or within or no_within or set(methods or ()) - {"none"}):
        raise IsrError(
            "--predictions audits what a model has said, and trains nothing. Leave out the vectors, --estimator, "
            "--method and --within; or leave out --predictions."
        )
    outputs = Outputs(as_json=as_json, saved=save_transform, page=output, check=check, any_model=any_model)
    plan = outputs.checked_plan(["none"] if predictions else methods or ["lp"], seed, [table])
    limits = LIMITS.unless(max_bias, max_cost)
    if predictions:
        labelled = LabelTable(table)
        data = labels_data(labelled, groups, task, ids=ids, only=only)
        said = Predictions(labelled.labels(predictions), **data, limits=limits, seed=seed)
        return outputs.write(run(said, plan, origin_of(context, "predictions", [table], None)))

    from isrlib.audit.of_rates.learner import estimator_named

    own = estimator_named(estimator) if estimator else None
    source = Table(table, vector, text, model)
    data = labels_data(source, groups, task, ids=ids, only=only)
    levels = source.labels(within) if within and within != task else not no_within
    subject = Classifier(source.vectors(), **data, within=levels, estimator=own, limits=limits, seed=seed)
    subject.made_by = source.made_by
    models = f"{model}, then {subject.model}" if model else subject.model
    outputs.write(
        run(subject, plan, origin_of(context, "classifier", [table, o.vector_file(vector), *(methods or ())], models))
    )


def search(
    context: Context,
    table: o.TablePath,
    queries: Annotated[
        str, Option(metavar="FILE", help="One query a line, for --model; or a table with the column of --vector.")
    ],
    groups: Annotated[list[str] | None, _GROUP] = None,
    swap: o.SwapConcept = None,
    name: o.NameColumn = None,
    within: Annotated[
        str | None, Option(metavar="COLUMN", help="The same for documents that differ only in their group.")
    ] = None,
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    query_prefix: o.QueryPrefix = None,
    document_prefix: o.DocumentPrefix = None,
    ids: Ids = None,
    only: o.Only = None,
    relevant: Annotated[
        str | None, Option(metavar="COLUMN", help="The query that each document answers, for nDCG.")
    ] = None,
    ask: Annotated[
        list[str] | None,
        Option(metavar="GROUP=WORDS", help="What to add to a query to ask for a group, as in 'F=for women'."),
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many results of each query count.")] = 10,
    methods: Annotated[list[str] | None, _methods_option("gated; with --swap, twins or blind")] = None,
    documents_too: Annotated[
        bool, Option("--documents-too", help="Debias the documents as well as the queries.")
    ] = False,
    max_bias: MaxBias = None,
    max_cost: MaxCost = None,
    check: Check = False,
    seed: o.Seed = 0,
    as_json: o.Json = False,
    save_transform: o.SaveTransform = None,
    output: Page = None,
    paired: o.Paired = False,
    no_header: o.NoHeader = False,
    any_model: o.AnyModel = False,
) -> None:
    """Say whether a search serves some groups worse, and whether debiasing its queries helps."""
    from isrlib.audit.of_search.files import search_data, swapped_data
    from isrlib.audit.of_search.index import checked_index
    from isrlib.audit.of_search.search import LIMITS, Search
    from isrlib.audit.skeleton import run
    from isrlib.audit.of_search.texts import swapped_search
    from isrlib.cli.origin import origin_of
    from isrlib.concepts import concept_files
    from isrlib.concepts.swap_options import swap_of
    from isrlib.embeddings.table import Table
    from isrlib.embeddings.text_options import TextOptions
    from isrlib.methods.registry import method_for_companion

    how = swap_of(swap, name, paired, not no_header)
    if not (groups or how):
        raise IsrError("Say whose documents these are, with --group COLUMN; or have twins made, with --swap gender.")
    outputs = Outputs(as_json=as_json, saved=save_transform, page=output, check=check, any_model=any_model)
    files = [table, queries, *map(str, concept_files(swap) if swap else ())]
    plan = outputs.checked_plan(methods or ["gated"], seed, files)
    limits = LIMITS.unless(max_bias, max_cost)
    encoder = TextOptions(model=model, query_prefix=query_prefix, document_prefix=document_prefix).encoder()
    source = Table(table, vector, text, encoder, role="document")
    columns = {"within": within, "ids": ids, "only": only, "relevant": relevant}
    if how:
        data = swapped_data(source, how, groups or (), queries, **columns, ask=ask or ())
        plan = outputs.checked_plan(methods or [method_for_companion(data["maker"].companion)], seed, files)
        subject = swapped_search(**data, top=top, documents_too=documents_too, limits=limits, seed=seed)
    else:
        index = checked_index(
            **search_data(source, groups or (), queries, **columns, ask=ask or ()), only=None, top=top
        )
        index = replace(index, made_by=source.made_by)
        subject = Search(index, documents_too=documents_too, fit_within=True, limits=limits, seed=seed)
    outputs.write(
        run(subject, plan, origin_of(context, "search", [*files, o.vector_file(vector), *(methods or ())], model))
    )


def report(
    context: Context,
    vectors: o.Vectors,
    output: Annotated[str, Option("--output", "-o", help="Ends in .html.")],
    concepts: o.Concepts = None,
    probes: Probes = None,
    methods: Annotated[list[str] | None, _methods_option("isr")] = None,
    iterations: Iterations = None,
    seed: o.Seed = 0,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
) -> None:
    """Write one page on whether debiasing worked. It is short for: isr audit words -o."""
    words(
        context,
        vectors,
        concepts=concepts,
        probes=probes,
        methods=methods,
        iterations=iterations,
        seed=seed,
        output=output,
        vocab=vocab,
        allow_pickle=allow_pickle,
    )
