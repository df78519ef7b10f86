"""Changes to a deck's items, each of which keeps its id."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cards.deck import Deck
from cards.errors import InputError
from cards.importing.limits import MAX_ITEMS
from cards.item import Item
from cards.matching import carry_ids

_DETAILS = {
    "lemma": "lemma",
    "tags": "tags",
    "quiz": "place in the quiz",
    "definition": "definition",
    "high_context": "telling sentence",
    "low_context": "vague sentence",
    "prompt_html": "prompt's markup",
    "answer_html": "answer's markup",
}


class Revision(NamedTuple):
    """One item, before and after a change."""

    before: Item
    after: Item

    @property
    def other_fields(self) -> list[str]:
        """What changed beside the prompt and the answers."""
        before, after = self
        details = [word for name, word in _DETAILS.items() if getattr(before, name) != getattr(after, name)]
        columns = dict(before.columns) | dict(after.columns)
        return details + [name for name in columns if before.cell(name) != after.cell(name)]


class Difference(NamedTuple):
    """How the items of one deck differ from those of an earlier one."""

    changed: list[Revision]
    new: list[Item]
    dropped: list[Item]

    def __str__(self) -> str:
        counts = [f"{len(items):,} {name}" for name, items in self._asdict().items() if items]
        return ", ".join(counts) or "no item changed"


def difference(before: Deck, after: Deck) -> Difference:
    was = {item.id: item for item in before.items}
    return Difference(
        changed=[Revision(was[item.id], item) for item in after.items if was.get(item.id, item) != item],
        new=[item for item in after.items if item.id not in was],
        dropped=[item for item in before.items if item.id not in after.position_of],
    )


def edit(
    deck: Deck, changes: Mapping[Item, Item | None], added: Iterable[Item], former: Iterable[Item] = ()
) -> Deck:
    """Replace items, or remove those that map to None. Others may have been edited in the meantime."""
    present = set(deck.items)
    for old, new in changes.items():
        is_done = new in present if new else old.id not in deck.position_of
        if old not in present and not is_done:
            raise InputError(f"“{old.prompt[:80]}” was changed while you were editing. Open the deck again.")
    kept = [
        new if new is old else replace(new, id=old.id, known_as=old.known_as)
        for old in deck.items
        if (new := changes.get(old, old))
    ]
    fresh = [item for item in added if item not in present]
    return _with_items(deck, [*kept, *carry_ids(kept, fresh, former, adding=True)])


def extend(deck: Deck, read: Sequence[Item], former: Iterable[Item] = ()) -> Deck:
    """Add a file's items. One that continues an item of the deck takes its place."""
    items = carry_ids(deck.items, read, former, adding=True)
    return _with_items(deck, list({item.id: item for item in (*deck.items, *items)}.values()))


def renew(deck: Deck, read: Sequence[Item], former: Iterable[Item] = ()) -> Deck:
    """Put a file's items in place of the deck's."""
    return replace(deck, items=carry_ids(deck.items, read, former))


def _with_items(deck: Deck, items: list[Item]) -> Deck:
    if not 1 <= len(items) <= MAX_ITEMS:
        raise InputError(f"A deck holds from 1 to {MAX_ITEMS:,} items, and this would leave {len(items):,}.")
    seen: set[str] = set()
    for item in items:
        if item.identity in seen:
            advice = "Make it one item, with | between its answers."
            raise InputError(f"The prompt “{item.prompt[:80]}” would be in the deck twice. {advice}")
        seen.add(item.identity)
    return replace(deck, items=tuple(items))
