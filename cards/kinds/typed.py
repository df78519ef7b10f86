from collections.abc import Sequence

from cards.deck import Deck
from cards.explaining import CHECK_ACCENTS, explain
from cards.grading import differs_in_accents, grade
from cards.kinds.base import PASS, Graded, Kind, Refused
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.text import normalise


class TypingCard(Kind):
    """The prompt alone. The answer is typed from memory."""

    code = "TP"
    description = "typed"
    action = "type"
    is_typed = True

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        if not normalise(typed):
            return PASS
        result = grade(deck, item, typed, protocol.grading)
        if protocol.closed_vocabulary and not result.in_deck:
            raise Refused(
                "That is not one of this lesson’s phrases. Check the spelling, or try another guess."
            )
        return Graded(result.response, Outcome.of(result.correct))

    def hint(self, deck: Deck, protocol: Protocol, item: int, response: str) -> str | None:
        # Under a closed vocabulary the response is another phrase of the deck, and a hint would be a reveal.
        if protocol.explain_errors or protocol.closed_vocabulary:
            return super().hint(deck, protocol, item, response)
        return CHECK_ACCENTS if differs_in_accents(deck, item, response, protocol.grading) else None

    def is_slip(self, deck: Deck, item: int, response: str) -> bool:
        if explanation := explain(deck, item, response):
            return explanation.is_slip
        # Strict grading marked it wrong, unless the deck has been corrected since.
        return normalise(response) not in deck.accepted[item] and grade(deck, item, response).correct
