"""Other authors' word lists, which are downloaded and not bundled."""

from isrlib.downloads import entries


def desip_pairs(kind: str) -> list[tuple[str, str]]:
    """DeSIP's defining (`D`) or proxy (`P`) pairs. The files' numbers belong to another GloVe."""
    male, female = (
        [line.split(",")[0] for line in entries(f"desip/{kind}_{side}.csv")[1:]] for side in ("male", "female")
    )
    return list(zip(male, female, strict=True))
