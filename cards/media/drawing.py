"""A cell as it stands on a page."""

import re

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from cards.cells import Cell
from cards.media.collecting import MediaFiles
from cards.media.formats import is_sound
from cards.media.naming import ELEMENT

FOR_ACCOUNTS = "/media/"


def drawn(cell: Cell, source: str | MediaFiles = FOR_ACCOUNTS) -> SafeString:
    """Its files are under the address `source`, or in a preview still wait there to be stored.

    A file's own name is never drawn, since it may be the answer.
    """
    if not cell.html:
        return escape(cell.text)

    def draw(found: re.Match[str]) -> str:
        return _element(found[1], _address(found[1], source))

    return mark_safe(ELEMENT.sub(draw, cell.html))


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
