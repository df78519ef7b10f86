"""Leaving someone out of the analysis. Their data stays, and is exported with the reason."""

from django.db import transaction
from django.utils import timezone

from cards.errors import InputError
from students.models import AuditRecord
from studies.enrolment import places
from studies.models import Participant, Study

LONGEST_REASON = 1000


def exclude(participant: Participant, reason: str, actor: str) -> None:
    reason = " ".join(reason.replace("\0", "").split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"Give a reason for the exclusion, of up to {LONGEST_REASON:,} characters.")
    _set_reason(participant, reason, actor)


def include(participant: Participant, actor: str) -> None:
    _set_reason(participant, "", actor)


@transaction.atomic
def _set_reason(participant: Participant, reason: str, actor: str) -> None:
    study = Study.lock(participant.study_id)
    person = study.participants.filter(pk=participant.pk).first()
    if person is None or bool(person.excluded_at) == bool(reason):
        return
    person.excluded_at, person.exclusion_reason = timezone.now() if reason else None, reason
    person.save(update_fields=["excluded_at", "exclusion_reason"])
    if reason:
        places.release_abandoned(study)
    else:
        places.readmit(person)
    # The reason describes a person, so it stays in their own row, where a withdrawal erases it.
    action = "exclude" if reason else "include"
    AuditRecord.objects.create(
        actor=actor, action=action, cohort=study.cohort, detail={"condition": person.condition}
    )
