"""Renaming and deleting an imported log."""

from django.db import transaction
from django.db.models import Count, QuerySet, Sum

from cards.errors import InputError
from jobs.models import Job
from knowledge.models import Fit, StateSnapshot
from students.logs.importing.hiding import changing_imports, hide
from students.models import TURN_COUNT, AuditRecord, Cohort, Session
from studies.models import Study


def extent(sessions: QuerySet[Session]) -> dict[str, int]:
    """The `learners` and `rows` of these sessions, without previews and what was undone here."""
    return sessions.filter(preview=False).aggregate(
        learners=Count("learner", distinct=True), rows=Sum(TURN_COUNT, default=0)
    )


def studies_planning_with(cohort: Cohort) -> QuerySet[Study]:
    """Those under way that choose their cards with a model fitted to this log."""
    fits = list(Fit.objects.filter(cohorts=cohort).values_list("pk", flat=True))
    running = Study.objects.filter(status__in=[Study.Status.OPEN, Study.Status.PAUSED])
    return running.filter(conditions__protocol__policy_settings__fit__in=fits).distinct()


@transaction.atomic
def rename_import(cohort: Cohort, name: str, actor: str) -> None:
    if Cohort.objects.filter(pk=cohort.pk).exclude(name=name).update(name=name):
        detail = {"from": cohort.name, "to": name}
        AuditRecord.objects.create(actor=actor, action="rename import", cohort=cohort, detail=detail)


def delete_import(cohort: Cohort, actor: str) -> None:
    """Delete its sessions, rows and scores, every fit that read it, and the learners known only from it.

    One short transaction takes it out of sight, and its rows go after that.
    """
    with changing_imports(), transaction.atomic():
        if not Cohort.objects.filter(pk=cohort.pk, kind=Cohort.Kind.IMPORT).exists():
            return
        if studies_planning_with(cohort).exists():
            raise InputError(
                "A study under way plans its cards with a fit of this log. Close the study first."
            )
        size = cohort.sessions.aggregate(sessions=Count("pk"), rows=Sum(TURN_COUNT, default=0))
        detail = {"name": cohort.name, "fits": _delete_fits(cohort), **size}
        StateSnapshot.objects.filter(first_session__learner__in=cohort.sessions.values("learner")).delete()
        hide(cohort)
        AuditRecord.objects.create(actor=actor, action="delete import", detail=detail)


def _delete_fits(cohort: Cohort) -> int:
    fits = list(Fit.objects.filter(cohorts=cohort).only("job"))
    for fit in fits:
        fit.jobs.filter(status=Job.Status.FAILED).delete()  # the others will find nothing to do
        fit.delete()
    return len(fits)
