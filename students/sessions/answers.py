"""The answer path: each response is stored exactly once, and committed before anyone hears of it."""

from contextlib import nullcontext
from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from cards.blocks.parts import PRACTICE
from cards.blocks.scenes import Scene
from cards.errors import InputError, TooOften
from cards.kinds import Refused
from cards.steps import NO_ITEM, Card, Turn
from cards.text import UNSTORABLE, join_cell
from students import scores
from students.models import Session, state_of
from students.sessions import playing, statements, timing
from students.sessions.timing import UNOBSERVED, Observed

LONGEST_RESPONSE = 2000
MOST_REFUSALS_PER_STEP = 200


def find_session(token: str) -> Session:
    if session := statements.read_session(token):
        return session
    raise Http404("There is no such session.")


def submit_answer(
    session: Session,
    step: int,
    given: str | int,
    observed: Observed = UNOBSERVED,
    rating: str = "",
    at: datetime | None = None,
) -> Session:
    """Answer `step`, and return the session as it then stands. Any other step stores nothing.

    What is `given` is a text, or the position from 1 of one of the open options. `at` is a virtual clock's.
    Raises `Refused`, after recording the text, when the protocol does not take the response.
    """
    card = session.card
    if card is None or step != session.step:
        return session
    if isinstance(given, int) and not 0 < given <= len(card.options):
        raise InputError("That is not one of the open options.")
    if isinstance(given, str) and len(given) > LONGEST_RESPONSE:
        raise InputError(f"An answer can have at most {LONGEST_RESPONSE:,} characters.")
    play, now = playing.take(session), at or timezone.now()
    scene = play.scene(card)
    text = given if isinstance(given, str) else scene.deck.items[card.options[given - 1]].answer
    typed = UNSTORABLE.sub("\ufffd", text)
    try:
        # Outside the transaction: planning a card may take a while, and SQLite has a single write lock.
        times = {"served_at": session.active_at, "answered_at": now, "client_ms": observed.client_ms}
        next_card = play.answer(card, typed, bool(observed.timed_out), session=session.pk, **times)
    except Refused:
        playing.keep(session, play)
        _record_refusal(session, card, scene, typed)
        raise

    turn = play.turns[-1]
    event = _event(session, card, scene, turn, typed, observed) | _place(session, scene, rating)
    retrying = next_card is not None and next_card.attempt > 1
    changes = {
        "step": step + 1,
        "state": state_of(next_card, after_time_out=bool(event["timed_out"])),
        "cards_done": turn.number - retrying,
        "active_at": now,
        "finished_at": None if next_card else now,
    }
    with transaction.atomic() if card.kind.is_scored_later else nullcontext():
        # Of parallel submits, only the first still finds this step. The others wait for its commit.
        if not (event_id := statements.advance(session, changes, event)):
            return find_session(str(session.token))
        if card.kind.is_scored_later:
            scores.late_scoring.queue(session, event_id)
    vars(session).update(changes)
    playing.keep(session, play)
    return session


def _event(
    session: Session, card: Card, scene: Scene, turn: Turn, typed: str, observed: Observed
) -> dict[str, Any]:
    """The fields of its `Event`."""
    items = scene.deck.items
    return {
        "session_id": session.pk,
        "sequence": session.step,
        "card": turn.number + session.card_offset,
        "attempt": turn.attempt,
        "phase": turn.phase,
        "kind": turn.kind.code,
        "item": "" if turn.item == NO_ITEM else items[turn.item].id,
        "prompt": items[turn.item].prompt,
        "answer": items[turn.item].answer,
        "options": join_cell(items[option].answer for option in turn.options),
        "context": turn.context,
        "response": turn.response,
        "typed": typed,
        "correct": turn.correct,
        "feedback": turn.feedback,
        "revealed": turn.revealed,
        "policy": card.policy,
        "probability": card.probability,
        "reason": card.reason,
        "served_at": turn.served_at,
        "answered_at": turn.answered_at,
        **timing.logged(scene, card.kind, observed),
    }


def _place(session: Session, scene: Scene, rating: str) -> dict[str, Any]:
    """Outside a study, a script knows nothing of earlier sittings, so its counts would mislead."""
    counts = session.is_scripted
    return {
        "block": scene.slot.path,
        "trial": scene.trial_name,
        "round": scene.slot.round,
        "exposure": scene.exposure if counts else None,
        "lag": scene.lag if counts else None,
        "practice": scene.slot.role == PRACTICE,
        "direction": scene.direction,
        "particulars": scene.particulars or None,
        "rating": rating if scene.trial and rating in scene.trial.scale else "",
    }


@transaction.atomic
def _record_refusal(session: Session, card: Card, scene: Scene, typed: str) -> None:
    # The lock keeps a double click from storing the same text twice.
    if not Session.objects.select_for_update().filter(pk=session.pk).values_list("pk"):
        raise Http404("There is no such session.")
    earlier = list(session.refusals.filter(sequence=session.step).values_list("typed", flat=True))
    if typed in earlier:
        return
    if len(earlier) >= MOST_REFUSALS_PER_STEP:
        raise TooOften("That is too many guesses for one card. Choose “I don’t know” to move on.")
    prompt = scene.shown.prompt
    session.refusals.create(
        sequence=session.step, card=card.number, prompt=prompt, typed=typed, answered_at=timezone.now()
    )
