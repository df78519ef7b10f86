from collections.abc import Sequence
from typing import Any

from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.kinds.base import Graded, Kind
from cards.outcomes import Outcome
from cards.protocol import Protocol

_SHOWN = Graded("", Outcome.SHOWN)


class ExampleCard(Kind):
    """The prompt and its answer together, to be read."""

    code = "EX"
    description = "example"
    action = "study"
    asks = False
    has_deadline = False
    shows_answer = True
    is_reviewed = False

    def task(self, item: Item, direction: str) -> str:
        return "Read and remember"

    def face(self, item: Item, context: str) -> dict[str, Any]:
        return {"answer": item.answer}

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        return _SHOWN

    def read_logged(self, response: str, answer: str, feedback: str) -> Graded:
        if response not in ("", "NA", answer):  # R writes NA for an empty cell
            raise InputError(f"an EX card takes no response, but this one has {response[:60]!r}.")
        return _SHOWN
