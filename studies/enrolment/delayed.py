"""The delayed test: the first session's quiz again, days later."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.utils import timezone

from cards.policies import Plan
from cards.protocol import Protocol
from cards.steps import QUIZ
from students.history import session_turns
from students.models import Session
from studies.models import Participant

NONE, WAITING, DUE, BEGUN, DONE, MISSED = "none", "waiting", "due", "begun", "done", "missed"


def opens_at(participant: Participant) -> datetime | None:
    days = participant.study.design.delayed_test.after_days
    # A restore may carry over someone who was paid, without the session whose quiz this would repeat.
    has_quiz_to_repeat = participant.status == Participant.Status.COMPLETED and participant.session_id
    if not (days and has_quiz_to_repeat and participant.ended_at):
        return None
    return participant.ended_at + timedelta(days=days)


def closes_at(participant: Participant) -> datetime | None:
    opens, days = opens_at(participant), participant.study.design.delayed_test.window_days
    return opens + timedelta(days=days) if opens and days else None


def state(participant: Participant) -> str:
    opens, closes, now = opens_at(participant), closes_at(participant), timezone.now()
    if opens is None:
        return NONE
    if participant.delayed_session:
        return DONE if participant.delayed_session.finished_at else BEGUN
    if now < opens:
        return WAITING
    return MISSED if closes and now > closes else DUE


def protocol_and_plan(first: Session) -> tuple[Protocol, Plan]:
    """Where the first session had no quiz, the test asks what it trained."""
    turns = session_turns(first)
    asked = [turn for turn in turns if turn.phase == QUIZ] or turns
    protocol, items = first.setup.protocol, sorted({turn.item for turn in asked})
    if not first.finished_at:  # a preview that skipped the cards gets a quiz like the one it would have had
        kept = first.deck.quiz if protocol.quiz else ()
        trained = first.deck.training[: min(protocol.cards, protocol.quiz_trained)]
        items = [*kept, *trained] or list(first.deck.training[: protocol.cards])
    return replace(protocol, cards=0), Plan(quiz=items)
