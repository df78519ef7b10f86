"""Deleting a learner's progress, or a whole account."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import ProtectedError

from practice.classes import close_class
from practice.models import Classroom
from students.models import AuditRecord, Event, Learner


@transaction.atomic
def erase_progress(learner: Learner) -> None:
    """Sittings, answers, scores and places in classes."""
    # Locked, so that an answer in flight cannot add a row behind the deletion.
    sessions = len(learner.sessions.select_for_update().values_list("pk"))
    erased = {"sessions": sessions, "rows": Event.objects.filter(session__learner=learner).count()}
    learner.delete()
    AuditRecord.objects.create(actor="the learner", action="erase", detail=erased)


@transaction.atomic
def delete_account(user: User) -> None:
    """Also its progress, the classes that only it teaches, and the decks that nobody else has used."""
    if learner := Learner.objects.filter(user=user).first():
        erase_progress(learner)
    for classroom in Classroom.objects.filter(cohort__members=user):
        if classroom.cohort.members.count() == 1:
            close_class(classroom)
    for deck in user.decks.all():
        with suppress(ProtectedError):  # other people's logs would lose their meaning
            deck.delete()
    user.delete()
