"""Who holds a place in which condition."""

import secrets
from collections import Counter
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Q
from django.utils import timezone

from studies.models import Condition, Participant, ParticipantQuerySet, Study

Status = Participant.Status


lock = Study.lock


def release_abandoned(study: Study) -> None:
    """Bring places up to date: the idle lose theirs, and free ones go to those who are over the quota."""
    # Reading first spares the lock when, as mostly, nothing has changed.
    if not (_gone_idle(study).exists() or _back_again(study).exists() or _next_in_line(study)):
        return
    with transaction.atomic():
        Study.lock(study.pk)
        _gone_idle(study).update(status=Status.ABANDONED, over_quota=False)
        # Whoever took their place keeps it, so they join the line for a free one.
        _back_again(study).update(status=Status.ACTIVE, over_quota=True)
        study.participants.filter(pk__in=_next_in_line(study)).update(over_quota=False)


def readmit(person: Participant) -> None:
    """Call it once an exclusion is lifted, in the same transaction. Whoever took the place keeps it."""
    _holders(person.study).filter(pk=person.pk).update(over_quota=True)
    release_abandoned(person.study)


def _recent(study: Study) -> Q:
    cutoff = timezone.now() - timedelta(minutes=study.design.abandon_minutes)
    return Q(active_at__gte=cutoff) | Q(session__active_at__gte=cutoff)


def _gone_idle(study: Study) -> ParticipantQuerySet:
    return study.participants.real().filter(~_recent(study), status=Status.ACTIVE)


def _back_again(study: Study) -> ParticipantQuerySet:
    return study.participants.real().filter(_recent(study), status=Status.ABANDONED)


def _holders(study: Study) -> ParticipantQuerySet:
    """Those who hold a place or, being over the quota, wait for one."""
    return study.participants.real().filter(status__in=(Status.ACTIVE, Status.COMPLETED), excluded_at=None)


def _next_in_line(study: Study) -> list[int]:
    """Those over the quota for whom there is now room. Who finished first comes first."""
    waiting = _holders(study).filter(over_quota=True).order_by(F("ended_at").asc(nulls_last=True), "pk")
    line = list(waiting.values_list("pk", "condition"))
    if not line:
        return []
    held = dict(_holders(study).filter(over_quota=False).values_list("condition").annotate(Count("pk")))
    admitted = []
    for name, quota in study.conditions.values_list("name", "quota"):
        room = None if quota is None else max(quota - held.get(name, 0), 0)
        admitted += [pk for pk, condition in line if condition == name][:room]
    return admitted


class Tally(NamedTuple):
    condition: Condition
    completed: int  # within the quota, and not excluded
    active: int
    abandoned: int


def tally(study: Study) -> list[Tally]:
    release_abandoned(study)
    people = study.participants.real().filter(excluded_at=None, over_quota=False)
    counts = Counter(
        {
            (name, status): count
            for name, status, count in people.values_list("condition", "status").annotate(Count("pk"))
        }
    )
    statuses = (Status.COMPLETED, Status.ACTIVE, Status.ABANDONED)
    return [
        Tally(each, *(counts[each.name, status] for status in statuses)) for each in study.conditions.all()
    ]


def draw_condition(study: Study) -> Condition | None:
    """At random among the conditions furthest from their quota. None when every place is held.

    Exclusion, abandonment and withdrawal each give a place back.
    """
    held = {row.condition: row.completed + row.active for row in tally(study)}
    filled = {
        condition: Fraction(count, condition.quota or 1)
        for condition, count in held.items()
        if condition.quota is None or count < condition.quota
    }
    least = min(filled.values(), default=None)
    return secrets.choice([each for each in filled if filled[each] == least]) if filled else None
