from collections.abc import Sequence
from random import Random

from cards.deck import Deck
from cards.kinds.base import PASS, Graded, Kind, Refused
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.text import normalise


class ChoiceCard(Kind):
    """The answer among wrong ones."""

    code = "MC"
    description = "multiple choice"
    action = "choose"
    has_options = True

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        if not (guess := normalise(typed)):
            return PASS
        # The very text first, since two options may differ only as Maße and Masse do.
        for option in sorted(options, key=lambda option: deck.items[option].answer != typed):
            if normalise(deck.items[option].answer) == guess:
                return Graded(deck.items[option].answer, Outcome.of(option == item))
        raise Refused("That is not one of the open options.")

    def retries(self, protocol: Protocol, attempt: int, options: Sequence[int], coins: Random) -> bool:
        leaves_a_choice = len(options) > 2
        return leaves_a_choice and attempt < protocol.max_attempts and coins.random() < protocol.retry_chance

    def reveal_chance(self, protocol: Protocol, outcome: Outcome) -> float:
        return 0 if outcome.is_right else protocol.choice_reveal_chance
