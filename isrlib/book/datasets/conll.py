"""Tagged sentences in CoNLL format: a token and its tags on each line, a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Sequence

from isrlib.downloads import data_file
from isrlib.errors import IsrError
from isrlib.files import PathLike
from isrlib.text_files import read_lines

Sentence = list[list[str]]  # a row of columns for each token


def read_conll(path: PathLike) -> list[Sentence]:
    """Read columns separated by spaces or tabs. CoNLL-U gives the word and its universal tag."""
    lines = [line.strip(" \t") for line in read_lines(path)]
    universal = any(re.match(r"1(\t[^\t]*){9}$", line) for line in lines[:200])
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(lines, 1):
        skipped = universal and re.match(r"#|\d+[-.]\d+\t", line)
        if line.startswith("-DOCSTART-") or not line:
            rows[number] = []
        elif not skipped:
            rows[number] = re.split("\t" if universal else "[ \t]+", line)
    widths = Counter(len(row) for row in rows.values() if row)
    if not widths:
        raise IsrError(f"{path} holds no sentences. Give a token and its tags on each line.")
    commonest, _ = widths.most_common(1)[0]
    width = 10 if universal else max(2, commonest)
    sentences: list[Sentence] = [[]]
    for number, row in rows.items():
        if not row:
            sentences.append([])
        elif len(row) != width:
            raise IsrError(
                f"{path}, line {number}: {len(row)} columns where {width} belong. "
                "Give each token all its tags, and no spaces inside a token."
            )
        else:
            sentences[-1].append([row[1], row[3]] if universal else row)
    return [sentence for sentence in sentences if sentence]


def read_parts(files: Sequence[str]) -> list[list[Sentence]]:
    """Training, development and test sentences: of these three files, or with none of CoNLL-2003."""
    if len(files) not in (0, 3):
        raise IsrError(f"files lists {len(files)} paths. Give three: training, development and test.")
    paths = files or [str(data_file(f"conll2003/{part}.txt")) for part in ("train", "valid", "test")]
    parts = [read_conll(path) for path in paths]
    widths = [len(sentences[0][0]) for sentences in parts]
    for path, width in zip(paths, widths, strict=True):
        if width != widths[0]:
            raise IsrError(f"{path} has {width} columns and {paths[0]} has {widths[0]}. Make them agree.")
    return parts
