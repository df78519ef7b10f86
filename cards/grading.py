"""Deciding whether a typed answer is right."""

from typing import NamedTuple

from cards.deck import Deck
from cards.text import normalise, without_accents


class Grade(NamedTuple):
    """A typed response, compared with a deck.

    Attributes:
        response: As the deck spells it where it names one of the deck's answers, else as typed.
        in_deck: Whether it names one.
    """

    response: str
    correct: bool
    in_deck: bool


def grade(deck: Deck, item: int, typed: str) -> Grade:
    guess = normalise(typed)
    if guess in deck.accepted[item]:
        return Grade(deck.items[item].answer, True, True)
    # Before leniency: where `miro` and `miró` are both in the deck, they are different answers.
    if guess in deck.shown_answer:
        return Grade(deck.shown_answer[guess], False, True)
    if deck.forgive_accents:
        if differs_in_accents(deck, item, typed):
            return Grade(deck.items[item].answer, True, True)
        # Or a closed vocabulary would refuse only the wrong guesses that lack an accent: a hint.
        if (bare := without_accents(guess)) in deck.shown_answer_without_accents:
            return Grade(deck.shown_answer_without_accents[bare], False, True)
    return Grade(" ".join(typed.split()), False, False)


def differs_in_accents(deck: Deck, item: int, typed: str) -> bool:
    """Whether only accents keep this from being an accepted answer."""
    guess, accepted = normalise(typed), deck.accepted[item]
    return guess not in accepted and without_accents(guess) in map(without_accents, accepted)
