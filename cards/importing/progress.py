"""What a package says of its owner's learning, in the words of the deck that was read from it."""

from typing import NamedTuple


class PastCard(NamedTuple):
    """A card of another program, as the item with this `prompt`, asked in this `direction`."""

    prompt: str
    direction: str
    is_suspended: bool


class PastReview(NamedTuple):
    """One answer.

    Attributes:
        at: Unix time in milliseconds.
        card: Its card's id.
        button: From 1, for Again, to 4.
        ms: How long it took. Anki stops counting at a minute, by default.
    """

    at: int
    card: int
    button: int
    ms: int


class PastProgress(NamedTuple):
    """The `cards` that became items, by id, and the `reviews` of every card, the oldest first."""

    cards: dict[int, PastCard]
    reviews: list[PastReview]

    @property
    def answers(self) -> int:
        return sum(review.card in self.cards for review in self.reviews)

    @property
    def suspended(self) -> int:
        return sum(card.is_suspended for card in self.cards.values())
