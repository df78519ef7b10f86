import re
from collections.abc import Sequence
from typing import Any

from cards.deck import Deck
from cards.item import Item
from cards.kinds.base import PASS, Graded, Kind
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.text import normalise

_VOWELS = re.compile("[aeiouy]+")
_ENDING = re.compile("(?:us|um|on|is|[ei]x|fe?|[aeiy])$")  # what a suffix or a plural may replace
_SHORTEST_STEM = 3  # chosen by judgement


def _likeness(word: str, form: str) -> int:
    """How surely a word of a sentence is a form of the card's. 0 if it is not."""
    stem = _ENDING.sub("", word)
    signs = (
        # Other vowels, as in `forsook` and `striven`.
        form[0] == word[:1] and _VOWELS.sub("", form).removesuffix("n") == _VOWELS.sub("", word),
        len(stem) >= _SHORTEST_STEM and form.startswith(stem),
        len(stem) >= 2 and form in (stem + "ing", stem + "ied", stem + "ies", stem[:-1] + "ying"),
        form.startswith(word),
        form == word,
    )
    return max(rank * sign for rank, sign in enumerate(signs, 1))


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
        """The sentence before, at and after the word, in whatever form it has there."""
        first, *rest = word.split() or [""]
        after = "".join(rf"\s+{re.escape(each)}\w*" for each in rest)
        found = max(
            re.finditer(rf"(?<!\w)(?=(({re.escape(first)}\w*|\w+){after}))", sentence, re.IGNORECASE),
            key=lambda match: _likeness(first.casefold(), match[2].casefold()),
            default=None,
        )
        if found is None or not _likeness(first.casefold(), found[2].casefold()):
            return [sentence, "", ""]
        return [sentence[: found.start(1)], found[1], sentence[found.end(1) :]]
