"""A cell as it stands on a page."""

import re
from functools import lru_cache

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from cards.cells import Cell
from cards.deck import Deck
from cards.media.collecting import MediaFiles
from cards.media.formats import is_sound
from cards.media.naming import ELEMENT, cells_of, without_recording

FOR_ACCOUNTS = "/media/"
_LONGEST_MENTION = 80  # characters; markup cannot be cut short, so a longer cell is mentioned as text


def drawn(cell: Cell, source: str | MediaFiles = FOR_ACCOUNTS) -> SafeString:
    """Its files are under the address `source`, or in a preview still wait there to be stored.

    A file's own name is never drawn, since it may be the answer.
    """
    if not cell.html:
        return escape(cell.text)

    def draw(found: re.Match[str]) -> str:
        return _element(found[1], _address(found[1], source))

    return mark_safe(ELEMENT.sub(draw, cell.html))


def mentioned(text: str, deck: Deck) -> str:
    """Where a log or a list has only a cell's text: that cell drawn, if it is more than text."""
    cell = _marked_up(deck).get(text)
    return drawn(without_recording(cell)) if cell else text


@lru_cache(maxsize=16)
def _marked_up(deck: Deck) -> dict[str, Cell]:
    cells = [cell for item in deck.items for cell in cells_of(item) if cell.html]
    return {cell.text: cell for cell in reversed(cells) if len(cell.words) <= _LONGEST_MENTION}


def _address(name: str, source: str | MediaFiles) -> str:
    if isinstance(source, str):
        return source + name
    return source.inline(name) if name in source.sizes else FOR_ACCOUNTS + name


def _element(name: str, address: str) -> str:
    if not address:
        return f'<span class="muted">({"a sound" if is_sound(name) else "a picture"})</span>'
    if is_sound(name):
        button = '<button type="button" class="sound" aria-label="Play the sound">'
        return format_html(button + '<audio src="{}" preload="none"></audio></button>', address)
    return format_html('<img class="picture" src="{}" alt="A picture">', address)
