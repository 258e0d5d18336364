"""`isr debias`, `isr apply` and `isr export`. The first two hold only a block of a file at a time."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from isrlib.cli import options as o, printing
from isrlib.errors import IsrError, require, shown

if TYPE_CHECKING:
    from isrlib.concepts import Concept
    from isrlib.core.transform import Transform
    from isrlib.embeddings.streaming import EmbeddingRewrite, TableRewrite
    from isrlib.fitter import Fitter

Saved = Annotated[str, Argument(metavar="MAP.npz", help="From --save-transform.")]


def debias(
    vectors: o.Vectors,
    output: o.Output,
    concepts: o.Concepts = None,
    group: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="A table's column of groups, in place of -c. More are concepts, or for lp are crossed.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME|MAP.npz", help="isr by default, but lp with one --group. A wrong name lists them all."),
    ] = None,
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    within: o.Within = None,
    only: o.Only = None,
    iterations: Annotated[int | None, Option(help="10 by default.")] = None,
    center: Annotated[str | None, Option(help="means (the default), authors or origin.")] = None,
    knot: Annotated[str | None, Option(help="correct (the default) or released.")] = None,
    direction: Annotated[str | None, Option(help="means (the default), pca or classifier.")] = None,
    train_on: Annotated[
        str | None, Option(help="lists (the default) or vocabulary; for inlp, leace and splince.")
    ] = None,
    as_published: Annotated[bool, Option("--as-published", help="Use the options behind the paper's tables.")] = False,
    paired: o.Paired = False,
    axes: Annotated[bool, Option("--axes", help="Put concept i on coordinate i; distances do not change.")] = False,
    drop_axis: Annotated[
        list[str] | None, Option(metavar="CONCEPT", help="Delete this concept's coordinate. Implies --axes.")
    ] = None,
    save_transform: o.SaveTransform = None,
    seed: o.Seed = 0,
    replace_spaces: o.ReplaceSpaces = False,
    no_header: o.NoHeader = False,
    word_column: o.WordColumn = None,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
) -> None:
    """Fit a transform on word lists or on a table's groups, and write the debiased vectors."""
    from isrlib.concepts import load_concepts
    from isrlib.embeddings.streaming import TableRewrite, rewrite_of
    from isrlib.fitter import fitter_for

    if bool(concepts) == bool(group) or ((within or only) and not group):
        raise IsrError(
            "Give either word lists, each with -c, or a table's --group. Only --group takes --within and --only."
        )
    fitter = fitter_for(
        method or ("lp" if len(group or ()) == 1 else "isr"),
        iterations=iterations,
        center=center,
        knot=knot,
        direction=direction,
        train_on=train_on,
        seed=seed,
        as_published=as_published,
        axes=axes or bool(drop_axis),
    )
    options = o.file_options(vocab, allow_pickle, word_column, vector)
    job = rewrite_of(
        vectors, output, options, text=text, model=model, replace_spaces=replace_spaces, labelled=bool(group)
    )
    o.check_outputs([*job.outputs, save_transform], [vectors, vocab, o.saved_map(method)], concepts)
    loaded = load_concepts(concepts or (), paired=paired, header=not no_header)
    if group and isinstance(job, TableRewrite):
        transform, account = _fit_on_groups(job, group, within, only, fitter, seed)
    else:
        transform, account = _fit_on_words(job, loaded, fitter, seed)
    names = {spec: concept.name for spec, concept in zip(concepts or (), loaded, strict=False)}
    for name in drop_axis or ():
        transform = transform.drop_axis(names.get(name, name))
    count = job.write(transform)
    if save_transform:
        transform.save(save_transform)
    print(account)
    _describe(transform)
    print(f"Wrote {count:,} {job.unit} to {output}")


def _fit_on_words(
    job: "EmbeddingRewrite | TableRewrite", concepts: "Sequence[Concept]", fitter: "Fitter", seed: int
) -> "tuple[Transform, str]":
    from isrlib.audit.words import quick_verdict
    from isrlib.concepts.lookup import find

    listed = [word for concept in concepts for word in concept.words]
    survey = job.survey([*listed, *fitter.further_words], fitter.ranked_words)
    found = [find(survey.rows, concept, survey.first_words) for concept in concepts]
    transform = fitter.for_words(survey.rows)([concept.lists for concept in found])
    return transform, "\n".join([quick_verdict(survey.rows, found, fitter, seed), *printing.described(found)])


def _fit_on_groups(
    job: "TableRewrite", columns: list[str], within: str | None, only: str | None, fitter: "Fitter", seed: int
) -> "tuple[Transform, str]":
    from isrlib.embeddings.table_sample import rows_to_fit

    data = rows_to_fit(job.table, columns, within, only, cross=fitter.uses_one_concept, seed=seed)
    done = f"Fitted {fitter.name} on {len(data.rows):,} rows" if fitter.held_out else f"Used a saved {fitter.name} map"
    return fitter.on_rows(data), f"{done}. To learn whether it helps, run: isr audit classifier, or isr audit search"


def _describe(transform: "Transform") -> None:
    options = dict(transform.options)
    kind = options.get("direction", "means")
    of = ""
    if kind != "means":
        # Only the rotations follow the directions that the option chooses. Projections report the means'.
        of = f" ({kind} directions)" if "knot" in options else " (directions between means)"
    pairs = combinations(map(shown, transform.concepts), 2)
    history = transform.history or ((),)  # an inverse has none
    for (first, second), before, after in zip(pairs, history[0], history[-1], strict=False):
        print(f"Dot product of {first} and {second}{of}: {printing.dot(before)} before, {printing.dot(after)} after")
    for at, name in enumerate(transform.axes):
        print(f"Coordinate {at}: {shown(name)}")


def apply(
    transform: Saved,
    vectors: o.Vectors,
    output: o.Output,
    vector: o.Vector = None,
    text: o.Text = None,
    model: o.Model = None,
    inverse: Annotated[bool, Option("--inverse", help="Undo the transform. Projections have no inverse.")] = False,
    replace_spaces: o.ReplaceSpaces = False,
    word_column: o.WordColumn = None,
    vocab: o.Vocab = None,
    allow_pickle: o.AllowPickle = False,
) -> None:
    """Apply a saved transform to an embedding, or with --vector to a table."""
    from isrlib.api import load_transform
    from isrlib.embeddings.streaming import rewrite_of

    loaded = load_transform(transform).inverse() if inverse else load_transform(transform)
    options = o.file_options(vocab, allow_pickle, word_column, vector)
    job = rewrite_of(vectors, output, options, text=text, model=model, replace_spaces=replace_spaces)
    o.check_outputs(job.outputs, [transform])
    print(f"Wrote {job.write(loaded):,} {job.unit} to {output}")


def export(
    transform: Saved,
    model: Annotated[str, Argument(metavar="st:MODEL", help="The model whose vectors the transform was fitted on.")],
    output: Annotated[str, Option("--output", "-o", help="A new folder.")],
) -> None:
    """Write a sentence-transformers model that serves the debiased vectors."""
    from isrlib.api import load_transform

    loaded = load_transform(transform)
    require("sentence_transformers", "models")
    from isrlib.sentence_transformers import export

    if export(loaded, model, output):
        print(f"Wrote {output}. It loads with SentenceTransformer(folder), and needs no isrlib.")
    else:
        print(
            f"Wrote {output}. Where isrlib is installed, it loads with SentenceTransformer(folder,"
            " trust_remote_code=True)."
        )
