"""A column of vectors or of numbers, however it was saved: out into a matrix, and back in its own type."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from isrlib.core.vectors import Floats
from isrlib.embeddings.formats.reading import NUMBER

_AS_LISTS = "Save each vector as a list of numbers"
_SPARSE = "sparse vectors. Make them dense, as Spark's vector_to_array does"
_UNREADABLE = {
    r"\s*[\[({][^a-z]*\d,\d+(;\s*|\s+|, (?=-?\d+,\d))[-+]?\d": "decimal commas, which cannot be told from those "
    "between the numbers. Write decimal points",
    r"(?s).*\d\.?,?\s+\.\.\.": "vectors that NumPy cut short with ..., so most of their numbers are lost. Save them "
    "again, as Parquet or with tolist()",
    r"\s*(\{\s*.?\d+.?\s*:|\(\d+,\s*\[|SparseVector|\{.indices)": _SPARSE,
    r"\s*\[?\s*[\w.]+\([-\[\d]": f"Python's way to print them. {_AS_LISTS}, with tolist()",
    r"[01]{16,}$": f"strings of bits. {_AS_LISTS}",
    r"[A-Za-z0-9+/]{16,}=*$": f"what looks like base64. Decode it. {_AS_LISTS}",
}


def without_views(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Few of Arrow's functions take its view types, which polars writes. The plain types hold the same values."""
    for at, field in enumerate(batch.schema):
        plain = _without_views(field.type)
        if plain != field.type:
            batch = batch.set_column(at, field.with_type(plain), pa.array(batch.column(at).to_pylist(), plain))
    return batch


def _without_views(kind: pa.DataType) -> pa.DataType:
    if "_view" not in str(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if not hasattr(kind, "value_type"):
        return pa.type_for_alias(str(kind).removesuffix("_view"))
    inner = _without_views(kind.value_type)
    return inner if pa.types.is_dictionary(kind) else pa.list_(inner)


def keeps_its_text(column: pa.Array, kind: pa.DataType) -> bool:
    """Whether every cell of text would print the same, were it a number of this kind. 007 and 1.10 would not."""
    try:
        printed = column.cast(kind).cast(pa.string())
    except pa.ArrowInvalid:
        return False
    written = pc.replace_substring_regex(column, r"\.0$", "")
    has_letters = pc.match_substring_regex(column, "[^-.0-9]").true_count
    return not has_letters and not pc.equal(printed, written).false_count


def kind_of(column: pa.Array) -> str:
    """`vector`, `number`, `text` or `other`. Text is judged by most of its cells, so that a bad one is named later."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else _stored(column).type
    if pa.types.is_struct(kind):
        return "vector" if "values" in kind.names else "other"
    if pa.types.is_nested(kind):
        return "vector" if _is_number(_innermost(kind)) else "other"
    if _is_number(kind):
        return "number"
    cells = [cell for cell in column[:100].to_pylist() if cell] if "string" in str(kind) else []
    for name, pattern in (("number", NUMBER), ("vector", r"\s*[\[({]+\s*(?=[-+.\d])[^\])}]*[\d.][\s,]+[-+.\d]")):
        if 2 * sum(bool(re.match(pattern, cell)) for cell in cells) > len(cells):
            return name
    return "text" if cells else "other"


def unreadable(column: pa.Array) -> str:
    """What a column holds that would be misread as vectors, or not read at all, and the fix; or nothing."""
    if pa.types.is_struct(column.type):
        others = [column.field(name) for name in column.type.names if name != "values"]
        has_indices = any(pa.types.is_nested(other.type) and len(other.flatten()) for other in others)
        return _SPARSE if has_indices else ""
    if "binary" in str(column.type):
        return f"bytes. Decode them, as numpy.frombuffer does. {_AS_LISTS}"
    for cell in filter(None, column[:10].to_pylist()) if "string" in str(column.type) else ():
        for pattern, cause in _UNREADABLE.items():
            if re.match(pattern, cell):
                return f"cells such as {cell[:24]!r}: {cause}"
    return ""


def lists_of(column: pa.Array) -> pa.Array:
    """A flat list for each cell. A vector of shape (1, d) is unwrapped; one of any other shape is null."""
    column = _stored(column)
    if pa.types.is_struct(column.type):  # Spark's
        return pc.struct_field(column, "values")
    if not pa.types.is_nested(column.type):
        bare = pc.utf8_trim(pc.replace_substring(column.cast(pa.string()), ",", " "), " \t\r\n[](){}")
        return pc.ascii_split_whitespace(bare)
    if not pa.types.is_nested(column.type.value_type):
        return column
    return lists_of(column.flatten()) if np.all(lengths(column) == 1) else pa.nulls(len(column), column.type)


def lengths(lists: pa.Array) -> np.ndarray:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def numbers_of(values: pa.Array) -> Floats:
    """NaN for a cell that is empty or is no number."""
    if not _is_number(values.type):
        try:
            values = values.cast(pa.float64())
        except pa.ArrowInvalid:
            text = pc.utf8_trim_whitespace(pc.replace_substring(values.cast(pa.string()), ",", "."))
            values = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    if not pa.types.is_floating(values.type):
        values = values.cast(pa.float64(), safe=False)
    return values.to_numpy(zero_copy_only=False)


def like(kind: pa.DataType, values: Floats) -> pa.Array:
    """These numbers or vectors as a column of this type, but that integers and text become float32."""
    if isinstance(kind, pa.BaseExtensionType):
        stored = like(kind.storage_type, values)
        return pa.ExtensionArray.from_storage(kind, stored) if stored.type == kind.storage_type else stored
    if pa.types.is_struct(kind):
        dense = {"type": pa.repeat(1, len(values)), "values": like(kind["values"].type, values)}
        parts = [dense.get(field.name, pa.nulls(len(values))).cast(field.type) for field in kind]
        return pa.StructArray.from_arrays(parts, fields=list(kind))
    own = getattr(kind, "value_type", kind)
    if pa.types.is_nested(own):
        return pa.ListArray.from_arrays(np.arange(len(values) + 1, dtype=np.int32), like(own, values))
    dtype = own.to_pandas_dtype() if pa.types.is_floating(own) else np.float32
    flat = pa.array(np.ravel(values).astype(dtype, copy=False))
    if values.ndim == 1:
        return flat
    lists = pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    same_size = getattr(kind, "list_size", values.shape[1]) == values.shape[1]
    return lists.cast(kind) if pa.types.is_floating(own) and same_size else lists


def _stored(column: pa.Array) -> pa.Array:
    return column.storage if isinstance(column, pa.ExtensionArray) else column


def _innermost(kind: pa.DataType) -> pa.DataType:
    return _innermost(kind.value_type) if hasattr(kind, "value_type") else kind


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
