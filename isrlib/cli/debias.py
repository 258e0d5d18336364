"""`isr debias`, `isr apply` and `isr export`. The first two hold only a block of a file at a time."""

from itertools import combinations
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from isrlib.cli import options as o, printing
from isrlib.errors import IsrError, require, shown

if TYPE_CHECKING:
    from isrlib.core.transform import Transform

Saved = Annotated[str, Argument(metavar="MAP.npz", help="From --save-transform.")]


def debias(
    vectors: o.Vectors,
    output: o.Output,
    concepts: o.Concepts = None,
    group: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A table's column of groups, in place of -c. Repeat it for more concepts."),
    ] = None,
    method: Annotated[
        str | None,
        Option(help="isr by default, but lp with one --group. gated, leace, ...; a wrong name lists them all."),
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
    from isrlib.cli import streaming
    from isrlib.concepts import load_concepts
    from isrlib.methods import method_named
    from isrlib.methods.axes import with_axes
    from isrlib.methods.fitting import Options

    if bool(concepts) == bool(group) or ((within or only) and not group):
        raise IsrError(
            "Give either word lists, each with -c, or a table's --group. Only --group takes --within and --only."
        )
    method = method or ("lp" if len(group or ()) == 1 else "isr")
    given = {"iterations": iterations, "center": center, "knot": knot, "direction": direction, "train_on": train_on}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None} | {"seed": seed}
    method_named(method), Options(**options)  # refuse what is wrong with these before a long read
    job = streaming.Rewrite(
        vectors, output, o.file_options(vocab, allow_pickle, word_column, vector), text, model, bool(group)
    )
    o.check_outputs([*job.outputs, save_transform], [vectors, vocab], concepts)
    loaded = load_concepts(concepts or (), paired=paired, header=not no_header)
    options["as_published"] = as_published
    fitted = job.fit_groups(group, within, only, method, options) if group else job.fit_words(loaded, method, options)
    transform = with_axes(fitted.transform, fitted.group) if axes or drop_axis else fitted.transform
    names = {spec: concept.name for spec, concept in zip(concepts or (), loaded, strict=False)}
    for name in drop_axis or ():
        transform = transform.drop_axis(names.get(name, name))
    wrote = job.write(transform, replace_spaces)
    if save_transform:
        transform.save(save_transform)
    print(fitted.verdict())
    printing.describe(fitted.found)
    _describe(transform)
    print(wrote)


def _describe(transform: "Transform") -> None:
    options, of = dict(transform.options), ""
    if (kind := options.get("direction", "means")) != "means":
        # Only the rotations follow the directions that the option chooses. Projections report the means'.
        of = f" ({kind} directions)" if "knot" in options else " (directions between means)"
    pairs = combinations(map(shown, transform.concepts), 2)
    for (first, second), before, after in zip(pairs, transform.history[0], transform.history[-1], strict=True):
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
    from isrlib.cli.streaming import Rewrite
    from isrlib.core.transform import load_transform
    from isrlib.files import refuse_overwrite

    loaded = load_transform(transform).inverse() if inverse else load_transform(transform)
    job = Rewrite(vectors, output, o.file_options(vocab, allow_pickle, word_column, vector), text, model)
    o.check_outputs(job.outputs, [vectors, vocab])
    refuse_overwrite(job.outputs, [transform])
    print(job.write(loaded, replace_spaces))


def export(
    transform: Saved,
    model: Annotated[str, Argument(metavar="st:MODEL", help="The model whose vectors the transform was fitted on.")],
    output: Annotated[str, Option("--output", "-o", help="A new folder.")],
) -> None:
    """Write a sentence-transformers model that serves the debiased vectors."""
    from isrlib.core.transform import load_transform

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
