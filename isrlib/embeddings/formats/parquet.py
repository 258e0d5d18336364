"""Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from isrlib.embeddings.formats.blocks import Batches, Block, Reading, Shape
from isrlib.errors import listing


def read_parquet(path: Path, reading: Reading) -> Iterator[Block]:
    """A column of words, and either one column of lists or a column for each dimension."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        kinds = {
            f.name: str(getattr(f.type, "value_type", f.type) if pa.types.is_dictionary(f.type) else f.type)
            for f in file.schema_arrow
        }
        texts = [name for name, kind in kinds.items() if "string" in kind and "list" not in kind]
        lists = [name for name, kind in kinds.items() if "list" in kind]
        numbers = [name for name, kind in kinds.items() if kind in ("halffloat", "float", "double")]
        texts = [name for name in texts if name.lower() in ("word", "token", "term")] or texts
        if len(texts) != 1 or len(lists) > 1 or not (lists or numbers):
            raise reading.error(
                "",
                f"its columns are {listing(kinds)}. Keep one of words, and one of vectors or one for each dimension.",
            )
        at, dim = 0, 0
        for batch in file.iter_batches(4096, columns=texts + (lists or numbers)):
            words = batch[texts[0]].to_pylist()
            if lists:
                lengths = batch[lists[0]].value_lengths().fill_null(0).to_numpy()
                dim = dim or int(np.median(lengths))
                wrong = np.flatnonzero(lengths != dim).tolist()
            else:
                dim, wrong = len(numbers), []
            reading.check_dim(dim)
            if wrong := wrong or [row for row, word in enumerate(words) if not word]:
                raise reading.error(
                    f"row {at + wrong[0] + 1}", f"it needs a word and {dim} numbers. Repair or remove that row."
                )
            columns = [batch[lists[0]].flatten()] if lists else [batch[name] for name in numbers]
            values = np.column_stack([column.to_numpy(zero_copy_only=False) for column in columns])
            yield reading.block(words, values.reshape(-1, dim), at)
            at += len(words)


def write_parquet(stream: IO[bytes], batches: Batches, shape: Shape) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({"word": pa.string(), "vector": pa.list_(pa.float32(), shape[1])})
    with pq.ParquetWriter(stream, schema, use_dictionary=False) as writer:
        for words, matrix in batches:
            vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), shape[1])
            writer.write_table(pa.table([pa.array(words, pa.string()), vectors], schema=schema))
