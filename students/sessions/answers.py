"""The answer path: each response is stored exactly once, and committed before anyone hears of it."""

from contextlib import nullcontext
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from cards import play
from cards.attempt import QUIZ
from cards.errors import InputError, TooOften
from cards.text import UNSTORABLE, join_cell
from students.models import Event, Session
from students.sessions import hooks, statements

LONGEST_RESPONSE = 2000
MOST_REFUSALS_PER_STEP = 200


class Observed(NamedTuple):
    """What the browser saw while the card was up."""

    client_at: datetime | None = None
    client_ms: int | None = None
    pasted: bool | None = None
    tabbed_away: bool | None = None


UNOBSERVED = Observed()


def find_session(token: str) -> Session:
    if session := statements.read_session(token):
        return session
    raise Http404("There is no such session.")


def submit_answer(session: Session, step: int, typed: str, observed: Observed = UNOBSERVED) -> Session:
    """Answer `step`, and return the session as it then stands. Any other step stores nothing.

    Raises `play.Refused`, after recording the text, when the protocol does not take the response.
    """
    card, history = session.card, session.history
    if card is None or step != session.step:
        return session
    if len(typed) > LONGEST_RESPONSE:
        raise InputError(f"An answer can have at most {LONGEST_RESPONSE:,} characters.")
    typed = UNSTORABLE.sub("\ufffd", typed)
    try:
        # Outside the transaction: planning a card may take a while, and SQLite has a single write lock.
        move = play.answer(session.setup, history, card, typed)
    except play.Refused:
        _record_refusal(session, card, typed)
        raise

    now, turn = timezone.now(), move.turn
    event = _event(session, card, turn, typed, observed, now)
    retrying = move.next_card is not None and move.next_card.attempt > 1
    changes = {
        "step": step + 1,
        "state": {"card": move.next_card, "history": [*history, turn]},
        "cards_done": turn.number - retrying,
        "quiz_answered": session.quiz_answered + (turn.phase == QUIZ),
        "quiz_correct": session.quiz_correct + (turn.phase == QUIZ and turn.correct is True),
        "active_at": now,
        "finished_at": None if move.next_card else now,
    }
    follow_up = hooks.after_answer.get(turn.kind)
    with transaction.atomic() if follow_up else nullcontext():
        # Of parallel submits, only the first still finds this step. The others wait for its commit.
        if not statements.advance(session, changes, event):
            return find_session(str(session.token))
        if follow_up:
            follow_up(session, event)
    vars(session).update(changes)
    return session


def _event(
    session: Session, card: play.Card, turn: play.Turn, typed: str, observed: Observed, now: datetime
) -> Event:
    row = play.as_attempt(session.setup.deck, turn)
    return Event(
        session_id=session.pk,
        sequence=session.step,
        card=row.card,
        attempt=row.attempt,
        phase=row.phase,
        kind=row.kind,
        item=session.setup.deck.items[turn.item].id,
        prompt=row.prompt,
        answer=row.answer,
        options=join_cell(row.options),
        context=turn.context,
        response=row.response,
        typed=typed,
        correct=turn.correct,
        feedback=row.feedback,
        revealed=row.revealed,
        policy=card.policy,
        probability=card.probability,
        reason=card.reason,
        served_at=session.active_at,
        answered_at=now,
        **observed._asdict(),
    )


@transaction.atomic
def _record_refusal(session: Session, card: play.Card, typed: str) -> None:
    # The lock keeps a double click from storing the same text twice.
    if not Session.objects.select_for_update().filter(pk=session.pk).values_list("pk"):
        raise Http404("There is no such session.")
    earlier = list(session.refusals.filter(sequence=session.step).values_list("typed", flat=True))
    if typed in earlier:
        return
    if len(earlier) >= MOST_REFUSALS_PER_STEP:
        raise TooOften("That is too many guesses for one card. Choose “I don’t know” to move on.")
    prompt = session.setup.deck.items[card.item].prompt
    session.refusals.create(
        sequence=session.step, card=card.number, prompt=prompt, typed=typed, answered_at=timezone.now()
    )
