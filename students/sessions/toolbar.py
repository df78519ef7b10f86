"""What a card in practice offers beside its answer, and what it says once that is done."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.text import Truncator

from cards.steps import Card, Turn
from students.asides import KNOWN_FOR
from students.models import Session
from students.sessions import acting
from students.sessions.continuing import EDIT

_NEWS_FOR = timedelta(seconds=30)


def toolbar(session: Session, shown: Card | Turn) -> dict[str, Any]:
    """For the stage of this waiting card, or of the feedback on this turn. It costs no query."""
    if not acting.is_open_to_actions(session, shown):
        return {}
    at, is_waiting = session.get_absolute_url(), isinstance(shown, Card)
    addresses = {action: f"{at}{action}/{session.step}/" for action in acting.ACTIONS}
    edit = f"{at}edit/{session.deck.items[shown.item].id}/" if session.setup.plan.owns_deck else ""
    offers = {
        "may_undo": acting.may_undo(session),
        "may_know": is_waiting and shown.attempt == 1,
        "is_answered": not is_waiting,
    }
    return {"actions": addresses | offers | {"edit": edit, "days": KNOWN_FOR.days}}


def last_action(session: Session) -> str:
    """In a sentence. Empty if the last step was an answer, or was some time ago."""
    action = session.state.get("after") if timezone.now() - session.active_at < _NEWS_FOR else None
    if action not in (acting.KNOW, acting.SUSPEND):
        return {acting.UNDO: "Undone.", EDIT: "Your edit is saved."}.get(action or "", "")
    item = session.deck.items[session.setup.asides[-1].item]
    # The isolates keep a right-to-left prompt from turning the sentence round.
    name = f"“\u2068{Truncator(item.prompt).chars(24)}\u2069”" if item.is_in_words else "That card"
    return f"{name} rests for {KNOWN_FOR.days} days." if action == acting.KNOW else f"{name} is suspended."
