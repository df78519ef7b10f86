"""Deciding whether a typed answer is right: as a teacher would, or strictly."""

from typing import NamedTuple

from cards.answers.forms import typed_list
from cards.answers.key import Gap, Signs
from cards.answers.spelling import tidy
from cards.deck import Deck
from cards.protocol import NATURAL, STRICT
from cards.text import normalise, without_accents

_MOST_LISTED = 12  # answers in one response; chosen by judgement


class Grade(NamedTuple):
    """A typed response, compared with a deck.

    Attributes:
        response: As the deck spells it where it names one of the deck's answers, else as typed.
        in_deck: Whether it names one.
    """

    response: str
    correct: bool
    in_deck: bool


def grade(deck: Deck, item: int, typed: str, grading: str = NATURAL) -> Grade:
    if grading == STRICT:
        return _strictly(deck, item, typed)
    if typed in deck.items[item].answers:
        return Grade(deck.items[item].answer, True, True)
    named, parts = _named(deck, item, typed), typed_list(typed)
    if named is None and 1 < len(parts) <= _MOST_LISTED:
        named = item if all(_named(deck, item, part) == item for part in parts) else None
    if named is None:
        return Grade(" ".join(typed.split()), False, False)
    shown = deck.items[named].answer
    # The other card may show an answer that is right here too, and a log must not call that one wrong.
    is_misleading = named != item and deck.key.gap(item, shown) is Gap.NONE
    return Grade(" ".join(typed.split()) if is_misleading else shown, named == item, True)


def _named(deck: Deck, item: int, typed: str) -> int | None:
    """The item whose answer this is. Nothing is forgiven that would make it another card's."""
    key, most = deck.key, Gap.ACCENTS if deck.forgive_accents else Gap.LEAD
    if (own := key.gap(item, typed)) is Gap.NONE:
        return item
    rivals = [(gap, other) for gap, other in key.rivals(item, typed) if gap <= most]
    if own is Gap.CASE:  # capitals are too often careless for a word in a list to count against them
        rivals = [(gap, other) for gap, other in rivals if tidy(typed) in deck.items[other].answers]
    if own is None or own > most or (rivals and rivals[0][0] < own):
        return rivals[0][1] if rivals else None
    # Where cards differ only in their article or pronoun, that word is what they teach.
    lacking = key.left_out(item, typed)
    roles = {lead.role for lead in lacking}
    is_taught = any(
        lead.role in roles for _, other in rivals for lead in key.left_out(other, typed) - lacking
    )
    return None if is_taught else item


def _strictly(deck: Deck, item: int, typed: str) -> Grade:
    guess = normalise(typed)
    if guess in deck.accepted[item]:
        return Grade(deck.items[item].answer, True, True)
    # Before leniency: where `miro` and `miró` are both in the deck, they are different answers.
    if guess in deck.shown_answer:
        return Grade(deck.shown_answer[guess], False, True)
    if deck.forgive_accents:
        if differs_in_accents(deck, item, typed, STRICT):
            return Grade(deck.items[item].answer, True, True)
        # Or a closed vocabulary would refuse only the wrong guesses that lack an accent: a hint.
        if (bare := without_accents(guess)) in deck.shown_answer_without_accents:
            return Grade(deck.shown_answer_without_accents[bare], False, True)
    return Grade(" ".join(typed.split()), False, False)


def differs_in_accents(deck: Deck, item: int, typed: str, grading: str = NATURAL) -> bool:
    """Whether only accents keep this from being an accepted answer."""
    if grading != STRICT:
        return deck.key.gap(item, typed) is Gap.ACCENTS
    guess, accepted = normalise(typed), deck.accepted[item]
    return guess not in accepted and without_accents(guess) in map(without_accents, accepted)


def signs(deck: Deck, item: int, grading: str) -> Signs:
    if grading == STRICT:
        return Signs(frozenset([normalise(deck.items[item].answer)]), deck.accepted[item])
    return deck.key.signs(item)


def is_also_right(deck: Deck, item: int, option: int, grading: str = NATURAL) -> bool:
    """Whether the answer that `option` shows could be taken for this item's, and so is no distractor."""
    return not signs(deck, option, grading).shown.isdisjoint(signs(deck, item, grading).right)
