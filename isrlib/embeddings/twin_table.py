"""The twins of a table's column of texts, a batch at a time."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from isrlib.concepts.swap_options import Swap
from isrlib.concepts.twins import Texts
from isrlib.embeddings.reader import read_batches
from isrlib.embeddings.table import LabelTable
from isrlib.embeddings.writers import write_table, writer_for
from isrlib.errors import IsrError, listing, whole_number
from isrlib.files import PathLike

ADDED = {"source": "int64", "group": "string", "original": "bool"}


def texts_in(table: LabelTable, batch: pa.RecordBatch, column: str, swap: Swap, done: int = 0) -> Texts:
    names = batch[table.column(swap.name_column)].to_pylist() if swap.name_column else None
    return Texts.of(table.texts(batch, column, done), names)


def all_texts(table: LabelTable, column: str, swap: Swap) -> Texts:
    texts = [text for batch, done in read_batches(table.reading, [column]) for text in table.texts(batch, column, done)]
    return Texts.of(texts, table.labels(swap.name_column) if swap.name_column else None)


def write_twins(path: PathLike, column: str, swap: Swap, output: PathLike, *, draws: int, seed: int) -> Counter[str]:
    """Each twin has the other columns of its text's row, and three more.

    Return how many `texts` and `rows` there are, and how many texts are `lone` or have a twin that is `unsure`.
    """
    writer_for(output)
    whole_number("seed", seed, 0)
    whole_number("draws", draws, 1, 100)
    counts: Counter[str] = Counter()
    table, rng = LabelTable(path), np.random.default_rng(seed)
    column = table.column(column)
    taken = [name for name in ADDED if name in table.names]
    if taken:
        raise IsrError(f"{path} has a column {listing(taken)} already, and the twins need that name. Rename it.")

    def batches() -> Iterator[pa.RecordBatch]:
        maker = None
        for batch, done in read_batches(table.reading):
            given = texts_in(table, batch, column, swap, done)
            maker = maker or swap.maker(given)
            frame = maker.frame(given, rng, draws)
            twins = batch.take(frame["source"].to_numpy())
            twins = twins.set_column(table.names.index(column), column, pa.array(frame["text"], pa.string()))
            frame["source"] += done
            for name, kind in ADDED.items():
                twins = twins.append_column(name, pa.array(frame[name], kind))
            yield twins.replace_schema_metadata()
            counts.update(texts=len(batch), rows=len(frame), lone=frame["group"].isna().sum())
            if "unsure" in frame:
                counts.update(unsure=frame["unsure"].gt(0).sum())

    write_table(output, batches(), **table.reading.parquet_options)
    return counts
