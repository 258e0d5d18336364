import json
import os
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

import isrlib
from tests.helpers import isr


def read(file):
    return KeyedVectors.load_word2vec_format(str(file), binary=file.suffix == ".bin").vectors


def test_weat_prints_one_object_and_warns_apart(files, toy):
    folder, concepts = files
    (folder / "a.txt").write_text((folder / "a.txt").read_text().upper() + "\nw1999")
    done = isr("weat", folder / "vectors.txt", *concepts, "--json")
    result, expected = json.loads(done.stdout), isrlib.weat(toy[0], *toy[1])
    for name in ("effect_size", "p_value", "p_value_two_sided"):
        assert result[name] == pytest.approx(getattr(expected, name))
    assert result["missing"] == ["w1999"]
    assert "w1999 is missing; did you mean w199" in done.stderr


def test_debias_then_apply_then_invert(files, toy):
    folder, concepts = files
    done = isr(
        "debias",
        "vectors.txt",
        *concepts,
        "-o",
        "out.txt",
        "--save-transform",
        "map.npz",
        "--iterations",
        12,
        cwd=folder,
    )
    assert "0.000" in done.stdout and done.stderr == ""
    np.testing.assert_allclose(
        read(folder / "out.txt"), isrlib.fit(*toy, iterations=12).apply(toy[0].vectors), atol=1e-6
    )
    isr("apply", "map.npz", "vectors.txt", "-o", "again.bin", cwd=folder, check=True)
    isr("apply", "map.npz", "out.txt", "-o", "back.txt", "--inverse", cwd=folder, check=True)
    assert np.array_equal(read(folder / "again.bin"), read(folder / "out.txt"))
    np.testing.assert_allclose(read(folder / "back.txt"), toy[0].vectors, atol=1e-5)


def test_pairs_axes_and_single_lists_reach_the_library(files, toy):
    folder, concepts = files
    isr("debias", "vectors.txt", *concepts, "-o", "hd.txt", "--method", "hd", "--paired", cwd=folder, check=True)
    np.testing.assert_allclose(read(folder / "hd.txt"), isrlib.fit(*toy, "hd").apply(toy[0]).vectors, atol=1e-6)
    done = isr(
        "debias", "vectors.txt", *concepts[:2], "-c", "c.txt", "-o", "less.txt", "--drop-axis", "a/b", cwd=folder
    )
    assert "Coordinate 0: c" in done.stdout and read(folder / "less.txt").shape[1] == 19


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("weat vectors.txt -c empty.txt,b.txt -c c.txt,d.txt", "empty.txt has an empty list"),
        ("weat vectors.txt -c gender -c c.txt,d.txt", "Too few words"),
        ("weat vectors.txt -c a.txt,b.txt -c a.txt,b.txt", "same concept"),
        ("weat vectors.txt -c a.txt,b.txt -c c.txt", "c has one"),
        ("weat absent.txt -c a.txt,b.txt -c c.txt,d.txt", "absent.txt does not exist"),
        ("debias vectors.txt -c a.txt,b.txt -c c.txt,d.txt -o link.txt", "would replace vectors.txt"),
        ("debias vectors.txt -c a.txt,b.txt -c c.txt,d.txt -o a.txt", "would replace a.txt"),
        ("debias vectors.txt -c a.txt,b.txt -c c.txt,d.txt -o out.xyz", "which format"),
        ("apply map.npz small.txt -o out.txt", "20 dimensions, but these have 2"),
        ("apply vectors.txt map.npz -o out.txt", "not a saved transform"),
        ("run weat -p sede 1 -o out.ipynb", "no parameter 'sede'. Did you mean seed"),
        ("run wet -o out.ipynb", "Did you mean weat"),
        ("book -p size huge -o site", "choose one of: test"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(files, toy, command, message):
    folder, _ = files
    (folder / "empty.txt").touch()
    (folder / "small.txt").write_text("he 1.0 2.0\n")
    os.link(folder / "vectors.txt", folder / "link.txt")
    isrlib.fit(*toy).save(folder / "map.npz")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    done = isr(*command.split(), cwd=folder)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "isrlib", "--help"], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and "debias" in done.stdout
    assert not imported & {"torch", "gensim", "pandas", "seaborn", "numpy"}
