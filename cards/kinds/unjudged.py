"""Cards whose response is neither right nor wrong."""

from collections.abc import Sequence

from cards.deck import Deck
from cards.item import Item
from cards.kinds.base import Graded, Kind
from cards.kinds.choice import ChoiceCard
from cards.outcomes import Outcome
from cards.protocol import Protocol


class Unjudged:
    """What they share."""

    asks = False
    is_traced = False
    is_reviewed = False

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        return Graded(typed.strip(), Outcome.SHOWN)

    def as_flip(self, response: str, outcome: Outcome, context: str) -> str | None:
        return None

    def read_logged(self, response: str, answer: str, feedback: str) -> Graded:
        return Graded(response, Outcome.SHOWN)


class PageCard(Unjudged, Kind):
    """A text to read, or one of its questions. It has no item."""

    code = "PAGE"
    description = "a page or a question"
    action = "read"
    has_deadline = False
    answers_question = True

    def task(self, item: Item, direction: str) -> str:
        return ""


class RatingCard(Unjudged, Kind):
    """An item, and a scale to place it on."""

    code = "RATE"
    description = "a rating"
    action = "rate"
    answers_question = True

    def task(self, item: Item, direction: str) -> str:
        return "Give your rating"


class PickCard(Unjudged, Kind):
    """Options, of which none is the right one."""

    code = "PICK"
    description = "a choice with no right answer"
    action = "choose"
    has_options = True

    def task(self, item: Item, direction: str) -> str:
        return "Choose one"

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        return ChoiceCard().grade(deck, protocol, item, options, typed)._replace(outcome=Outcome.SHOWN)
