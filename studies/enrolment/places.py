"""Who holds a place in which condition."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from cards.errors import InputError
from students.models import AuditRecord
from studies.design.faults import MIXED_QUOTAS, faults, refuse_new_faults
from studies.enrolment import cells, finishing
from studies.models import Attendance, Condition, Participant, ParticipantQuerySet, Study
from studies.schema import MOST_PLACES

Status = Participant.Status

REHEARSAL_IDLE_MINUTES = 0.1  # a bot that has left will not be back, and a rehearsal should not wait for it


def release_abandoned(study: Study) -> None:
    """Bring places up to date: the idle lose theirs, and free ones go to those who are over the quota."""
    # Reading first spares the lock when, as mostly, nothing has changed.
    changed = (_unsettled(study), _gone_idle(study), _back_again(study))
    if not (any(each.exists() for each in changed) or _next_in_line(study)):
        return
    with transaction.atomic():
        Study.lock(study.pk)
        for person in _unsettled(study):
            finishing.settle(person)
            person.save()
        _gone_idle(study).update(status=Status.ABANDONED, over_quota=False)
        # Whoever took their place keeps it, so they join the line for a free one.
        _back_again(study).update(status=Status.ACTIVE, over_quota=True)
        study.participants.filter(pk__in=_next_in_line(study)).update(over_quota=False)


def release(study: Study, people: ParticipantQuerySet) -> None:
    """Free the places of those who are known to have left. Like the idle, they may still come back."""
    if people.filter(status=Status.ACTIVE).update(released_at=timezone.now(), held_until=None):
        release_abandoned(study)


def readmit(person: Participant) -> None:
    """Call it once an exclusion is lifted, in the same transaction. Whoever took the place keeps it."""
    _holders(person.study).filter(pk=person.pk).update(over_quota=True)
    release_abandoned(person.study)


@transaction.atomic
def set_quotas(study: Study, quotas: Mapping[str, int], actor: str) -> None:
    """The design keeps the first figures, and the audit trail the rest. Nobody who is counted drops out."""
    study = Study.lock(study.pk)
    if study.status not in (Study.Status.OPEN, Study.Status.PAUSED):
        raise InputError("Places can be changed only while a study is open or paused.")
    wanted = {each.name: quotas.get(each.name, each.quota or 0) for each in study.conditions.all()}
    if not all(0 <= quota <= MOST_PLACES for quota in wanted.values()):
        raise InputError(f"A quota is a number from 0 to {MOST_PLACES:,}.")
    if any(wanted.values()) and not all(wanted.values()):
        raise InputError(MIXED_QUOTAS)
    known = faults(study)
    for name, quota in wanted.items():
        study.conditions.filter(name=name).update(quota=quota or None)
    refuse_new_faults(known, faults(study))  # a first quota brings the ending “Study full” within reach
    release_abandoned(study)
    AuditRecord.objects.create(actor=actor, action="places", cohort=study.cohort, detail=wanted)


def _recent(study: Study) -> Q:
    minutes = REHEARSAL_IDLE_MINUTES if study.rehearsal else study.design.abandon_minutes
    cutoff = timezone.now() - timedelta(minutes=minutes)

    def since(released_at: F) -> Greatest:
        return Greatest(Value(cutoff), Coalesce(released_at, Value(cutoff)))

    recent = Q(active_at__gte=since(F("released_at"))) | Q(session__active_at__gte=since(F("released_at")))
    if not study.design.later_visits:
        return recent
    own = Attendance.objects.filter(participant=OuterRef("pk"))
    recent |= Q(Exists(own.filter(session__active_at__gte=since(OuterRef("released_at")))))
    return recent if study.rehearsal else recent | Q(held_until__gte=timezone.now())


def _unsettled(study: Study) -> ParticipantQuerySet:
    """Someone's next visit opens even if they closed the tab on their last card."""
    people = study.participants.real()
    return finishing.unsettled(people) if study.design.later_visits else people.none()


def _gone_idle(study: Study) -> ParticipantQuerySet:
    return study.participants.real().filter(~_recent(study), status=Status.ACTIVE)


def _back_again(study: Study) -> ParticipantQuerySet:
    return study.participants.real().filter(_recent(study), status=Status.ABANDONED)


def _holders(study: Study) -> ParticipantQuerySet:
    """Those who hold a place or, being over the quota, wait for one."""
    return study.participants.real().filter(status__in=(Status.ACTIVE, Status.COMPLETED), excluded_at=None)


def _next_in_line(study: Study) -> list[int]:
    """Those over the quota for whom there is now room in their cell. Who finished first comes first."""
    waiting = _holders(study).filter(over_quota=True).order_by(F("ended_at").asc(nulls_last=True), "pk")
    line = list(waiting.values_list("pk", "condition", "cell"))
    if not line:
        return []
    taken, quotas = held(study), dict(study.conditions.values_list("name", "quota"))
    counts = {name: study.itinerary(name).cells for name in {name for _, name, _ in line}}
    admitted = []
    for pk, name, cell in line:
        if cells.has_room(taken[name], cell, counts[name], quotas[name]):
            taken[name][cell] += 1
            admitted.append(pk)
    return admitted


def held(study: Study) -> defaultdict[str, Counter[int]]:
    """The places that are taken in each cell, by condition."""
    return cells.by_cell(_holders(study).filter(over_quota=False))


class Occupancy(NamedTuple):
    condition: Condition
    completed: int  # within the quota, and not excluded
    active: int
    abandoned: int


def tally(study: Study) -> list[Occupancy]:
    release_abandoned(study)
    people = study.participants.real().filter(excluded_at=None)
    people = people.exclude(status=Status.COMPLETED, over_quota=True)
    counts = Counter(
        {
            (name, status): count
            for name, status, count in people.values_list("condition", "status").annotate(Count("pk"))
        }
    )
    statuses = (Status.COMPLETED, Status.ACTIVE, Status.ABANDONED)
    return [
        Occupancy(each, *(counts[each.name, status] for status in statuses))
        for each in study.conditions.all()
    ]


def draw_condition(study: Study) -> Condition | None:
    """At random among the conditions furthest from their quota. None when every place is held.

    Exclusion, abandonment, a missed visit and withdrawal each give a place back.
    """
    release_abandoned(study)
    taken = held(study)
    counts = {condition: taken[condition.name].total() for condition in study.conditions.all()}
    filled = {
        condition: Fraction(count, condition.quota or 1)
        for condition, count in counts.items()
        if condition.quota is None or count < condition.quota
    }
    least = min(filled.values(), default=None)
    return cells.lottery.choice([each for each in filled if filled[each] == least]) if filled else None
