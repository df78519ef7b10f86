"""The decks that a process keeps loaded."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock

from cards.deck import Deck

_ITEM_BYTES = 600  # a rough estimate of an item's objects, and its places in the deck's look-up tables


class DeckCache:
    """The most recently used decks that fit in `room` bytes, and always the last one."""

    def __init__(self, room: int) -> None:
        self._room, self._lock = room, Lock()
        self._kept: OrderedDict[str, tuple[Deck, int]] = OrderedDict()

    def get(self, key: str, load: Callable[[str], Deck]) -> Deck:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
        deck = load(key)
        size = sum(_ITEM_BYTES + len(repr(item)) for item in deck.items)
        with self._lock:
            self._kept[key] = deck, size
            total = sum(size for _, size in self._kept.values())
            while total > self._room and len(self._kept) > 1:
                total -= self._kept.popitem(last=False)[1][1]
        return deck
