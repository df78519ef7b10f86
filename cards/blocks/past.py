"""What a person has done so far in a study, as far as blocks ask about it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple

from cards.outcomes import Outcome

LAST_BLOCK, LAST_VISIT, THIS_VISIT = RELATIVE = ("last_block", "last_visit", "this_visit")
_COUNTS: dict[str, Callable[[Outcome], bool]] = {
    "met": lambda outcome: True,
    "tested": lambda outcome: outcome is not Outcome.SHOWN,
    "missed": lambda outcome: outcome.is_miss,
    "right": lambda outcome: outcome.is_right,
}


class Met(NamedTuple):
    """A first attempt: its `visit`, the path of its `block`, its `trial`, `item` and `outcome`."""

    visit: str
    block: str
    trial: str
    item: int
    outcome: Outcome

    @property
    def outermost(self) -> tuple[str, str]:
        return self.visit, self.block.partition(".")[0]


class Past:
    """Cards in the order in which they were answered.

    Attributes:
        cards: All of them. Pages are none.
        visit: The name of the one under way.
        began: How many of the cards are of earlier visits.
    """

    def __init__(self, visit: str, cards: Iterable[Met]) -> None:
        self.visit = visit
        self.cards: list[Met] = []
        self._places: dict[int, list[int]] = defaultdict(list)
        for card in cards:
            self.add(card)
        self.began = sum(card.visit != visit for card in self.cards)

    def add(self, card: Met) -> None:
        self._places[card.item].append(len(self.cards))
        self.cards.append(card)

    def places(self, item: int, before: int) -> list[int]:
        return [place for place in self._places.get(item, ()) if place < before]

    def rights(self, item: int, since: int, *, in_a_row: bool) -> int:
        outcomes = (self.cards[place].outcome for place in reversed(self._places[item]) if place >= since)
        judged = (outcome.is_right for outcome in outcomes if outcome.is_judged)
        return sum(takewhile(bool, judged) if in_a_row else judged)

    def items_that(self, wanted: str, scope: str, block_began: int) -> Callable[[int], bool]:
        """`wanted` and `scope` are a selection's `past` and `past_in`."""
        counts, is_in = _COUNTS[wanted.removeprefix("not_")], self._scope(scope, block_began)
        found = {card.item for card in self.cards if is_in(card) and counts(card.outcome)}
        return (lambda item: item not in found) if wanted.startswith("not_") else found.__contains__

    def _scope(self, scope: str, block_began: int) -> Callable[[Met], bool]:
        if scope == LAST_BLOCK:
            return lambda card: block_began > 0 and card.outermost == self.cards[block_began - 1].outermost
        if scope == LAST_VISIT:
            return lambda card: self.began > 0 and card.visit == self.cards[self.began - 1].visit
        if scope == THIS_VISIT:
            return lambda card: card.visit == self.visit
        return lambda card: not scope or is_named(scope, card.visit, card.block, self.visit)


def is_named(scope: str, visit: str, block: str, current: str) -> bool:
    """By `visit.block` or a start of that. A visit that repeats is `week-1` and so on, or `week` for all."""
    paths = [f"{visit}.{block}.", f"{visit.partition('-')[0]}.{block}.", f"{block}." * (visit == current)]
    return any(path.startswith(f"{scope}.") for path in paths)
