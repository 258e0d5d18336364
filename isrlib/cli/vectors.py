"""`isr weat`, `isr debias` and `isr apply`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from isrlib.cli.options import AllowPickle, Concepts, Method, Output, ReplaceSpaces, Seed, Vectors, Vocab
from isrlib.errors import listing, shown

if TYPE_CHECKING:
    from isrlib.concepts.lookup import ConceptLookup


def weat(
    vectors: Vectors,
    concepts: Concepts,
    measure: Annotated[str, Option(help="cosine, the standard, or authors, as in the paper's tables.")] = "cosine",
    ddof: Annotated[int, Option(help="0 divides by the population deviation, 1 by the sample's.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    permutations: Annotated[int, Option(help="Drawn when there are over 200,000 partitions.")] = 10_000,
    seed: Seed = 0,
    vocab: Vocab = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Measure the association between two concepts."""
    from isrlib.cli.streaming import weat_of_file
    from isrlib.concepts import load_concept

    loaded, file_options = list(map(load_concept, concepts)), {"vocab": vocab, "allow_pickle": allow_pickle}
    result, found = weat_of_file(
        vectors, loaded, file_options, measure=measure, ddof=ddof, permutations=permutations, seed=seed
    )
    if as_json:
        print(json.dumps(asdict(result)))
        return
    _describe(found)
    counted = "exact" if result.exact else f"{permutations:,} permutations, seed {seed}"
    print(f"WEAT effect size ({measure}): {result.effect_size:.4f}")
    print(f"95% interval: {result.interval[0]:.4f} to {result.interval[1]:.4f}")
    print(f"p-value: {result.p_value:.4g} one-sided, {result.p_value_two_sided:.4g} two-sided ({counted})")
    print(f"Dot product: {_dot(result.dot_product)}")


def debias(
    vectors: Vectors,
    concepts: Concepts,
    output: Output,
    method: Method = "isr",
    iterations: Annotated[int | None, Option(help="10 by default.")] = None,
    center: Annotated[str | None, Option(help="means (the default), authors or origin.")] = None,
    knot: Annotated[str | None, Option(help="correct (the default) or released.")] = None,
    direction: Annotated[str | None, Option(help="means (the default), pca or classifier.")] = None,
    train_on: Annotated[
        str | None, Option(help="lists (the default) or vocabulary; for inlp, leace and splince.")
    ] = None,
    as_published: Annotated[bool, Option("--as-published", help="Use the options behind the paper's tables.")] = False,
    paired: Annotated[bool, Option("--paired", help="The first concept's two lists match line by line.")] = False,
    axes: Annotated[bool, Option("--axes", help="Put concept i on coordinate i; distances do not change.")] = False,
    drop_axis: Annotated[
        list[str] | None, Option(metavar="CONCEPT", help="Delete this concept's coordinate. Implies --axes.")
    ] = None,
    save_transform: Annotated[
        str | None, Option(metavar="MAP.npz", help="Also save the transform, for isr apply.")
    ] = None,
    seed: Seed = 0,
    replace_spaces: ReplaceSpaces = False,
    vocab: Vocab = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Fit a transform on the concepts, and write the debiased embedding."""
    from isrlib.cli.streaming import fit_on_file, rewrite
    from isrlib.concepts import concept_files, load_concept

    loaded = [load_concept(spec, paired=paired and at == 0) for at, spec in enumerate(concepts)]
    _check_outputs(
        output, [save_transform], vectors, vocab, [file for spec in concepts for file in concept_files(spec)]
    )
    transform, found, source, survey = fit_on_file(
        vectors,
        loaded,
        method,
        {"vocab": vocab, "allow_pickle": allow_pickle},
        iterations=iterations,
        center=center,
        knot=knot,
        direction=direction,
        train_on=train_on,
        seed=seed,
        as_published=as_published,
        axes=axes or bool(drop_axis),
    )
    names = {spec: concept.name for spec, concept in zip(concepts, loaded, strict=True)}
    for name in drop_axis or ():
        transform = transform.drop_axis(names.get(name, name))
    rewrite(source, survey.shape, transform, output, replace_spaces=replace_spaces)
    if save_transform:
        transform.save(save_transform)
    _describe(found)
    for pair, before, after in zip(
        combinations(transform.concepts, 2), transform.history[0], transform.history[-1], strict=True
    ):
        print(f"Dot product of {' and '.join(map(shown, pair))}: {_dot(before)} before, {_dot(after)} after")
    for at, name in enumerate(transform.axes):
        print(f"Coordinate {at}: {shown(name)}")
    print(f"Wrote {survey.shape[0]:,} words to {output}")


def apply(
    transform: Annotated[str, Argument(metavar="MAP.npz", help="From isr debias --save-transform.")],
    vectors: Vectors,
    output: Output,
    inverse: Annotated[bool, Option("--inverse", help="Undo the transform. Projections have no inverse.")] = False,
    replace_spaces: ReplaceSpaces = False,
    vocab: Vocab = None,
    allow_pickle: AllowPickle = False,
) -> None:
    """Apply a saved transform to an embedding."""
    from isrlib.cli.streaming import rewrite
    from isrlib.core.transform import load_transform
    from isrlib.embeddings import open_source

    _check_outputs(output, [], vectors, vocab, [Path(transform)])
    loaded = load_transform(transform).inverse() if inverse else load_transform(transform)
    source = open_source(vectors, vocab=vocab, allow_pickle=allow_pickle)
    shape = source.survey().shape
    rewrite(source, shape, loaded, output, replace_spaces=replace_spaces)
    print(f"Wrote {shape[0]:,} words to {output}")


def _check_outputs(
    output: str, more: Sequence[str | None], vectors: str, vocab: str | None, inputs: list[Path]
) -> None:
    from isrlib.embeddings.formats.numpy import vocabulary_file
    from isrlib.embeddings.writers import output_files
    from isrlib.files import refuse_overwrite

    words = vocab or (vocabulary_file(Path(vectors)) if ".np" in Path(vectors).name else None)
    refuse_overwrite([*output_files(output), *filter(None, more)], [vectors, *inputs, *filter(None, [words])])


def _describe(found: "Sequence[ConceptLookup]") -> None:
    for concept in found:
        counts = " and ".join(str(len(words)) for words in concept.lists.words)
        print(
            f"{shown(concept.lists.name)}: {counts} words"
            + (f", {len(concept.missing)} missing" if concept.missing else "")
        )
        if concept.folded:
            print("  found as: " + listing(f"{word} -> {key}" for word, key in concept.folded.items()))


def _dot(value: float | None) -> str:
    return "undefined" if value is None else f"{round(value, 4) + 0.0:.4f}"
