"""How a cell's markup names its files."""

import re
from collections.abc import Iterator

from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from cards.media.formats import STORED_NAME, is_sound

# Sanitised markup has no other `<` than those of its tags, so text cannot pass for one of these.
ELEMENT = re.compile(rf'<(?:img|audio)\b[^>]*? src="({STORED_NAME.pattern})"[^>]*>(?:</audio>)?')
_SOUND = re.compile(r"<audio\b[^>]*></audio>")


def element(stored_name: str) -> str:
    return f'<audio src="{stored_name}"></audio>' if is_sound(stored_name) else f'<img src="{stored_name}">'


def without_recording(cell: Cell) -> Cell:
    """A cell that has no words keeps it."""
    return Cell(cell.text, _SOUND.sub("", cell.html)) if cell.html and cell.words else cell


def names_in(html: str) -> list[str]:
    return ELEMENT.findall(html)


def cells_of(item: Item) -> Iterator[Cell]:
    yield from (item.cell("prompt"), item.cell("answer"))
    yield from (cell for _, cell in item.columns)


def files_of(*items: Item) -> list[str]:
    """The stored names that these items use, each once, in order."""
    found = (name for item in items for cell in cells_of(item) if cell.html for name in names_in(cell.html))
    return list(dict.fromkeys(found))


def files_in(deck: Deck) -> list[str]:
    return files_of(*deck.items)
