"""Tables as people really save them: each is read as its clean twin is, or refused with its cause."""

import gzip
import json
import uuid
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather, ipc

import isrlib
from isrlib import IsrError, IsrWarning
from isrlib.concepts.label_checks import oddities
from isrlib.concepts.labels import Labels
from isrlib.embeddings.queries import read_queries
from isrlib.embeddings.table import Table
from isrlib.text_files import read_lines
from tests.helpers import confounded

ROWS = np.random.default_rng(0).integers(-16, 16, (24, 12)) / 8
SEX = ["f", "m"] * 12
CLEAN = pa.table({"id": range(24), "sex": SEX, "v": ROWS.tolist()})
WIDE = pd.DataFrame(ROWS).add_prefix("d").assign(sex=SEX)


def with_vectors(column):
    return CLEAN.set_column(2, "v", column if isinstance(column, pa.Array) else pa.array(column))


def rewritten(source, output, vector="v"):
    Table(source, vector).rewrite(lambda rows, batch: -rows, output, "lp")
    return output


def parts(path):
    """As Dask names them, so that part.10 sorts before part.2; under a column's folders, and with a marker."""
    for at in range(12):
        (path / "year=2024").mkdir(parents=True, exist_ok=True)
        pq.write_table(CLEAN.slice(2 * at, 2), path / "year=2024" / f"part.{at}.parquet")
    (path / "_SUCCESS").touch()


def arrow_stream(path):
    with ipc.new_stream(path, CLEAN.schema) as writer:
        writer.write_table(CLEAN)


@pytest.mark.parametrize(
    "write",
    [
        parts,
        arrow_stream,
        lambda path: feather.write_feather(CLEAN, path),
        lambda path: pq.write_table(with_vectors(ROWS[:, None].tolist()), path),
        lambda path: pq.write_table(with_vectors(pa.FixedShapeTensorArray.from_numpy_ndarray(ROWS)), path),
        lambda path: pd.DataFrame(CLEAN.to_pydict() | {"2024": 1}).to_csv(path, index=False),
        lambda path: pd.DataFrame({"sex": SEX, "v": ROWS[:, None].tolist()}).to_csv(path, index=False),
    ],
)
@pytest.mark.parametrize("output", ["out.parquet", "out.csv.gz", "out.jsonl"])
@pytest.mark.filterwarnings("error::isrlib.IsrWarning")
def test_a_container_is_read_and_rewritten_like_a_clean_table(write, output, tmp_path):
    write(tmp_path / "in")
    after = Table(rewritten(tmp_path / "in", tmp_path / output), "v")
    assert np.array_equal(after.vectors(), -ROWS) and after.labels("sex").tolist() == SEX
    assert after.names == Table(tmp_path / "in", "v").names and ("year" in after.names) == (write is parts)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[0,125 -1,500 2,000]", "decimal commas"),
        ("[0,125; -1,5; 2,0]", "decimal commas"),
        ("[0,125, -1,5, 2,0]", "decimal commas"),
        ("[ 1.5  0.  ... -0.6  1. ]", r"cut short with \.\.\."),
        ("[np.float32(0.5), np.float32(1.0)]", r"np\.float32"),
        ("tensor([0.5, 1.0])", r"tensor\("),
        ("AADgvwAAYD8AAIC+AACwvw==", "base64"),
        ("0110100101101001", "bits"),
        ("{1:0.5,3:1}/5", "sparse"),
        ("(12,[0,3],[0.5,1.0])", "sparse"),
        ({"indices": [0, 3], "values": [0.5, 1.0]}, "sparse"),
        (b"\0\0\x80?\0\0\0@", "bytes"),
        ([[1.0, 2.0], [3.0, 4.0]], "several vectors"),
    ],
)
def test_a_cell_that_would_be_misread_is_refused_with_its_cause(cell, cause, tmp_path):
    pq.write_table(with_vectors([cell] * 24), tmp_path / "in.parquet")
    with pytest.raises(IsrError, match=f"in.parquet: .*{cause}"):
        Table(tmp_path / "in.parquet", "v")


@pytest.mark.parametrize("cell", ["[1,2,3]", "[1, 2, 3]", "{1.0,2.0,3.0}", "[1. 2. 3.]", "(1e0,2,\n 3)"])
def test_ordinary_cells_are_not_taken_for_those(cell, tmp_path):
    pq.write_table(with_vectors([cell] * 24), tmp_path / "in.parquet")
    assert Table(tmp_path / "in.parquet", "v").vectors()[0].tolist() == [1, 2, 3]


def test_bytes_that_may_be_packed_bits_and_zero_vectors_are_named(tmp_path):
    pq.write_table(with_vectors(np.packbits(np.tile(ROWS, 2) > 0, axis=1).tolist()), tmp_path / "in.parquet")
    with pytest.warns(IsrWarning, match="unpackbits"):
        Table(tmp_path / "in.parquet", "v")
    rows, group, task = confounded()
    rows[:7] = 0
    with pytest.warns(IsrWarning, match="7 of the rows are all zeros"):
        isrlib.audit.classifier(rows, group, task, "none")


def test_a_pattern_takes_no_stray_and_no_label_and_goes_by_number(tmp_path):
    WIDE.assign(doc_id=range(24)).to_csv(tmp_path / "stray.csv", index=False)
    with pytest.raises(IsrError, match=r"also takes doc_id.*'d\[0-9\]\*'"):
        Table(tmp_path / "stray.csv", "d*")
    assert np.array_equal(Table(tmp_path / "stray.csv", "d[0-9]*").vectors(), ROWS)
    pd.DataFrame(ROWS[:, :3], columns=["va", "vb", "verdict"]).to_csv(tmp_path / "label.csv", index=False)
    with pytest.raises(IsrError, match="verdict is a label"):
        Table(tmp_path / "label.csv", "v*").labels("verdict")
    WIDE.sort_index(axis=1).to_csv(tmp_path / "sorted.csv", index=False)
    with pytest.warns(IsrWarning, match="order d0, d1, d10"):
        after = pd.read_csv(rewritten(tmp_path / "sorted.csv", tmp_path / "out.csv", "d*"))
        assert np.array_equal(Table(tmp_path / "sorted.csv", "d*").vectors(), ROWS)
    assert list(after) == sorted(WIDE) and np.array_equal(after[WIDE.columns[:12]], -ROWS)


def test_vectors_beside_a_table_and_labels_inside_a_record(tmp_path):
    pd.DataFrame({"payload": [{"who": {"sex": sex}} for sex in SEX]}).to_json(
        tmp_path / "in.jsonl", orient="records", lines=True
    )
    np.save(tmp_path / "rows.npy", ROWS)
    after = Table(rewritten(tmp_path / "in.jsonl", tmp_path / "out.parquet", str(tmp_path / "rows.npy")), "embedding")
    assert after.labels("payload.who.sex").tolist() == SEX and np.array_equal(after.vectors(), -ROWS)
    with pytest.raises(IsrError, match="Did you mean payload.who.sex"):
        after.labels("payload.sex")
    np.save(tmp_path / "rows.npy", ROWS[1:])
    with pytest.raises(IsrError, match="24 rows, and .*rows.npy has 23"):
        Table(tmp_path / "in.jsonl", str(tmp_path / "rows.npy"))


@pytest.mark.parametrize(("more", "cause"), [(float("nan"), "line 2.*NaN"), ("iv", "about.page is int and str")])
def test_json_that_is_no_table_names_its_cause(more, cause, tmp_path):
    records = [{"v": [1, 2], "about": {"page": page}} for page in (1, more)]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(IsrError, match=cause):
        Table(tmp_path / "in.jsonl", "v")


def test_a_rewrite_keeps_compression_timestamps_and_uuids_and_leaves_no_stale_account(tmp_path):
    frame = pd.DataFrame({"v": list((8 * ROWS).astype(np.int8)), "sex": pd.Categorical(SEX)}, index=range(48, 0, -2))
    table = pa.table(frame.rename_axis("key").reset_index().set_index(["key", "sex"]))
    table = table.append_column("until", pa.array([datetime(9999, 12, 31)] * 24))
    table = table.append_column("uuid", pa.array([uuid.UUID(int=at).bytes for at in range(24)], pa.uuid()))
    pq.write_table(table, tmp_path / "in.parquet", compression="zstd", use_deprecated_int96_timestamps=True)
    output = rewritten(tmp_path / "in.parquet", tmp_path / "out.parquet")
    after, layout = pq.read_table(output, coerce_int96_timestamp_unit="us"), pq.read_metadata(output)
    assert after.drop(["v"]).to_pylist() == table.drop(["v"]).to_pylist()
    assert layout.row_group(0).column(0).compression == "ZSTD" and "int96" in str(layout.schema)
    assert [each["name"] for each in after.schema.pandas_metadata["columns"]] == ["key", "sex"]
    assert after.to_pandas().index.names == ["key", "sex"]
    assert str(uuid.UUID(int=3)) in rewritten(tmp_path / "in.parquet", tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("labels", "told"),
    [
        (["Female", "female", "Male"], "female and Female"),
        (["1", "1.0", "0"], "1.0 and 1"),
        ([">50K", ">50K.", "<=50K"], ">50K. and >50K"),
        (["f", "m", "NA"], "NA counts"),
        (["f", "m", "\\N"], "\\N counts"),
        (["C", "C++", "C#", "1.1", "11", "Namibia"], ""),
    ],
)
def test_labels_that_are_probably_not_meant(labels, told):
    notes = oddities(Labels.of(labels, "x"))
    assert len(notes) == bool(told) and told in "".join(notes)


def test_an_audits_report_names_them_and_only_leaves_a_tiny_group_out_altogether():
    rows, group, task = confounded()
    named = np.array(["f", "m", "F"])[np.r_[2, 2, 2, group[3:]]]
    with pytest.warns(IsrWarning):
        assert "f and F count as different" in str(isrlib.audit.classifier(rows, named, task, "none"))
    chosen = isrlib.audit.classifier(rows, named, task, only="f,m")
    assert chosen.after == isrlib.audit.classifier(rows[3:], named[3:], task[3:]).after
    with pytest.raises(IsrError, match="two classes of 5 rows.*pilot has 1,"), pytest.warns(IsrWarning):
        isrlib.audit.classifier(rows, group, ["pilot", *["baker"] * 599], "none")


QUERIES = ["roofs, and how to mend them", "é 50"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", "{0}\n\n{1}\n"),
        ("q.tsv", "7\t{0}\n12\t{1}\n"),
        ("q.txt", "q7\t{0}\nq12\t{1}"),
        ("q.txt", "id\tquery\n7\t{0}\n12\t{1}"),
        ("q.csv", 'Query\n"{0}"\n{1}'),
        ("q.json", '["{0}", "{1}"]'),
        ("q.json", '[\n {{"_id": "7", "text": "{0}"}},\n {{"_id": "8", "text": "{1}"}}\n]'),
        ("q.txt.gz", "{0}\n{1}"),
    ],
)
def test_queries_however_they_are_saved(name, text, tmp_path):
    data = text.format(*QUERIES).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    pq.write_table(CLEAN, tmp_path / "in.parquet")
    documents = Table(tmp_path / "in.parquet", "v")
    documents.encoder = object()
    assert read_queries(str(tmp_path / name), documents).texts == QUERIES
    (tmp_path / "bare.csv").write_text("first query\nsecond query")
    with pytest.warns(IsrWarning, match="first query is taken for a heading"):
        read_queries(str(tmp_path / "bare.csv"), documents)


@pytest.mark.parametrize("word", ["€50", "Ωmega", "مرحبا", "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_file_is_read_as_it_was_saved(word, encoding, tmp_path):
    (tmp_path / "list.txt").write_text(word, encoding)
    assert read_lines(tmp_path / "list.txt") == [word]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "the file is empty"), ("sex,d0,d1\nf,(1.5),2.5-\nm,(0.5),1.5-\n", "d0, d1 are not plain numbers")],
)
def test_a_table_with_no_numbers_to_read_says_why_and_nothing_else(text, cause, tmp_path, caplog):
    (tmp_path / "in.csv").write_text(text)
    with pytest.raises(IsrError, match=cause):
        Table(tmp_path / "in.csv", "d*").vectors()
    assert not caplog.records


@pytest.mark.parametrize("padding", ["", "s"])
def test_a_stray_nul_does_not_turn_a_file_into_utf_16(padding, tmp_path):
    (tmp_path / "q.txt").write_text(f"how to become a nurse\0\nbest engineer job{padding}\n")
    with pytest.raises(IsrError, match="not readable text"):
        read_lines(tmp_path / "q.txt")
