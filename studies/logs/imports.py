"""Renaming and deleting an imported log."""

from django.db import connection, transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery, Sum

from cards.errors import InputError
from cards.orphans import delete_orphaned_decks
from jobs.models import Job
from knowledge.models import Fit, StateSnapshot
from students.erasure.scrubbing import scrub_after_commit
from students.logs.importing.run import lock_imports
from students.models import AuditRecord, Cohort, Event, Learner, Score, Session
from studies.models import Study

_SESSIONS_PER_BATCH = 500  # Django loads the rows that it deletes


def extent(sessions: QuerySet[Session]) -> dict[str, int]:
    """The `learners` and `rows` of these sessions, without previews."""
    return sessions.filter(preview=False).aggregate(
        learners=Count("learner", distinct=True), rows=Sum(F("step") - 1, default=0)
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


@transaction.atomic
def delete_import(cohort: Cohort, actor: str) -> None:
    """Delete its sessions, rows and scores, every fit that read it, and the learners known only from it."""
    lock_imports()
    if not Cohort.objects.filter(pk=cohort.pk, kind=Cohort.Kind.IMPORT).exists():
        return
    if studies_planning_with(cohort).exists():
        raise InputError("A study under way plans its cards with a fit of this log. Close the study first.")
    detail = {"name": cohort.name, "fits": _delete_fits(cohort), **_delete_sessions(cohort)}
    # Someone who is in a later import too now comes from that one.
    others = Session.objects.filter(learner=OuterRef("pk")).order_by("pk").values("cohort")[:1]
    Learner.objects.filter(source=cohort).update(source=Subquery(others))
    Cohort.objects.filter(pk=cohort.pk).delete()
    delete_orphaned_decks()
    scrub_after_commit()
    AuditRecord.objects.create(actor=actor, action="delete import", detail=detail)


def _delete_fits(cohort: Cohort) -> int:
    fits = list(Fit.objects.filter(cohorts=cohort).only("job"))
    for fit in fits:
        fit.jobs.filter(status=Job.Status.FAILED).delete()  # the others will find nothing to do
        fit.delete()
    return len(fits)


def _delete_sessions(cohort: Cohort) -> dict[str, int]:
    sessions = list(cohort.sessions.values_list("pk", "learner"))
    StateSnapshot.objects.filter(first_session__learner__in=cohort.sessions.values("learner")).delete()
    Score.objects.filter(event__session__cohort=cohort).delete()
    with connection.cursor() as cursor:  # the ORM would first load every event
        own = f"SELECT id FROM {Session._meta.db_table} WHERE cohort_id = %s"
        cursor.execute(f"DELETE FROM {Event._meta.db_table} WHERE session_id IN ({own})", [cohort.pk])
        rows = cursor.rowcount
    for start in range(0, len(sessions), _SESSIONS_PER_BATCH):
        ids, learners = zip(*sessions[start : start + _SESSIONS_PER_BATCH], strict=True)
        Session.objects.filter(pk__in=ids).delete()
        Learner.objects.filter(pk__in=learners, sessions=None).delete()
    return {"sessions": len(sessions), "rows": rows}
