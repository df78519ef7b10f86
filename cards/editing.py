"""Changes to a deck's items, each of which keeps its id."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cards.deck import Deck, Item
from cards.errors import InputError
from cards.importing.limits import MAX_ITEMS
from cards.matching import carry_ids


class Difference(NamedTuple):
    added: int
    changed: int
    removed: int

    def __str__(self) -> str:
        counts = [f"{count:,} {name}" for name, count in self._asdict().items() if count]
        return ", ".join(counts) or "the same items"


def difference(before: Deck, after: Deck) -> Difference:
    kept = [item for item in after.items if item.prompt in before.index_of]
    changed = sum(item != before.items[before.index_of[item.prompt]] for item in kept)
    return Difference(len(after.items) - len(kept), changed, len(before.items) - len(kept))


def edit(deck: Deck, changes: Mapping[Item, Item | None], added: Iterable[Item]) -> Deck:
    """Replace items, or remove those that map to None. Others may have been edited in the meantime."""
    present = set(deck.items)
    for old, new in changes.items():
        is_done = new in present if new else old.prompt not in deck.index_of
        if old not in present and not is_done:
            raise InputError(f"“{old.prompt[:80]}” was changed while you were editing. Open the deck again.")
    kept = [
        replace(new, id=old.id, known_as=old.known_as) for old in deck.items if (new := changes.get(old, old))
    ]
    return _with_items(deck, [*kept, *(item for item in added if item not in present)])


def extend(deck: Deck, read: Sequence[Item], former: Iterable[Item] = ()) -> Deck:
    """Add a file's items. One that continues an item of the deck takes its place."""
    items = carry_ids(deck.items, read, former, adding=True)
    return _with_items(deck, list({item.id: item for item in (*deck.items, *items)}.values()))


def renew(deck: Deck, read: Sequence[Item], former: Iterable[Item] = ()) -> Deck:
    """Put a file's items in place of the deck's."""
    return replace(deck, items=carry_ids(deck.items, read, former))


def _identity(item: Item) -> str:
    return unicodedata.normalize("NFC", item.prompt)


def _with_items(deck: Deck, items: list[Item]) -> Deck:
    if not 1 <= len(items) <= MAX_ITEMS:
        raise InputError(f"A deck holds from 1 to {MAX_ITEMS:,} items, and this would leave {len(items):,}.")
    seen: set[str] = set()
    for item in items:
        if _identity(item) in seen:
            advice = "Make it one item, with | between its answers."
            raise InputError(f"The prompt “{item.prompt[:80]}” would be in the deck twice. {advice}")
        seen.add(_identity(item))
    return replace(deck, items=tuple(items))
