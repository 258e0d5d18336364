"""Other authors' word lists, which are downloaded and not bundled."""

from isrlib.concepts import Concept, of_columns
from isrlib.concepts.list_files import read_tests
from isrlib.downloads import data_file, entries
from isrlib.files import PathLike


def desip_pairs(kind: str) -> list[tuple[str, str]]:
    """DeSIP's defining (`D`) or proxy (`P`) pairs. The files' numbers belong to another GloVe."""
    male, female = (
        [line.split(",")[0] for line in entries(f"desip/{kind}_{side}.csv")[1:]] for side in ("male", "female")
    )
    return list(zip(male, female, strict=True))


def suite(name: PathLike) -> dict[str, list[Concept]]:
    """Each test's targets and attributes: `caliskan` for the ten of Caliskan et al. (2017), or a JSON file of tests."""
    tests = read_tests(data_file("caliskan/weat.json") if name == "caliskan" else name)
    if name == "caliskan":  # the file misspells a word of the tenth test
        unpleasant = tests["10"][1].lists[1]
        unpleasant[unpleasant.index("failur")] = "failure"
    return {test: [of_columns(columns, test) for columns in pair] for test, pair in tests.items()}
