import bz2
import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from isrlib import IsrError, IsrWarning, load_embedding
from isrlib.core.vectors import WordVectors, keyed_vectors
from isrlib.embeddings.formats.reading import Reading
from isrlib.embeddings.reader import read_blocks
from isrlib.embeddings.source import ALL, Source

# Enough rows to reach the fast parser, and words that other readers trip on.
WORDS = [
    "1984",
    "null",
    "nan",
    "NA",
    '"',
    "#",
    "\xa0",
    "10\xa0km",
    "0.5",
    ",",
    "\u2028",
    "日本",
    *(f"w{n}" for n in range(88)),
]
MATRIX = np.random.default_rng(0).normal(size=(100, 5)).astype(np.float32)
LINES = [f"{word} {' '.join(map(str, row))}" for word, row in zip(WORDS, MATRIX, strict=True)]
CLEAN = ("\n".join(LINES) + "\n").encode()
BINARY = b"100 5\n" + b"".join(word.encode() + b" " + row.tobytes() for word, row in zip(WORDS, MATRIX, strict=True))
FRAME = pd.DataFrame(MATRIX, index=pd.Index(WORDS, name="word"))


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(buffer, **members):
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


WHOLE = {
    "glove": CLEAN,
    "word2vec": b"100 5\n" + CLEAN,
    "no last line end": CLEAN[:-1],
    "fastText": b"100 5\n" + CLEAN.replace(b"\n", b" \n"),
    "windows": b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n"),
    "old mac": CLEAN.replace(b"\n", b"\r"),
    "blank lines": b"\n \n100 5\n" + CLEAN.replace(b"\n", b"\n\n"),
    "aligned": CLEAN.replace(b" ", b"   "),
    "tabs": CLEAN.replace(b" ", b"\t"),
    "tab after the word": "\n".join(line.replace(" ", "\t", 1) for line in LINES).encode(),
    "under numbered columns": b"word 0 1 2 3 4\n" + CLEAN,
    "utf-16": CLEAN.decode().encode("utf-16"),
    "binary": BINARY,
    "binary with line ends": b"100 5\n"
    + b"".join(w.encode() + b" " + r.tobytes() + b"\n" for w, r in zip(WORDS, MATRIX, strict=True)),
    "gzip": gzip.compress(CLEAN),
    "bzip2": bz2.compress(BINARY),
    "zip": written(lambda buffer: zipped(buffer, vectors=CLEAN, README=b"hello")),
    "csv": FRAME.to_csv().encode(),
    "csv, no header": FRAME.to_csv(header=False).encode(),
    "csv, numbered": FRAME.reset_index().add_prefix("d").to_csv().encode(),
    "csv, all quoted": FRAME.add_prefix("d").to_csv(quoting=1).encode(),
    "csv, decimal commas": FRAME.to_csv(sep=";", decimal=",").encode(),
    "csv, titled": b"sep=,\nMy vectors,,,,,\n,,,,,\n" + FRAME.to_csv().encode(),
    "csv, word last": FRAME.add_prefix("d").assign(word=WORDS).to_csv(index=False).encode(),
    "tsv": FRAME.add_prefix("d").to_csv(sep="\t").encode(),
    "npz": written(lambda buffer: np.savez_compressed(buffer, vocab=WORDS, emb=np.asfortranarray(MATRIX, float))),
    "parquet, wide": written(FRAME.add_prefix("d").to_parquet),
    "parquet, lists, gzip": gzip.compress(
        written(pd.DataFrame({"token": WORDS, "embedding": list(MATRIX)}).to_parquet)
    ),
}


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number:]]).encode()


DAMAGED = {
    "line 6: 1 number where": with_line(6, "short 0.5"),
    "line 1: 2 numbers where": with_line(1, "short 0.5 1.5"),
    "line 7: more than the 5": with_line(7, "long 0.1 0.2 0.3 0.4 0.5 0.6"),
    "line 9: bad has NaN": with_line(9, "bad 1 2 nan 4 5"),
    "line 80: bad has NaN or infinity": with_line(80, "bad 1 2 -inf 4 5"),
    "line 90: x stands where": with_line(90, "bad 1 2 x 4 5"),
    "line 100: - stands where": with_line(100, "cut 1 2 3 4 -"),
    "line 3: 4 numbers": with_line(3, "gap 1 2  4 5"),
    "line 8: 4 numbers": with_line(8, "gap  1.5 2.5 3.5 4.5"),
    "line 5: more than the 5": with_line(5, "he 0.1 0.2 0.3 0.4 0.5woman 0.1 0.2 0.3 0.4 0.5"),
    "line 4: more than the 5": with_line(4, "he 1 2 3 4 5 woman 1 2 3 4 5"),
    "154 rows promised, 100 found": b"154 5\n" + CLEAN,
    "99 rows promised, 100 found": b"99 5\n" + CLEAN,
    "100 rows promised, 99 found": BINARY[:-3],
    "row 100: w87 has NaN": BINARY[:-4] + np.float32("nan").tobytes(),
    "more than its .* bytes can hold": b"9000000000 5\n" + CLEAN * 300,
    "1 to 65,536": b"1 9000000000\nhe 1 2\n",
    "line 2: longer than the limit": b"he 1 2\n" + b"x" * 2**23,
    "damaged or cut short": gzip.compress(CLEAN)[:-30],
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
    "a web page": b"\n<!DOCTYPE html>\n<html>",
    "the file is empty": b"\n\n",
    "not an embedding": b"he\nshe\n",
    "numbers but no words": FRAME.to_csv(index=False, header=False).encode(),
    "holds 2 files": written(lambda buffer: zipped(buffer, a=CLEAN, b=CLEAN)),
    "pickled array.*--allow-pickle": written(lambda buffer: np.savez(buffer, w=np.array(WORDS, object), v=MATRIX)),
    "100 rows, but 99 words": written(lambda buffer: np.savez(buffer, w=WORDS[1:], v=MATRIX)),
    "row 2: its vector needs 2": written(
        pd.DataFrame({"word": list("abc"), "v": [[1.0, 2], [1.0], [3.0, 4]]}).to_parquet
    ),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "embedding"  # no suffix: only its content can tell


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", WHOLE)
def test_a_whole_file_reads_the_same_however_it_was_saved(kind, file):
    file.write_bytes(WHOLE[kind])
    vectors = load_embedding(file)
    assert vectors.index_to_key == WORDS
    assert np.array_equal(vectors.vectors, MATRIX)
    assert np.array_equal(load_embedding(file, words=["W3", "null"]).vectors, MATRIX[[15, 1]])
    assert load_embedding(file, limit=3).index_to_key == WORDS[:3]


@pytest.mark.parametrize("kind", ["glove", "windows", "binary", "csv", "utf-16"])
@pytest.mark.parametrize("block_bytes", [97, 1000])
def test_block_boundaries_do_not_matter(kind, block_bytes, file):
    file.write_bytes(WHOLE[kind])
    blocks = list(read_blocks(Reading(file, block_bytes=block_bytes)))
    assert [word for block in blocks for word in block.words] == WORDS
    assert np.array_equal(np.vstack([block.rows(range(len(block.words))) for block in blocks]), MATRIX)


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_file_is_refused_even_if_the_words_wanted_are_fine(message, file):
    file.write_bytes(DAMAGED[message])
    source = Source(Reading(file))
    for read in (lambda: source.survey(head=ALL), lambda: source.survey(["w1"])):
        with pytest.raises(IsrError, match=f"embedding.*{message}"):
            read()


@pytest.mark.parametrize("number", ["1.2.3", "1e99"])
def test_a_bad_number_is_named_when_its_row_is_parsed(number, file):
    file.write_bytes(with_line(50, f"bad 1 2 {number} 4 5"))
    with pytest.raises(IsrError, match="line 50"):
        load_embedding(file)


@pytest.mark.parametrize("word", [". . .", "at name@example.com", "route 66"])
@pytest.mark.parametrize("line", [1, 50])
def test_a_word_may_hold_spaces(word, line, file):
    file.write_bytes(with_line(line, f"{word} 1 2 3 4 5"))
    vectors = load_embedding(file)
    assert (len(vectors), vectors[word].tolist()) == (100, [1, 2, 3, 4, 5])


def test_a_quoted_word_may_hold_a_line_break(file):
    file.write_bytes(FRAME.rename(index={"w5": 'a,"\nb'}).to_csv().encode())
    assert np.array_equal(load_embedding(file)['a,"\nb'], MATRIX[17])


def test_a_repeated_word_keeps_its_first_row(file):
    file.write_bytes(CLEAN + b"w0 9 9 9 9 9\n")
    with pytest.warns(IsrWarning, match="repeats w0"):
        assert np.array_equal(load_embedding(file).vectors, MATRIX)
    assert sum(len(block.words) for block in read_blocks(Reading(file, block_bytes=200))) == 100


def test_a_word_cut_inside_a_character_is_kept_and_reported(file):
    file.write_bytes(BINARY.replace("日本".encode(), "日本".encode()[:-1]))
    with pytest.warns(IsrWarning, match="undecodable"):
        assert np.array_equal(load_embedding(file).vectors, MATRIX)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.vocab.txt", "a\r\nb\r\n"),
        ("vocab.txt", "a 50\nb 7\n"),
        ("m.vocab.json", json.dumps({"b": 1, "a": 0})),
        ("vocab.txt", "b\t1\na\t0"),
        ("vocab.txt", "2\nb 1\na 0"),
        ("vocab.txt", "1,b\n0,a"),
        ("vocab.txt", "id word\n1 a\n2 b"),
    ],
)
def test_a_matrix_finds_its_vocabulary(name, text, tmp_path):
    np.save(tmp_path / "m.npy", MATRIX[:2])
    with pytest.raises(IsrError, match="has no words"):
        load_embedding(tmp_path / "m.npy")
    (tmp_path / name).write_text(text)
    assert np.array_equal(load_embedding(tmp_path / "m.npy")["b"], MATRIX[1])


def test_numbers_that_are_parts_of_the_words_stay_in_them(tmp_path):
    np.save(tmp_path / "m.npy", MATRIX[:3])
    (tmp_path / "vocab.txt").write_text("Route 2\nRoute 0\nRoute 1")
    assert np.array_equal(load_embedding(tmp_path / "m.npy")[["Route 2", "Route 0", "Route 1"]], MATRIX[:3])
    (tmp_path / "vocab.txt").write_text("Apollo 11\nRoute 66\nArea 51")
    with pytest.raises(IsrError, match="parts of the words"):
        load_embedding(tmp_path / "m.npy")


def test_gensims_own_file_needs_the_flag(file):
    keyed_vectors(WordVectors(WORDS, MATRIX)).save(str(file), separately=["vectors"])
    with pytest.raises(IsrError, match="pickle.*--allow-pickle"):
        load_embedding(file)
    assert np.array_equal(load_embedding(file, allow_pickle=True).vectors, MATRIX)


def test_a_fasttext_model_gives_its_vocabulary(file):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([["he", "she", "man"]] * 5, vector_size=4, min_count=1, bucket=10, epochs=1, workers=1)
    save_facebook_model(model, str(file))
    np.testing.assert_allclose(load_embedding(file)["man"], model.wv["man"], atol=1e-6)


def test_an_earlier_output_is_not_taken_for_a_vocabulary(tmp_path):
    np.save(tmp_path / "m.npy", MATRIX)
    (tmp_path / "m.txt").write_bytes(CLEAN)
    (tmp_path / "vocab.txt").write_text("\n".join(f"w{n}" for n in range(100)))
    assert np.array_equal(load_embedding(tmp_path / "m.npy")["w7"], MATRIX[7])
    with (tmp_path / "m.npy").open("ab") as stream:
        np.save(stream, MATRIX)
    with pytest.raises(IsrError, match="more bytes follow the 100 rows"):
        load_embedding(tmp_path / "m.npy")


@pytest.mark.parametrize(
    "metadata", ["a\nb\nc\n", "Word\tFrequency\na\t9\nb\t7\nc\t7\n", "kind\tlabel\nx\ta\nx\tb\ny\tc"]
)
def test_tensorboards_pair_of_files(metadata, file, tmp_path):
    np.savetxt(file, MATRIX[:3], delimiter="\t")
    (tmp_path / "metadata.tsv").write_text(metadata)
    assert np.array_equal(load_embedding(file, vocab=tmp_path / "metadata.tsv")[["a", "b", "c"]], MATRIX[:3])


@pytest.mark.parametrize("key", ["ice cream", "vitamin c", "wine bar", "new york city", "São Paulo"])
@pytest.mark.parametrize("row", [12, 99])
def test_a_binary_key_may_hold_spaces(key, row, file):
    file.write_bytes(BINARY.replace(f"{WORDS[row]} ".encode(), f"{key} ".encode()))
    vectors = load_embedding(file)
    assert vectors.index_to_key[row] == key and np.array_equal(vectors.vectors, MATRIX)


@pytest.mark.parametrize("word", ["", " ", "<unk>"])
def test_an_empty_token_and_gloves_uncounted_last_row(word, file):
    file.write_bytes((b"100 5\n" if word == "<unk>" else b"101 5\n") + CLEAN + f"{word} 1 2 3 4 5\n".encode())
    assert load_embedding(file)[word].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "text",
    ['"V1" "V2" "V3"\n"he" 1 0 0.5\n"she" 0 1 2\n', "V1 V2 V3\nhe 1 0 0.5\nshe 0 1 2\n", "he,1,0,0.5,\nshe,0,1,2,\n"],
)
def test_a_table_from_r_and_lines_that_end_in_a_comma(text, file):
    file.write_text(text)
    vectors = load_embedding(file)
    assert vectors.index_to_key == ["he", "she"] and vectors.vectors.tolist() == [[1, 0, 0.5], [0, 1, 2]]
