"""A part is an item filter, as a study's block has, with a label."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cards.blocks.filters import PLACE, ByColumn, Columns, texts
from cards.blocks.parts import Selection
from cards.deck import Deck
from cards.errors import InputError
from cards.ids import ID_COLUMN
from cards.questions import span
from cards.settings import MOST_LINES, read, written
from cards.text import UNSTORABLE

FORMAT = 1
LONGEST_LABEL = 120
LONGEST_VALUE = 8000  # characters in a form; the most ids take 4,200
MOST_IDS = MOST_LINES
WHOLE = "The whole deck"
_MOST_KEYS = 5
_UNREADABLE = "That is not a part of a deck. Choose one from the list."


@dataclass(frozen=True)
class Part:
    """`Part()` is the whole deck. Two parts are equal when their filters are.

    It follows the deck's edits: a tag takes in the items that gain it, and an id stays with its item.

    Attributes:
        items: What a `Block` takes as its `items`.
    """

    items: ByColumn = field(default_factory=dict)
    label: str = field(default=WHOLE, compare=False)

    def __post_init__(self) -> None:
        checked = read(Selection, {"items": self.items}).items
        if not isinstance(checked, dict) or len(checked) > _MOST_KEYS:
            raise InputError(_UNREADABLE)
        if not isinstance(self.label, str) or not self.label or UNSTORABLE.search(self.label):
            raise InputError(_UNREADABLE)
        if () in checked.values():
            raise InputError("A part needs at least one item.")
        for each in texts(checked.get(PLACE, ())):
            span(each)
        label = self.label if len(self.label) <= LONGEST_LABEL else f"{self.label[: LONGEST_LABEL - 1]}…"
        vars(self).update(items=checked, label=label)

    def __hash__(self) -> int:
        return hash(frozenset(self.items.items()))

    @classmethod
    def of_items(cls, ids: Iterable[str], label: str) -> "Part":
        """Of 1 to `MOST_IDS` items. The label should hold no count, since some may be deleted."""
        return cls({ID_COLUMN: tuple(sorted(set(ids)))}, label)

    @classmethod
    def of_range(cls, first: int, last: int) -> "Part":
        """Counted from 1 as the deck is listed, whichever way it is asked."""
        if not 1 <= first <= last:
            raise InputError("A range begins at item 1 or later, and does not end before it begins.")
        label = f"Items {first:,} to {last:,}" if first < last else f"Item {first:,}"
        return cls({PLACE: f"{first}..{last}"}, label)

    @property
    def is_whole(self) -> bool:
        return not self.items

    def positions(self, deck: Deck, among: Sequence[int] | None = None) -> list[int]:
        """In the deck as it faces. Items that are kept for a quiz are left out, unless they are `among`."""
        return list(Columns(deck, {}).matching(deck.training if among is None else among, self.items))

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "label": self.label, "items": written(self.items)}

    @classmethod
    def from_json(cls, stored: object) -> "Part":
        """An empty table is the whole deck."""
        if stored == {}:
            return cls()
        if not isinstance(stored, dict) or stored.get("format") != FORMAT or "items" not in stored:
            raise InputError(_UNREADABLE)
        return cls(stored["items"], stored.get("label", ""))

    @property
    def value(self) -> str:
        """For a form or an address. Empty for the whole deck."""
        return "" if self.is_whole else json.dumps(self.to_json(), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_value(cls, value: str) -> "Part":
        if len(value) > LONGEST_VALUE:
            raise InputError(_UNREADABLE)
        try:
            stored = json.loads(value or "{}")
        except (ValueError, RecursionError):
            raise InputError(_UNREADABLE) from None
        return cls.from_json(stored)
