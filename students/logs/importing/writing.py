"""Writing new sessions and their rows in bulk. Rows are made ready between the transactions."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import TypeVar

from django.db import connection

from cards.deck import OPPOSITE
from cards.kinds import KINDS
from cards.short_writes import ShortWrites
from cards.steps import QUIZ
from cards.text import join_cell
from students.amendments import mark_withdrawn
from students.logs.details import ABOUT, EVENT_FIELDS, Details
from students.logs.importing.inserting import Columns, insert_events
from students.logs.rows import LogRow
from students.logs.stored import ATTEMPT_FIELDS
from students.models import Event, Learner, Score, Session

T = TypeVar("T")

# What a session keeps of its rows.
SUMMARY = ("step", "cards_done", "active_at", "finished_at", "origin")
_TIMES, _JSON = ([name for name, about in ABOUT.items() if about.kind == kind] for kind in ("time", "json"))
_OBJECTS_PER_WRITE = 100  # scores and amendments, which go through the ORM
_joined = lru_cache(maxsize=1024)(join_cell)


class Writer:
    """Gathers a batch of sessions that are not yet saved, and writes them together."""

    def __init__(self) -> None:
        self._sessions: list[tuple[Session, int, Sequence[LogRow]]] = []

    def add_events(self, session: Session, rows: Sequence[LogRow]) -> None:
        self._sessions.append((session, session.step, rows))
        _sum_up(session, rows)

    def write(self, writes: ShortWrites) -> None:
        if not (sessions := [session for session, *_ in self._sessions]):
            return
        people = (session.learner for session in sessions if not session.learner_id)
        learners = {id(learner): learner for learner in people if not learner.pk}
        with writes.atomic():
            Learner.objects.bulk_create(learners.values())
            Session.objects.bulk_create(sessions)
        placed = chain.from_iterable(
            zip(repeat(session), range(first, session.step), rows) for session, first, rows in self._sessions
        )
        insert_events(
            lambda size: (_columns(*zip(*some, strict=True)) for some in batched(placed, size)), writes
        )
        scores = (score for session, _, rows in self._sessions for score in scores_for(session, rows))
        for some in batched(scores, _OBJECTS_PER_WRITE):
            with writes.atomic():
                Score.objects.bulk_create(some)
        undone = (pk for session, _, rows in self._sessions for pk in withdrawn_in(session, rows))
        for ids in batched(undone, _OBJECTS_PER_WRITE):
            with writes.atomic():
                mark_withdrawn(Event.objects.filter(pk__in=ids))


def scores_for(session: Session, rows: Sequence[LogRow]) -> list[Score]:
    """Those that the rows give to its events that have none. They are not yet saved."""
    if not (given := {row.place: row.score for row in rows if row.score}):
        return []
    return [
        Score(event_id=pk, **{name.removeprefix("score_"): value for name, value in scored._asdict().items()})
        for pk, card, attempt in session.events.filter(scores=None).values_list("pk", "card", "attempt")
        if (scored := given.get((card, attempt)))
    ]


def withdrawn_in(session: Session, rows: Sequence[LogRow]) -> list[int]:
    """The ids of its events that the rows say were undone, and that still count here."""
    if not (places := {row.place for row in rows if row.details.withdrawn}):
        return []
    events = session.events.counted().values_list("pk", "card", "attempt")
    return [pk for pk, card, attempt in events if (card, attempt) in places]


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(things)
    while batch := list(islice(rest, size)):
        yield batch


def _sum_up(session: Session, rows: Sequence[LogRow]) -> None:
    first, last = rows[0].details, rows[-1].details
    session.started_at = first.served_at or first.answered_at or session.started_at
    session.step += len(rows)
    if columns := {name: None for row in rows for name in row.further or ()}:
        session.origin["columns"] = list(dict.fromkeys(session.origin.get("columns", ())) | columns)
    if any(row.is_turned for row in rows):
        session.origin["has_turned"] = True
    session.cards_done = rows[-1].card
    session.active_at = last.answered_at or session.active_at
    # A log does not say how long its sessions were meant to be. Reaching the quiz is the best sign of an end.
    session.finished_at = (
        session.active_at if session.finished_at or any(row.phase == QUIZ for row in rows) else None
    )


def _correct(row: LogRow) -> bool | None:
    if row.details.correct is not None:
        return row.details.correct
    kind = KINDS[row.kind]
    return kind.correct(kind.read_logged(row.response, row.answer, row.feedback).outcome)


def _columns(sessions: Sequence[Session], sequences: Sequence[int], rows: Sequence[LogRow]) -> Columns:
    """By `Event`'s fields. Working by column spares most cells a step in Python."""
    given: Columns = dict(zip(LogRow._fields, zip(*rows, strict=True), strict=True))
    given.update(zip(Details._fields, zip(*given["details"], strict=True), strict=True))
    columns = {name: given[name] for name in ("item", *ATTEMPT_FIELDS, *EVENT_FIELDS)}
    columns |= {
        "session_id": [session.pk for session in sessions],
        "sequence": sequences,
        "options": list(map(_joined, given["options"])),
        "correct": list(map(_correct, rows)),
        "block": [row.details.block or row.phase for row in rows],
        # Which way a turned card asks follows from how its session fitted the deck.
        "direction": [
            OPPOSITE[session.direction] if way in OPPOSITE else way
            for session, way in zip(sessions, columns["direction"], strict=True)
        ],
        "particulars": [further or None for further in given["further"]],
    }
    for name in (*_JSON, "particulars"):
        columns[name] = [None if value is None else json.dumps(value) for value in columns[name]]
    zone = "+00:00" if connection.vendor == "sqlite" else ""  # which Django leaves out there
    for name in _TIMES:
        columns[name] = [at and at.astimezone(UTC).isoformat(" ").removesuffix(zone) for at in columns[name]]
    return columns
