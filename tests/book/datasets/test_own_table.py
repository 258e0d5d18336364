"""What the chapters' one reader of tables refuses. Their own tests give it good tables."""

import pytest

from isrlib import IsrError
from isrlib.book import datasets


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"group": "", "task": "job", "vector": "v"}, "the parameter group"),
        ({"group": "sex", "task": "", "vector": "v"}, "the parameter task"),
        ({"group": "sex", "task": "sex", "vector": "v"}, "both sex"),
        ({"group": "sex", "queries": "", "vector": "v"}, "the parameter queries"),
        ({"queries": "jobs.txt", "text": ""}, "holds the texts"),
    ],
)
def test_a_parameter_that_the_reader_must_mend_is_named(given, message):
    with pytest.raises(IsrError, match=message):
        datasets.own_table("people.csv", **given)
