"""The log holds answers as they were shown. This finds them in a deck that may have been edited since."""

from functools import cached_property

from cards import store
from cards.deck import Deck
from cards.kinds import Kind
from cards.outcomes import Outcome
from cards.text import split_cell


class Respelling:
    """From the words of a `played_version` to those of `deck`, both facing this `direction`."""

    def __init__(self, deck: Deck, played_version: int, direction: str) -> None:
        self.deck, self._version, self.direction = deck, played_version, direction

    @cached_property
    def _played(self) -> Deck:
        return store.load(self._version).facing(self.direction)

    def _item_showing(self, answer: str) -> int | None:
        if (item := self.deck.item_showing.get(answer)) is not None:
            return item
        then = self._played.item_showing.get(answer)
        return None if then is None else self.deck.position_of.get(self._played.items[then].id)

    def options(self, asked: int, cell: str) -> tuple[int, ...]:
        """Without those that are gone, or now show the same as another. An item's own give none."""
        answers = split_cell(cell)
        found = [self._item_showing(answer) for answer in answers]
        if None in found and any(answer not in self._played.item_showing for answer in answers):
            return ()
        by_text = {self.deck.items[item].answer: item for item in found if item is not None}
        by_text[self.deck.items[asked].answer] = asked
        return tuple(by_text.values())

    def response(self, kind: Kind, asked: int, response: str, outcome: Outcome) -> str:
        if not (response and kind.is_traced):
            return response
        item = asked if outcome.is_right else self._item_showing(response)
        return response if item is None else self.deck.items[item].answer
