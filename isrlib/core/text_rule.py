"""What a method does to a document that needs its text, and not only its vector."""

from dataclasses import dataclass

from isrlib.core.geometry import unit
from isrlib.core.vectors import Floats

SWAPPED, NAMELESS = "swapped", "nameless"  # the kinds of text that may go with a document: its companion


@dataclass(frozen=True, eq=False)
class TextRule:
    """A document is made from its own vector and its companion's. The transform's steps are then for the queries."""

    companion: str
    axis: Floats | None = None  # for a swapped companion: the unit direction between the two sides

    def documents(self, rows: Floats, companions: Floats) -> Floats:
        """A nameless text stands for the document. With a swapped one, all that they differ in goes onto the axis."""
        if self.axis is None:
            return companions
        axis = self.axis.astype(rows.dtype)
        own, twin = unit(rows), unit(companions)
        middle, half = (own + twin) / 2, (own - twin) / 2
        shared = unit(middle - (middle @ axis)[..., None] * axis)
        return unit(shared + (half @ axis)[..., None] * axis)
