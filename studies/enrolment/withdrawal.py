"""Withdrawal: the one way in which anything leaves a study's log."""

from django.db import transaction

from cards.orphans import delete_orphaned_decks
from students.erasure.erasing import erase_learner
from students.models import AuditRecord
from studies.enrolment import places
from studies.enrolment.hashing import person_hash
from studies.models import Participant, Study

PARTICIPANT = "the participant"


@transaction.atomic
def erase(participant: Participant, actor: str = PARTICIPANT) -> None:
    """Delete the learner, and with them their sessions, answers, scores and payments. Safe to repeat."""
    study = Study.lock(participant.study_id)
    if not study.participants.filter(pk=participant.pk).exists():
        return
    records = study.participants.filter(pk=participant.pk)
    if participant.recruiter_id and not participant.preview:
        # Before secret keys were checked, a lost one let the same person in twice.
        records |= study.participants.real().filter(recruiter_id__iexact=participant.recruiter_id)
    erased = [erase_learner(record.learner) for record in records.select_related("learner")]
    delete_orphaned_decks()
    if not participant.preview:
        study.withdrawals.create(person_hash=person_hash(participant.recruiter_id))
        for detail in erased:
            AuditRecord.objects.create(actor=actor, action="erase", cohort=study.cohort, detail=detail)
        places.release_abandoned(study)
