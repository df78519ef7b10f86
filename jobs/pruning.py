"""Deleting finished jobs that nothing needs. Every synonym answer makes one, so they would pile up."""

import json
from datetime import timedelta

from django.db.models import Exists, ForeignObjectRel, OuterRef, QuerySet
from django.utils import timezone

from jobs.models import Job

# A failure stays long enough for someone back from a holiday to read it and retry.
KEPT_FOR = {Job.Status.DONE: timedelta(days=7), Job.Status.FAILED: timedelta(days=30)}
_BATCH = 500  # small, since on SQLite an answer waits for each


def prune() -> None:
    for status, age in KEPT_FOR.items():
        old = _unclaimed().filter(status=status, finished_at__lt=timezone.now() - age)
        ids = sorted(set(old.values_list("pk", flat=True)) - _latest_results())
        for start in range(0, len(ids), _BATCH):
            old.filter(pk__in=ids[start : start + _BATCH]).delete()  # asked again: it may have been retried


def _unclaimed() -> QuerySet[Job]:
    """Jobs that no row of any app points at."""
    jobs = Job.objects.all()
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            pointing = relation.field.model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            jobs = jobs.filter(~Exists(pointing))
    return jobs


def _latest_results() -> set[int]:
    """Pages show the latest answer to a question, such as a study's power, however old it is."""
    answered = Job.objects.filter(result__isnull=False).order_by("pk").values_list("task", "payload", "pk")
    return set({(task, json.dumps(payload, sort_keys=True)): pk for task, payload, pk in answered}.values())
