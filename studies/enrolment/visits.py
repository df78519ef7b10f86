"""When each of a person's visits opens, and how it stands."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet, TextChoices
from django.utils import timezone

from studies.itinerary import Itinerary
from studies.models import Attendance, Participant

# How long a place is held for a visit that is due and never closes. Chosen by judgement.
PATIENCE = timedelta(days=7)


class State(TextChoices):
    WAITING = "waiting"  # it is the next, and its window has not opened
    DUE = "due"
    BEGUN = "begun"
    DONE = "done"
    MISSED = "missed"
    NOT_REACHED = "not_reached", "Not reached"  # another comes first, or the study has ended for them


class VisitStanding(NamedTuple):
    """An `attendance`, and its `state`."""

    attendance: Attendance
    state: State


def with_sessions(rows: QuerySet[Attendance]) -> QuerySet[Attendance]:
    return rows.select_related("session").defer("session__state", "session__protocol", "session__plan")


def attendances(person: Participant) -> list[Attendance]:
    return list(with_sessions(person.attendances.all()))


def standings(person: Participant, rows: Sequence[Attendance] | None = None) -> list[VisitStanding]:
    """Visits are taken in order. One that was begun in time stays open while its person is at work on it."""
    now = timezone.now()
    idle_since = now - timedelta(minutes=person.study.design.abandon_minutes)
    is_over, is_blocked, found = person.was_cut_short, False, []
    for row in attendances(person) if rows is None else rows:
        at_work = row.session and (row.cards_are_done or row.session.active_at >= idle_since)
        if row.finished_at:
            state = State.DONE
        elif row.closes_at and row.closes_at < now and not at_work:
            state = State.MISSED
        elif is_over or row.opens_at is None or (is_blocked and not row.session):
            state = State.NOT_REACHED
        elif row.session:
            state = State.BEGUN
        else:
            state = State.WAITING if now < row.opens_at else State.DUE
        found.append(VisitStanding(row, state))
        is_over |= row.stopped or (row.required and state == State.MISSED)
        is_blocked |= state not in (State.DONE, State.MISSED)
    return found


def open_now(person: Participant, visits: Sequence[VisitStanding]) -> Attendance | None:
    """The one to work on. Where none is due, one that was left past its window may still be finished."""
    if under_way := [row for row, state in visits if state in (State.DUE, State.BEGUN)]:
        return under_way[0]
    begun = [row for row, _ in visits if row.session]
    return begun[-1] if begun and not (begun[-1].finished_at or person.was_cut_short) else None


def awaited(visits: Sequence[VisitStanding]) -> Attendance | None:
    return next((row for row, state in visits if state == State.WAITING), None)


def list_visits(person: Participant, itinerary: Itinerary) -> None:
    """For someone who has just taken a place."""
    rows = [
        Attendance(participant=person, number=number, name=each.name, required=each.visit.required)
        for number, each in enumerate(itinerary.occasions, 1)
    ]
    rows[0].required, rows[0].opens_at = True, person.assigned_at
    Attendance.objects.bulk_create(rows)


def completing(rows: Sequence[Attendance]) -> Attendance:
    """The visit that completes the study, and that the closing questions follow."""
    return [row for row in rows if row.required][-1]


def schedule(person: Participant, rows: Sequence[Attendance]) -> None:
    """Call it when a visit is finished, and then save the person.

    A delay that counts from an optional visit counts from its close, until that visit is finished.
    """
    if len(rows) == 1:
        return
    ends: dict[str, datetime | None] = {}
    has_stopped = False
    for row, occasion in zip(rows, person.study.itinerary(person.condition).occasions, strict=True):
        if not (row.is_first or row.session):
            start, window = None if has_stopped else ends[occasion.since], occasion.visit.window_days
            opens = start + timedelta(days=occasion.after_days) if start else None
            closes = opens + timedelta(days=window) if opens and window else None
            if (opens, closes) != (row.opens_at, row.closes_at):
                row.opens_at, row.closes_at = opens, closes
                row.save(update_fields=["opens_at", "closes_at"])
        ends[row.name] = row.finished_at or (None if row.required else row.closes_at)
        has_stopped |= row.stopped
    person.held_until = min(
        (
            row.closes_at or row.opens_at + PATIENCE
            for row in rows[: completing(rows).number]
            if row.opens_at and not row.finished_at and (row.required or not row.closes_at)
        ),
        default=None,
    )
