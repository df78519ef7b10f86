"""Trying one typed answer on a deck, outside any session."""

from rapidfuzz import process

from cards.answers.spelling import tidy
from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import TP
from cards.outcomes import Outcome
from cards.protocol import Protocol
from cards.text import normalise


def verdict(deck: Deck, prompt: str, typed: str, grading: str) -> str:
    """What practice would say: "correct", or "incorrect" and any hint."""
    item, protocol = (
        _asking(deck, prompt),
        Protocol(closed_vocabulary=False, explain_errors=True, grading=grading),
    )
    response, outcome = TP.grade(deck, protocol, item, (), typed)
    hint = TP.hint(deck, protocol, item, response) if outcome is Outcome.WRONG else None
    return " ".join(filter(None, [TP.feedback(outcome), hint]))


def _asking(deck: Deck, prompt: str) -> int:
    prompts = [item.prompt for item in deck.items]
    for spell in tidy, normalise:
        if spell(prompt) in (spelled := list(map(spell, prompts))):
            return spelled.index(spell(prompt))
    if any(normalise(prompt) in answers for answers in deck.accepted):
        raise InputError(f"“{prompt[:80]}” is an answer, not a prompt. --production turns the deck around.")
    [(nearest, *_)] = process.extract(prompt, prompts, limit=1)
    raise InputError(f"The deck has no prompt “{prompt[:80]}”. The nearest is “{nearest[:80]}”.")
