"""Which cells a card shows, on the page and over the API alike."""

from cards.cells import Cell
from cards.deck import Deck
from cards.item import Item
from cards.media.naming import without_recording

# Text longer than these, in characters, is set smaller, to fit a phone. Prose is also flush, and scrolls.
_SIZES = ((140, "prose"), (40, "long"), (16, "medium"))


def size(cell: Cell) -> str:
    return next((name for least, name in _SIZES if len(cell.words) > least), "")


def beside(item: Item, columns: tuple[str, ...]) -> list[tuple[str, Cell]]:
    """Those of these columns that add something: a word in kana is its own reading."""
    shown = [Cell(), item.cell("prompt"), item.cell("answer")] if columns else []
    found = []
    for name in columns:
        if (cell := item.cell(name)) not in shown:
            shown.append(cell)
            found.append((name, cell))
    return found


def as_option(item: Item) -> Cell:
    """Words are offered without their recording, which the prompt may share."""
    return without_recording(item.cell("answer"))


def after_answer(deck: Deck, item: Item) -> list[tuple[str, Cell]]:
    return beside(item, tuple(name for name in deck.after_answer if name not in deck.with_prompt))
