from collections.abc import Sequence
from typing import Any

from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.kinds.base import PASS, Graded, Kind, Refused
from cards.outcomes import Outcome
from cards.protocol import Protocol

AGAIN, *_ = GRADES = ("again", "hard", "good", "easy")  # Anki's four buttons


class FlipCard(Kind):
    """The learner recalls the answer, turns the card over, and grades themselves."""

    code = "FLIP"
    description = "self-graded"
    action = "recall"
    is_traced = False
    shows_answer = True
    is_reviewed = False

    def face(self, item: Item, context: str) -> dict[str, Any]:
        return {"answer": item.answer, "grades": GRADES}

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        return _graded(typed, Refused)

    def right_response(self, item: Item) -> str:
        return "good"

    def read_logged(self, response: str, answer: str, feedback: str) -> Graded:
        return _graded(response, InputError)


def _graded(response: str, error: type[InputError]) -> Graded:
    if not (grade := response.strip().lower()):
        return PASS
    if grade not in GRADES:
        raise error(f"The response to a FLIP card is one of {', '.join(GRADES)}, not {response[:60]!r}.")
    return Graded(grade, Outcome.of(grade != AGAIN))
