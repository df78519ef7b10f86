"""What people call a direction of a deck."""

from cards.deck import PRODUCTION, RECOGNITION, Deck


def skill(deck: Deck, direction: str) -> str:
    """Production if the learner gives the foreign form, else recognition. `deck` is as stored, not turned.

    A stored direction says only whether the deck is turned around. A table of forms asks for the foreign
    form as it stands, so there the two names change places.
    """
    asks_for_forms = deck.paradigms.forms_are_answers == (direction == RECOGNITION)
    return PRODUCTION if asks_for_forms else RECOGNITION
