"""The groups of concepts in the paper's tables: each chapter's default."""

from isrlib.book.experiments.settings import group_key
from isrlib.concepts import bundled_index

BUNDLED = bundled_index()  # for each bundled concept: its label, lists and source
key = group_key  # what a group of concepts is called in a table

_GENDER = "gender-large"
_NAMES = "names-large"
_NATION = "nationality-large"
_PLEASANT = "pleasant-unpleasant-large"
_CAREER = "career-family-large"
_ACHIEVE = "achieve-anxious-large"

TABLE_1 = [["gender", "pleasant-unpleasant"]]
TABLE_3 = [
    ["gender", "career-family"],
    ["gender", "math-art"],
    ["gender", "science-art"],
    ["names", "career-family"],
    ["european-african-names", "pleasant-unpleasant"],
    ["flower-insect", "pleasant-unpleasant"],
    ["instrument-weapon", "pleasant-unpleasant"],
]
TABLE_4 = [
    [_GENDER, _PLEASANT],
    [_GENDER, _CAREER],
    [_NAMES, _PLEASANT],
    [_NAMES, _CAREER],
    [_GENDER, _NAMES],
    [_GENDER, _ACHIEVE],
    [_CAREER, _PLEASANT],
    [_CAREER, _ACHIEVE],
]
TABLE_7 = [[_GENDER, _PLEASANT], [_NAMES, _PLEASANT], [_PLEASANT, _GENDER], [_CAREER, _GENDER], [_ACHIEVE, _GENDER]]
THREE = [[_GENDER, _NATION, _PLEASANT], [_GENDER, _NAMES, _PLEASANT]]
FOUR_AND_FIVE = [[_GENDER, _NATION, _PLEASANT, _CAREER], [_GENDER, _NATION, _PLEASANT, _CAREER, _ACHIEVE]]
FIGURE_1 = [[_GENDER, _PLEASANT]]
APPENDIX_C = [["gender-downstream", "occupations-downstream"]]

# Not in the paper's pairwise tables, and not used while isr-calibrated was developed.
FRESH = [[_NATION, _PLEASANT], [_NATION, _CAREER], [_NATION, _ACHIEVE], [_NAMES, _ACHIEVE], [_ACHIEVE, _PLEASANT]]
