"""Deleting a learner's progress, or a whole account."""

from django.contrib.auth.models import User
from django.db import transaction

from cards import uploads
from cards.orphans import delete_orphaned_decks
from practice.classes import close_class
from practice.imports.job import imports_of
from practice.models import Classroom
from students.erasure.erasing import erase_account, erase_learner
from students.models import AuditRecord, Learner


@transaction.atomic
def erase_progress(learner: Learner) -> None:
    """Sittings, answers, scores and places in classes."""
    erased = erase_learner(learner)
    delete_orphaned_decks()
    AuditRecord.objects.create(actor="the learner", action="erase", detail=erased)


@transaction.atomic
def delete_account(user: User) -> None:
    """Also its progress, the classes that only it teaches, and its decks, each once no record needs it."""
    if learner := Learner.objects.filter(user=user).first():
        erase_progress(learner)
    for classroom in Classroom.objects.filter(cohort__members=user):
        if classroom.cohort.members.count() == 1:
            close_class(classroom)
    imports_of(user).delete()
    uploads.discard_all(user.pk)
    user.decks.update(public=False)
    erase_account(user)
    delete_orphaned_decks()
