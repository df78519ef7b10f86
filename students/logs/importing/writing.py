"""Writing imported rows in bulk. On SQLite answers wait for an import, so this has to be quick."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet

from cards.deck import OPPOSITE
from cards.kinds import KINDS
from cards.steps import QUIZ
from cards.text import join_cell
from students.logs.details import ABOUT, Details
from students.logs.rows import LogRow, Scored
from students.logs.stored import ATTEMPT_FIELDS
from students.models import Event, Learner, Score, Session

ROWS_PER_STATEMENT = 500  # chosen by judgement
_FIELDS = ("session_id", "sequence", "item", *ATTEMPT_FIELDS, *Details._fields, "particulars")
_TIMES, _JSON = ([name for name, about in ABOUT.items() if about.kind == kind] for kind in ("time", "json"))
_SUMMARY = ("step", "cards_done", "active_at", "finished_at", "origin")


class Writer:
    """Gathers the new events and scores of a batch of sessions, and writes them together."""

    def __init__(self) -> None:
        self._events: list[tuple[Session, int, Sequence[LogRow]]] = []
        self._scores: list[tuple[Session, dict[tuple[int, int], Scored]]] = []

    def add_events(self, session: Session, rows: Sequence[LogRow]) -> None:
        if rows:
            self._events.append((session, session.step, rows))
            _sum_up(session, rows)

    def add_scores(self, session: Session, rows: Sequence[LogRow]) -> None:
        """Rows that were imported before their score was ready get it now."""
        if scores := {row.place: row.score for row in rows if row.score}:
            self._scores.append((session, scores))

    def write(self) -> QuerySet[Session]:
        """Returns the sessions that changed."""
        sessions = [session for session, *_ in self._events]
        Session.objects.bulk_update([session for session in sessions if session.pk], _SUMMARY)
        new = [session for session in sessions if not session.pk]
        learners = {id(session.learner): session.learner for session in new if not session.learner.pk}
        Learner.objects.bulk_create(learners.values())
        Session.objects.bulk_create(new)
        _insert(chain.from_iterable(_rows(*each) for each in self._events))
        Score.objects.bulk_create(chain.from_iterable(_missing_scores(*each) for each in self._scores))
        scored = [session.pk for session, _ in self._scores]
        Session.objects.filter(pk__in=scored).update(scorings=F("scorings") + 1)
        return Session.objects.filter(pk__in=[*scored, *(session.pk for session in sessions)])


def _sum_up(session: Session, rows: Sequence[LogRow]) -> None:
    first, last = rows[0].details, rows[-1].details
    if not session.pk:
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
    kind = KINDS[row.kind]
    if row.details.correct is not None:
        return row.details.correct
    return kind.correct(kind.read_logged(row.response, row.answer, row.feedback).outcome)


def _rows(session: Session, first_step: int, rows: Sequence[LogRow]) -> Iterator[tuple[Any, ...]]:
    time, json = connection.ops.adapt_datetimefield_value, connection.ops.adapt_json_value
    for sequence, row in enumerate(rows, first_step):
        cells, details = row._asdict(), row.details._asdict()
        cells["options"] = join_cell(row.options)
        details["correct"] = _correct(row)
        details["block"] = details["block"] or row.phase
        if row.is_turned:  # which way that is follows from how the session fitted its deck
            details["direction"] = OPPOSITE[session.direction]
        details["particulars"] = row.further or None
        for name in (*_JSON, "particulars"):
            if details[name] is not None:
                details[name] = json(details[name], None)
        for name in _TIMES:
            details[name] = time(details[name])
        yield session.pk, sequence, row.item, *map(cells.get, ATTEMPT_FIELDS), *details.values()


def _insert(rows: Iterator[tuple[Any, ...]]) -> None:
    """`bulk_create` spends several times as long on building and compiling each row."""
    quote = connection.ops.quote_name
    head = f"INSERT INTO {quote(Event._meta.db_table)} ({', '.join(map(quote, _FIELDS))}) VALUES "
    marks = f"({', '.join(['%s'] * len(_FIELDS))})"
    with connection.cursor() as cursor:
        while batch := list(islice(rows, ROWS_PER_STATEMENT)):
            cursor.execute(head + ", ".join([marks] * len(batch)), list(chain.from_iterable(batch)))


def _missing_scores(session: Session, scores: dict[tuple[int, int], Scored]) -> Iterator[Score]:
    for pk, card, attempt in session.events.filter(scores=None).values_list("pk", "card", "attempt"):
        if scored := scores.get((card, attempt)):
            values = {column.removeprefix("score_"): value for column, value in scored._asdict().items()}
            yield Score(event_id=pk, **values)
