"""What a learner is told about their last answer, on the page and over the API alike."""

from collections.abc import Sequence
from typing import NamedTuple

from cards.outcomes import Outcome
from cards.steps import QUIZ, Turn
from students.models import Session


class Feedback(NamedTuple):
    """What follows an answer.

    Attributes:
        turn: That answer.
        retry: Whether its card is asked again.
        answer: The right one, only where the protocol revealed it.
        hint: What was wrong, where the protocol says.
    """

    turn: Turn
    retry: bool
    answer: str | None
    hint: str | None


def last_feedback(session: Session, turns: Sequence[Turn]) -> Feedback | None:
    """None before the first answer, in the quiz, and after a kind of card that has none."""
    if not turns or (turn := turns[-1]).phase == QUIZ or not turn.kind.is_reviewed:
        return None
    deck, card = session.deck, session.card
    is_wrong = turn.outcome is Outcome.WRONG and not turn.kind.is_scored_later
    return Feedback(
        turn=turn,
        retry=card is not None and card.attempt > 1,
        answer=deck.items[turn.item].answer if turn.revealed else None,
        hint=turn.kind.hint(deck, session.setup.protocol, turn.item, turn.response) if is_wrong else None,
    )
