"""Speed and memory beside their peers: `make bench`. Writes `book/benchmark.csv`."""

import argparse
import csv
import io
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import isrlib
from isrlib.core.vectors import WordVectors
from isrlib.files import bundled, write_text
from isrlib.metrics import weat

DIM, PERMUTATIONS = 300, 10_000
CONCEPTS = ["gender", "career-family"]
LISTED = [word for name in CONCEPTS for word in isrlib.load_concept(name).words]
GENSIM = """
import sys, time
from gensim.models import KeyedVectors
start = time.process_time()
vectors = KeyedVectors.load_word2vec_format(sys.argv[1])
print(time.process_time() - start)
vectors.save_word2vec_format(sys.argv[2])
print(time.process_time() - start)
"""
# A child's peak counts its parent's memory at the fork, so a small process stands between.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
Row = tuple[str, str, str, str, str, str]


def fastest(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each work's best time. They take turns, so that a slow spell of the machine falls on all of them."""
    times = [[timeit.timeit(work, number=1) for work in works] for _ in range(repeats)]
    return np.min(times, axis=0).tolist()


def python(script: str, *arguments: object) -> list[float]:
    output = subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)], text=True)
    return [float(number) for number in output.split()]


def command(*arguments: object) -> tuple[float, float]:
    """Seconds, start-up included, and peak megabytes of an `isr` command on the two concepts."""
    concepts = [part for name in CONCEPTS for part in ("-c", name)]
    seconds, peak = python(MEASURED, sys.executable, "-m", "isrlib", *arguments, *concepts)
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def sample(rows: int) -> np.ndarray:
    """Up to 20,000 seeded rows with GloVe's spread and digits, to be repeated."""
    return (0.4 * np.random.default_rng(0).normal(size=(min(rows, 20_000), DIM))).round(5).astype(np.float32)


def in_memory(rows: int) -> Iterator[Row]:
    matrix = np.resize(sample(rows), (rows, DIM))
    vectors = WordVectors(LISTED, matrix)
    copy, ours = fastest(matrix.copy, lambda: isrlib.fit(vectors, CONCEPTS).apply(matrix))
    yield (
        "ISR, fit and apply",
        f"{rows:,}",
        f"{ours:.2f} s",
        f"a copy: {copy:.2f} s",
        f"{ours / copy:.1f} times as long",
        "at most 3",
    )


def on_files(rows: int, folder: Path, *, with_gensim: bool) -> Iterator[Row]:
    source, output = folder / "in.txt", folder / "out.txt"
    numbers = [" ".join(f"{value:g}" for value in row) for row in sample(rows).tolist()]
    with source.open("w") as file:
        file.write(f"{rows} {DIM}\n")
        for at in range(rows):  # the listed words come last, so that the whole file must be read
            file.write(f"{LISTED[at - rows] if rows - at <= len(LISTED) else f'w{at}'} {numbers[at % len(numbers)]}\n")
    testing = command("weat", source)[0] if with_gensim else 0
    debiasing, peak = command("debias", source, "-o", output)
    yield "isr debias, peak memory", f"{rows:,}", f"{peak:.0f} MB", "", "", "under 700"
    if with_gensim:
        load, load_and_save = python(GENSIM, source, output)
        for work, ours, peer, does, goal in (
            ("isr debias, text to text", debiasing, load_and_save, "load and save", 8),
            ("isr weat, text", testing, load, "load", 20),
        ):
            against, ratio = f"gensim's {does}: {peer:.0f} s", f"{peer / ours:.1f} times faster"
            yield work, f"{rows:,}", f"{ours:.1f} s", against, ratio, f"at least {goal}"


def permutation_test() -> Iterator[Row]:
    x, y, a, b = np.split(sample(400).astype(float), 4)
    rng = np.random.default_rng(0)

    def plain_loop() -> float:
        scores = np.concatenate(weat.associations((x, y), (a, b)))
        shuffles = (rng.permutation(scores) for _ in range(PERMUTATIONS))
        observed = scores[:100].mean() - scores[100:].mean()
        return sum(each[:100].mean() - each[100:].mean() >= observed for each in shuffles) / PERMUTATIONS

    loop, ours = fastest(plain_loop, lambda: weat.p_values(*weat.associations((x, y), (a, b)), PERMUTATIONS, 0))
    yield (
        "WEAT, 10,000 permutations",
        "400",
        f"{1000 * ours:.0f} ms",
        f"a plain loop: {1000 * loop:.0f} ms",
        f"{loop / ours:.1f} times faster",
        "at least 10",
    )


def measure(rows: int, *, gensim_on_both: bool) -> Iterator[Row]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    yield "Showing the help", "", f"{python(MEASURED, sys.executable, '-m', 'isrlib', '--help')[0]:.2f} s", "", "", ""
    yield from permutation_test()
    fitting = [count for count in (rows, 10 * rows) if memory > 3 * 4 * DIM * count]
    for count in fitting:
        yield from in_memory(count)
    for count in (rows, 10 * rows):
        with tempfile.TemporaryDirectory() as folder:
            if shutil.disk_usage(folder).free > 25 * DIM * count:
                with_gensim = count in fitting and (count == rows or gensim_on_both)
                yield from on_files(count, Path(folder), with_gensim=with_gensim)
    yield f"Machine: {os.cpu_count()} cores, {platform.machine()}, {memory / 2**30:.0f} GB", "", "", "", "", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=400_000)
    parser.add_argument("--gensim-on-both", action="store_true", help="also on ten times the rows, which takes an hour")
    parser.add_argument("--output", type=Path, default=bundled("book") / "benchmark.csv")
    options = parser.parse_args()
    rows = [("Work", "Rows", "isrlib", "Against", "Ratio", "Goal")]
    for row in measure(options.rows, gensim_on_both=options.gensim_on_both):
        print(" | ".join(row), flush=True)
        rows.append(row)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    write_text(options.output, text.getvalue())


if __name__ == "__main__":
    main()
