"""What follows from cards that are done and windows that have closed.

Each function changes a person who was read under the study's lock, and leaves the saving to its caller.
"""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from cards.blocks.parts import every_block
from students.models import Session
from students.sessions.playing import replayed
from studies.enrolment import cells, visits
from studies.models import Attendance, Participant, ParticipantQuerySet

Stage, Status = Participant.Stage, Participant.Status


def unsettled(people: ParticipantQuerySet) -> ParticipantQuerySet:
    """Those whom `settle` would change."""
    done = Q(session__finished_at__isnull=False) & ~Q(participant__stage=Stage.CLOSING)
    missed = Q(required=True, session=None, closes_at__lt=timezone.now(), participant__ended_at=None)
    rows = Attendance.objects.filter(done | missed, participant__in=people, finished_at=None)
    return people.filter(pk__in=rows.values("participant"))


def settle(person: Participant) -> None:
    if not person.session_id:
        return
    rows = visits.attendances(person)
    for row in rows:
        if row.cards_are_done and not row.finished_at:
            leave_cards(person, row, rows)
    now = timezone.now()
    missed = (
        row for row in rows if row.required and not row.session and row.closes_at and row.closes_at < now
    )
    if not person.has_ended and any(missed):
        _cut_short(person, Status.MISSED_VISIT)


def leave_cards(person: Participant, row: Attendance, rows: Sequence[Attendance]) -> None:
    """`row` is one of `rows`, which are all of theirs."""
    completes = row is visits.completing(rows)
    if completes and person.stage == Stage.CLOSING:
        return
    person.come_back()
    finished_at = row.session and row.session.finished_at
    row.stopped = bool(row.session and finished_at and _met_a_stop(row.session))
    if row.stopped and not person.has_ended:
        _cut_short(person, Status.STOPPED)
    if not completes or person.has_ended:
        _finish(person, row, rows, finished_at or timezone.now())
    elif person.study.design.closing:
        person.stage = Stage.CLOSING
    else:
        complete(person, rows)


def complete(person: Participant, rows: Sequence[Attendance]) -> None:
    study = person.study
    quota = study.conditions.get(name=person.condition).quota
    if quota and not person.preview:  # the quota may have been lowered since they took their place
        counted = cells.by_cell(study.participants.counted())[person.condition]
        count = study.itinerary(person.condition).cells
        person.over_quota |= not cells.has_room(counted, person.cell, count, quota)
    person.stage = Stage.DONE
    person.end(Status.COMPLETED)
    _finish(person, visits.completing(rows), rows, person.ended_at)


def _finish(person: Participant, row: Attendance, rows: Sequence[Attendance], at: datetime | None) -> None:
    row.finished_at = at
    row.save(update_fields=["finished_at", "stopped"])
    visits.schedule(person, rows)


def _cut_short(person: Participant, status: Participant.Status) -> None:
    person.end(status)
    person.over_quota = False


def _met_a_stop(session: Session) -> bool:
    blocks = every_block(session.script.blocks if session.script else ())
    return any(block.at_cap == "stop" for _, block in blocks) and replayed(session).run.stopped
