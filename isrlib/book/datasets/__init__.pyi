from .own import own_table as own_table
from .paths import file as file
from .word_cases import case as case
from .words import vectors as vectors
