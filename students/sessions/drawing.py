"""An item as the card page draws it."""

from typing import NamedTuple

from django.utils.safestring import SafeString

from cards import faces
from cards.blocks.scenes import Scene
from cards.blocks.trials import Step
from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from cards.media.drawing import drawn
from students.models import Session


class DrawnCell(NamedTuple):
    """A cell, ready for a page.

    Attributes:
        size: The class that sets its text.
        medium: "text", or for a cell without words "picture" or "sound".
    """

    html: SafeString
    size: str
    medium: str


class DrawnItem:
    """Each part is drawn only if a template asks for it."""

    def __init__(self, session: Session, deck: Deck, item: Item) -> None:
        self.session, self.deck, self.item = session, deck, item

    @property
    def prompt(self) -> DrawnCell:
        return self._draw(self.item.cell("prompt"))

    @property
    def answer(self) -> DrawnCell:
        return self._draw(self.item.cell("answer"))

    @property
    def as_option(self) -> DrawnCell:
        return self._draw(faces.as_option(self.item))

    @property
    def with_prompt(self) -> list[DrawnCell]:
        return [self._draw(cell) for _, cell in faces.beside(self.item, self.deck.with_prompt)]

    @property
    def after_answer(self) -> list[DrawnCell]:
        return [self._draw(cell) for _, cell in faces.after_answer(self.deck, self.item)]

    def in_step(self, scene: Scene, step: Step) -> list[DrawnCell]:
        cells = [Cell(step.text), *map(scene.cell, step.show)]
        return [self._draw(cell) for cell in cells if cell != Cell()]

    def _draw(self, cell: Cell) -> DrawnCell:
        html = drawn(cell, self.session.media_path) if cell.html else drawn(cell)
        return DrawnCell(html, faces.size(cell), cell.medium)
