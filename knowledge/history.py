"""Stored events, as the models read them."""

from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from cards.attempt import SYN, Attempt
from cards.deck import Deck
from knowledge.models import Fit
from models_pkt import ModelError, events
from models_pkt.lexicon import Lexicon
from students.logs.stored import ATTEMPT_FIELDS, Snapshot, as_attempt
from students.models import Event, Session

# A learner's knowledge is drawn from this many of their latest rows, so that a page's cost is bounded.
MOST_TRACED_ROWS = 2000


class Log(NamedTuple):
    deck: Lexicon
    learners: list[list[events.Event]]
    left_out: int

    @property
    def rows(self) -> int:
        return sum(map(len, self.learners))


@lru_cache(maxsize=16)
def lexicon_of(deck: Deck) -> Lexicon:
    return Lexicon.of(deck)


def log_of(fit: Fit) -> Log:
    deck, left_out = lexicon_of(fit.deck), 0
    learners: dict[int, list[events.Event]] = {}
    traced = Event.objects.filter(pk__lte=fit.last_event).exclude(kind=SYN)
    for session, rows in Snapshot(fit.sessions.all(), traced).read(*ATTEMPT_FIELDS):
        for row in rows:
            if event := _encode(deck, as_attempt("", session.label, row)):
                learners.setdefault(session.learner_id, []).append(event)
            else:
                left_out += 1
    return Log(deck, list(learners.values()), left_out)


def history_at(session: Session, card: int | None, among: QuerySet[Session]) -> list[events.Event]:
    return events_of(lexicon_of(session.deck), rows_at(session, card, among))


def events_of(deck: Lexicon, rows: list[Attempt]) -> list[events.Event]:
    return [event for row in rows if (event := _encode(deck, row))]


def rows_at(session: Session, card: int | None, among: QuerySet[Session]) -> list[Attempt]:
    """What the learner met on this deck in earlier sessions `among` those given, then through `card`."""
    earlier = among.filter(
        learner=session.learner_id,
        deck_version__deck=session.deck_version.deck_id,
        direction=session.direction,
        started_at__lte=session.started_at,
    ).exclude(started_at=session.started_at, pk__gte=session.pk)
    own = session.events.all() if card is None else session.events.filter(card__lte=card)
    found = (Event.objects.filter(session__in=earlier) | own).exclude(kind=SYN)
    latest = found.order_by("-session__started_at", "-session_id", "-sequence")[:MOST_TRACED_ROWS]
    rows = latest.values_list("session__label", *ATTEMPT_FIELDS)
    return [as_attempt("", label, row) for label, *row in rows][::-1]


def _encode(deck: Lexicon, row: Attempt) -> events.Event | None:
    """None for a row whose prompt, answer or options are not in this deck, as after an edit."""
    try:
        return events.encode(deck, row)
    except ModelError:
        return None
