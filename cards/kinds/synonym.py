import re
from collections.abc import Sequence
from typing import Any

from cards.deck import Deck
from cards.item import Item
from cards.kinds.base import PASS, Graded, Kind
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.text import normalise


class SynonymCard(Kind):
    """A rare word, in a sentence or alone. Any word may be typed, and is scored on four levels."""

    code = "SYN"
    description = "free-form synonym"
    action = "type"
    is_typed = True
    is_traced = False
    is_scored_later = True
    own_policy = "synonyms"
    progress = "synonyms/_progress.html"

    def task(self, item: Item, direction: str) -> str:
        return "Type a word that means the same"

    def face(self, item: Item, context: str) -> dict[str, Any]:
        return {"sentence": item.sentence(context)}

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        return Graded(" ".join(typed.split()), Outcome.UNSCORED) if normalise(typed) else PASS

    def as_flip(self, response: str, outcome: Outcome, context: str) -> str | None:
        if not outcome.is_right:
            return "again" if outcome.is_miss else None
        return "hard" if context == "high" else "good"  # a telling sentence is help

    def read_logged(self, response: str, answer: str, feedback: str) -> Graded:
        return Graded(response, Outcome.UNSCORED) if response else PASS

    @staticmethod
    def around_word(sentence: str, word: str) -> list[str]:
        """The sentence before, at and after the word."""
        parts = re.split(rf"(\b{re.escape(word)}\w*)", sentence, maxsplit=1, flags=re.IGNORECASE)
        return [*parts, "", ""][:3]
