"""A fault of a design, and where in the design it stands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cards.blocks.parts import Block
from cards.settings import Place
from studies.itinerary import Occasion
from studies.schema import Design


class Finding(NamedTuple):
    """The `place` in the document where it is mended, and a `text` that can be read without that."""

    place: Place
    text: str


class Located(NamedTuple):
    """A block: its `place` in the document, `path` and `title`, and those `around` it, outermost first."""

    place: Place
    path: str
    title: str
    block: Block
    around: tuple[Block, ...]

    @property
    def role(self) -> str:
        return next((each.role for each in (self.block, *reversed(self.around)) if each.role), "")


def visit_place(design: Design, occasion: Occasion) -> Place:
    return "visits", [each.name for each in design.visits].index(occasion.visit.name)


def located(design: Design, occasion: Occasion) -> Iterator[Located]:
    """The blocks that run, in the order listed."""
    of_visit = f" of {occasion.visit.name}" if len(design.visits) > 1 else ""

    def among(blocks: Sequence[Block], place: Place, around: tuple[Block, ...]) -> Iterator[Located]:
        for index, block in enumerate(blocks):
            if block.when:
                path, own = ".".join(each.name for each in (*around, block)), (*place, "blocks", index)
                yield Located(own, path, f"The block {path}{of_visit}", block, around)
                yield from among(block.blocks, own, (*around, block))

    return among(occasion.visit.blocks, visit_place(design, occasion), ())
