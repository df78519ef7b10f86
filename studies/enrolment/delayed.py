"""The delayed test: the first session's quiz again, days later."""

from datetime import datetime, timedelta

from django.utils import timezone

from cards.blocks.parts import Block
from cards.blocks.script import PAPER_QUIZ, Script, paper_script
from cards.settings import read
from students.models import Session
from students.sessions.playing import replayed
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


def script_after(first: Session) -> Script:
    """It asks the items of the first session's last block."""
    last, paper = replayed(first), paper_script(first.setup.protocol)
    while not first.finished_at and (card := last.next_card()):  # a preview that skipped the cards
        last.answer(card, "")
    quiz = read(Block, PAPER_QUIZ | {"past": "met", "past_in": "last_block"})
    return last.followed_by(Script([quiz], paper.trials, "delayed"), first.label)
