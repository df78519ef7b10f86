"""What a learner may do with a card in practice beside answering it: undo, "I know this" and suspend.

Each uses up the step that was waiting, as an answer does. So of all that is sent for one step, by whichever
tab or retry, exactly one thing happens.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from cards.errors import InputError
from cards.play import Play
from cards.policies.base import Aside
from cards.steps import NO_ITEM, QUIZ, Card, Turn
from students.amendments import may_amend, note_change, take_back_verdicts
from students.asides import KNOWN, SUSPENDED
from students.models import Amendment, Event, Session, state_of
from students.scores import standing
from students.sessions.answers import find_session
from students.sessions.playing import EarlierTurns, as_it_stands, replayed

UNDO, KNOW, SUSPEND = ACTIONS = ("undo", "know", "suspend")
UNDOABLE_FOR = timedelta(hours=1)  # once a sitting has ended; chosen by judgement
# The kinds of amendment that an action leaves at its step.
_TRACES = {UNDO: (Amendment.Kind.WITHDRAWN, Amendment.Kind.UNDONE), KNOW: (KNOWN,), SUSPEND: (SUSPENDED,)}
_NOT_HERE = "That can be done only on a card of your own practice, and not in a test."


def is_open_to_actions(session: Session, shown: Card | Turn) -> bool:
    """Whether this card, answered or waiting, may be acted on."""
    return _is_open(session) and shown.item != NO_ITEM and shown.phase != QUIZ


def may_undo(session: Session) -> bool:
    if not _is_open(session):
        return False
    turns = as_it_stands(session)[1]
    return is_open_to_actions(session, turns[-1]) if turns else bool(session.setup.asides)


def _is_open(session: Session) -> bool:
    if not may_amend(session):
        return False
    if card := session.card:
        return card.phase != QUIZ
    return (
        not session.exit_path and timezone.now() - (session.finished_at or session.active_at) < UNDOABLE_FOR
    )


def was_done(session: Session, action: str, step: int) -> bool:
    """Whether that step went to this action, by this request or by one like it."""
    return Amendment.objects.filter(session__in=session.parts, step=step, kind__in=_TRACES[action]).exists()


def undo(session: Session, step: int) -> Session:
    """Take back the last thing done, and show its card again. Only the waiting step can do so."""
    if step != session.step:
        return session
    if not may_undo(session):
        raise InputError("There is nothing to undo here." if may_amend(session) else _NOT_HERE)
    with transaction.atomic():
        if locked := _lock(session):
            play, turns = as_it_stands(locked)
            answers = Event.objects.counted().filter(session__in=locked.parts).order_by("-sequence")
            last, asides = list(answers[: turns[-1].attempt] if turns else ()), locked.setup.asides
            if asides and (not last or asides[-1].step > last[0].sequence):
                _restore_item(locked)
            else:
                _withdraw(locked, last, play, turns[-len(last)])
    return find_session(str(session.token))


def set_aside(session: Session, step: int, action: str, *, answered: bool = False) -> Session:
    """`KNOW` or `SUSPEND` the waiting card's item, or that of the card last `answered`."""
    if step != session.step:
        return session
    turns, waiting = as_it_stands(session)[1], session.card
    shown = (turns[-1] if turns else None) if answered else waiting
    if not (shown and is_open_to_actions(session, shown)):
        raise InputError(_NOT_HERE)
    if action == KNOW and (answered or shown.attempt > 1):
        raise InputError("“I know this” is for a card that you have not answered yet.")
    if any(aside.item == shown.item for aside in session.setup.asides):
        raise InputError("That card is set aside already.")
    asides = [*session.setup.asides, replayed(session).aside(shown.item, step)]
    card = _card_without(session, asides)  # before the lock, since planning a card may take a while
    with transaction.atomic():
        if locked := _lock(session):
            about = {"item": session.deck.items[shown.item].id, "card": waiting and waiting._asdict()}
            Amendment.made_in(locked, kind=_TRACES[action][0], step=step, **about).save()
            spend_step(locked, card, action, {"asides": asides})
    return find_session(str(session.token))


def spend_step(session: Session, card: Card | None, on: str, plan: dict[str, Any], **changes: Any) -> None:
    """Move a locked session on without an answer. What any process has kept of it is of no use after."""
    now = timezone.now()
    moved = {
        "step": session.step + 1,
        "spent_steps": session.spent_steps + 1,
        "state": state_of(card, after=on),
        "plan": session.plan | plan | {"amendments": session.plan.get("amendments", 0) + 1},
        "active_at": now,
        "finished_at": None if card else session.finished_at or now,
    }
    Session.objects.filter(pk=session.pk).update(**moved | changes)


def _lock(session: Session) -> Session | None:
    """Read afresh. None if its step has been used since, or its learner erased."""
    return Session.objects.select_for_update().filter(pk=session.pk, step=session.step).first()


def _card_without(session: Session, asides: Sequence[Aside]) -> Card | None:
    after = copy(session)
    after.setup = replace(session.setup, plan=session.setup.plan._replace(asides=asides))
    play = replayed(after)
    play.earlier = partial(EarlierTurns, after)
    return play.next_card()


def _restore_item(session: Session) -> None:
    *asides, last = session.setup.asides
    said = Amendment.objects.get(session__in=session.parts, step=last.step)
    # It may have been brought back on the deck's page already. The undo is an event all the same.
    stands = standing(said.kind).filter(pk=said.pk).exists()
    undoing = {"kind": Amendment.Kind.UNDONE, "item": said.item, "undoes": said if stands else None}
    Amendment.made_in(session, step=session.step, **undoing).save()
    # After an edit, the positions in that card are those of another version.
    waiting = said.card if said.session_id == session.pk else None
    card = Card.from_json(waiting) if waiting else _card_without(session, asides)
    spend_step(session, card, UNDO, {"asides": asides})


def _withdraw(session: Session, attempts: list[Event], play: Play, first: Turn) -> None:
    """Every attempt at the last card, the latest first."""
    kind = Amendment.Kind.WITHDRAWN
    for event in attempts:
        Amendment.made_in(session, kind=kind, step=session.step, event=event, item=event.item).save()
    chosen = {name: getattr(attempts[-1], name) for name in ("policy", "probability", "reason")}
    counts = {"card_offset": session.card_offset + 1, "cards_done": first.number - 1}
    spent = session.spent_steps + len(attempts) + 1
    card = play.again(first)._replace(**chosen)
    if attempts[-1].session_id != session.pk:
        card = play.redrawn(card)
    spend_step(session, card, UNDO, {}, spent_steps=spent, **counts)
    take_back_verdicts(session, attempts)
    note_change({event.session_id for event in attempts})
