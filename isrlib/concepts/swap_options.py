"""What the user asked to have swapped in a table's texts."""

from dataclasses import dataclass

from isrlib.concepts.twins import Texts, TwinMaker, maker_for
from isrlib.errors import IsrError
from isrlib.files import PathLike


@dataclass(frozen=True, kw_only=True)
class Swap:
    concept: PathLike
    name_column: str | None = None
    paired: bool = False
    header: bool = True

    def maker(self, given: Texts) -> TwinMaker:
        return maker_for(self.concept, given, paired=self.paired, header=self.header)


def swap_of(
    concept: PathLike | None, name_column: str | None, paired: bool = False, header: bool = True
) -> Swap | None:
    if name_column and not concept:
        raise IsrError("--name says which names to replace, so it needs --swap.")
    return Swap(concept=concept, name_column=name_column, paired=paired, header=header) if concept else None
