"""From the log to FSRS ratings. Nobody grades themselves: every rating comes from a real answer."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from fsrs import Rating

from cards.attempt import EX, MC, SYN, TP
from cards.deck import Deck
from cards.explaining import explain
from cards.protocol import Protocol
from practice.policy import is_typed
from practice.schedule import Answer
from students.models import Event, Session
from students.scores import with_scores

STRONG_SYNONYM = 3
_FIELDS = ("session_id", "prompt", "answer", "kind", "response", "correct", "context", "answered_at")


def answers(sessions: QuerySet[Session], deck: Deck) -> Iterator[Answer]:
    """First attempts at the items that `deck` still has, whichever version of it they were made on."""
    protocols = {pk: Protocol(**protocol) for pk, protocol in sessions.values_list("pk", "protocol")}
    events = Event.objects.filter(session__in=sessions.values("pk"), attempt=1, answered_at__isnull=False)
    rows = with_scores(events).order_by("answered_at", "pk").values_list(*_FIELDS, "score_level", named=True)
    for row in rows:
        index = deck.index_of.get(row.prompt)
        if index is None or row.session_id not in protocols:
            continue
        item = deck.items[index]
        if row.answer in item.answers and not item.quiz:
            yield Answer(index, row.answered_at, _rating(deck, index, row, protocols[row.session_id]))


def _rating(deck: Deck, index: int, row: Any, protocol: Protocol) -> Rating | None:
    """Hard is a right answer that had help, or a wrong one that was only mistyped."""
    if row.kind == EX:
        return None
    if row.kind == SYN:
        return _synonym_rating(row)
    if row.correct:
        had_options = row.kind == MC and is_typed(deck.items[index], protocol)
        return Rating.Hard if had_options else Rating.Good
    explanation = explain(deck, index, row.response) if row.kind == TP else None
    return Rating.Hard if explanation and explanation.is_slip else Rating.Again


def _synonym_rating(row: Any) -> Rating | None:
    if row.response and row.score_level is None:  # not scored yet
        return None
    if not row.response or row.score_level < STRONG_SYNONYM:
        return Rating.Again
    return Rating.Hard if row.context == "high" else Rating.Good
