"""Tagged sentences in CoNLL format: a token and its tags on each line, a blank line after each sentence."""

import pandas as pd

from isrlib.errors import IsrError
from isrlib.files import PathLike
from isrlib.text_files import read_lines


def read_conll(path: PathLike) -> pd.DataFrame:
    """A row for each token, under its sentence's number. CoNLL-U gives the word and its universal tag."""
    lines = pd.Series(read_lines(path)).str.strip(" \t")
    is_break = lines.eq("") | lines.str.startswith("-DOCSTART-")
    lines = lines[~is_break]
    if lines.empty:
        raise IsrError(f"{path} holds no sentences. Give a token and its tags on each line.")

    is_universal = lines.str.match(r"1(?:\t[^\t]*){9}$").any()
    if is_universal:
        is_word = ~lines.str.match(r"(?:#|\d+[-.]\d+\t)")
        rows = lines[is_word].str.split("\t")
        width = 10
    else:
        rows = lines.str.split("[ \t]+")
        width = max(2, rows.map(len).mode()[0])
    for at, row in rows.items():
        if len(row) != width:
            raise IsrError(
                f"{path}, line {at + 1}: {len(row)} columns where {width} belong. "
                "Give each token all its tags, and no spaces inside a token."
            )
    tokens = pd.DataFrame(rows.tolist(), index=is_break.cumsum()[rows.index])
    return tokens[[1, 3]] if is_universal else tokens
