"""The columns that differ from log to log: factors, a condition's values, a deck's columns, and any others.

Each name begins with its source, as no fixed column's does, so none can take another's place.
"""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable
from functools import cache, lru_cache
from hashlib import sha256

from cards.deck import Deck

FACTOR, CONDITION, ITEM, OTHER = SOURCES = ("factor", "condition", "item", "other")
LONGEST_NAME = 64  # SPSS's limit
_OWN = re.compile(rf"(?:{'|'.join(SOURCES)})_[a-z0-9_]+")
_HASH_DIGITS, _ITEMS_REMEMBERED = 6, 4096  # chosen by judgement


@lru_cache(maxsize=4096)
def column_name(source: str, heading: str) -> str:
    """In lower-case ASCII, which R and spreadsheets leave as it is. A hash stands for what that loses."""
    plain = unicodedata.normalize("NFKD", heading.casefold())
    words = re.findall("[a-z0-9]+", "".join(each for each in plain if not unicodedata.combining(each)))
    name = "_".join([source, *words])
    is_whole = words and all(each.isascii() for each in plain if each.isalnum())
    if is_whole and len(name) <= LONGEST_NAME:
        return name
    return f"{name[: LONGEST_NAME - _HASH_DIGITS - 1]}_{_digest(heading)}"


def column_names(source: str, headings: Iterable[str], taken: Container[str] = ()) -> dict[str, str]:
    """From each name to its heading. Of `size` and `Size!`, the later ends in a hash."""
    names: dict[str, str] = {}
    for heading in dict.fromkeys(headings):
        name = column_name(source, heading)
        if name in names or name in taken:
            name = column_name(source, f"{heading} {_digest(heading)}")
        names[name] = heading
    return names


def kept_names(headings: Iterable[str]) -> dict[str, str]:
    """For a file's columns that mean nothing here. Those that an export named keep their names."""
    headings = list(headings)
    own = {each: each for each in headings if _OWN.fullmatch(each) and len(each) <= LONGEST_NAME}
    return own | column_names(OTHER, (each for each in headings if each not in own), own)


def item_columns(deck: Deck) -> dict[str, str]:
    """With its own sides, since a card may have shown others."""
    return column_names(ITEM, deck.columns)


def cached_item_cells(load: Callable[[int], Deck]) -> Callable[[int, str], dict[str, str]]:
    """Gives an item's cells by column name, from a deck's version and the item's id. A page has none."""
    columns = cache(lambda version: item_columns(load(version)))

    @lru_cache(maxsize=_ITEMS_REMEMBERED)
    def cells(version: int, item_id: str) -> dict[str, str]:
        deck = load(version)
        if item_id not in deck.position_of:
            return {}
        item = deck.items[deck.position_of[item_id]]
        return {name: item.cell(heading).text for name, heading in columns(version).items()}

    return cells


def _digest(heading: str) -> str:
    return sha256(heading.encode()).hexdigest()[:_HASH_DIGITS]
