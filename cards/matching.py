"""Recognising a deck's items in a file that is imported over it, so that they keep their ids."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from cards.ids import free_id, id_from
from cards.item import Item
from cards.text import normalise

_Key = Callable[[Item], Hashable]
_NUMBER = re.compile(r" \(\d+\)$")
_ALIKE = 0.75  # difflib's ratio for one wrong letter in four
# Items with one answer; comparing them takes time in the square of this; chosen by judgement.
_MOST_COMPARED = 20
_COMPARED_LETTERS = 60  # chosen by judgement


def carry_ids(
    current: Sequence[Item], read: Sequence[Item], former: Iterable[Item] = (), *, adding: bool = False
) -> tuple[Item, ...]:
    """`read`, each with the id of the item that it continues, or else an id that no current item has.

    `former` holds the items of earlier versions, oldest first, and is read only if something is new.
    When `adding` to a deck, a known answer under a new prompt is taken for a synonym rather than
    a correction, unless the file repeats at least half of the deck.
    """
    pairs = _Pairs(current, read)
    pairs.match_by_name()
    if not adding or 2 * len(pairs.ids) >= len(current):
        pairs.match(lambda old: (old.prompt, old.answer), lambda new: (new.answer, new.prompt))
        pairs.match_by_answer()
    taken = {item.id for item in current}
    if pairs.new:
        dropped = {item.id: item for item in former if item.id not in taken}
        pairs.old = dict(reversed(dropped.items()))
        pairs.match_by_name()
    taken.update(item.id for item in pairs.ids.values())
    return tuple(_identified(item, pairs.ids.get(index), taken) for index, item in enumerate(read))


def _identified(item: Item, earlier: Item | None, taken: set[str]) -> Item:
    if earlier:
        known_as = _declared(item) if item.id != earlier.id else ""
        return replace(item, id=earlier.id, known_as=known_as or earlier.known_as)
    if item.id and item.id not in taken:
        taken.add(item.id)
        return item
    return replace(item, id=free_id(item.prompt, taken))


def _declared(item: Item) -> str:
    """An id that was made from the prompt says no more than the prompt does."""
    return item.id if item.id != id_from(item.prompt) else ""


def _answer(item: Item) -> str:
    return normalise(item.answer)


class _Pairs:
    """A matching of a file's items to a deck's, under way.

    Attributes:
        old: The deck's items that are still unpaired, by id.
        new: The file's, by index.
        ids: From an index in the file to the item that it continues.
    """

    def __init__(self, current: Sequence[Item], read: Sequence[Item]) -> None:
        self._sides = current, read
        self.old = {item.id: item for item in current}
        self.new = dict(enumerate(read))
        self.ids: dict[int, Item] = {}

    def match_by_name(self) -> None:
        # Before ids, which a spreadsheet leaves behind when only some of its columns are sorted.
        self.match(lambda item: (item.prompt, item.answer))
        self.match(lambda old: old.id, _declared)
        self.match(lambda old: old.known_as, _declared)
        # When "banco" is dropped, the importer calls "banco (2)" by that name.
        self.match(lambda item: (_NUMBER.sub("", item.identity), item.answer))
        self.match(lambda item: item.identity)
        self.match(lambda item: " ".join(item.identity.split()))  # as earlier releases read a line break
        self.match(lambda old: old.id, lambda new: new.id)

    def match(self, of_old: _Key, of_new: _Key | None = None) -> None:
        if not (self.old and self.new):
            return
        waiting = {key: old.id for old in reversed(self.old.values()) if (key := of_old(old))}
        for index, new in list(self.new.items()):
            if found := waiting.pop((of_new or of_old)(new), None):
                self._pair(index, found)

    def match_by_answer(self) -> None:
        """An answer that several items share, as "der" is, names an item only beside a like prompt."""
        if not (self.old and self.new):
            return
        before, after = (Counter(map(_answer, side)) for side in self._sides)
        waiting: dict[str, dict[str, str]] = {}
        for old in self.old.values():
            waiting.setdefault(_answer(old), {})[old.prompt[:_COMPARED_LETTERS]] = old.id
        arrived = Counter(map(_answer, self.new.values()))
        for index, new in list(self.new.items()):
            prompts = waiting.get(answer := _answer(new), {})
            if not prompts or max(len(prompts), arrived[answer]) > _MOST_COMPARED:
                continue
            cutoff = 0 if before[answer] == after[answer] == 1 else _ALIKE
            for prompt in get_close_matches(new.prompt[:_COMPARED_LETTERS], prompts, 1, cutoff):
                self._pair(index, prompts.pop(prompt))

    def _pair(self, index: int, old_id: str) -> None:
        self.ids[index] = self.old.pop(old_id)
        del self.new[index]
