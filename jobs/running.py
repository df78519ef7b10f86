"""Claiming and running jobs: the one code path of the embedded worker and of Celery."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs.models import PENDING, QUEUES, Job
from jobs.queue import Run, tasks

logger = logging.getLogger(__name__)

DATABASE_DOWN = (OperationalError, InterfaceError)
# A job that kills its worker (out of memory, say) must not do so for ever.
MOST_INTERRUPTIONS = 10


def claimable(*queues: str) -> QuerySet[Job]:
    return Job.objects.filter(status__in=PENDING, queue__in=queues, claimable_at__lte=timezone.now())


def run_next(*queues: str) -> bool:
    """Run the oldest job that is free. False when there was none."""
    return any(map(run_job, list(claimable(*queues).order_by("pk").values_list("pk", flat=True)[:8])))


def run_pending() -> None:
    """Run jobs in this process until none is free."""
    while run_next(*QUEUES):
        pass


def run_job(job_id: int) -> bool:
    job = claimable(*QUEUES).filter(pk=job_id).first()
    if job is None:
        return False
    # Two workers may have read the same row; the count lets only one of these updates match.
    unclaimed = claimable(job.queue).filter(pk=job_id, runs=job.runs)
    if not unclaimed.update(status=Job.Status.RUNNING, runs=job.runs + 1, claimable_at=_lease_end()):
        return False
    mine = Job.objects.filter(pk=job_id, runs=job.runs + 1, status=Job.Status.RUNNING)
    if job.runs - job.runs_before_retry >= MOST_INTERRUPTIONS:
        _fail(
            mine, f"It was interrupted {MOST_INTERRUPTIONS} times. Its worker may be running out of memory."
        )
        return True

    run = Run(job_id, job.payload)
    try:
        with _renewing_lease(mine, run):
            result = tasks()[job.task].function(run)
        _finish(mine, status=Job.Status.DONE, result=result, progress=1, message="")
    except DATABASE_DOWN:
        raise  # not the job's fault: it runs again when the lease ends
    except ValueError as error:  # bad input, with a message for people
        _fail(mine, str(error))
    except Exception as error:
        logger.exception("Job %s failed", job)
        _fail(mine, f"{type(error).__name__}: {error}")
    return True


def _finish(mine: QuerySet[Job], **outcome: Any) -> None:
    mine.update(finished_at=timezone.now(), **outcome)


@transaction.atomic
def _fail(mine: QuerySet[Job], cause: str) -> None:
    if job := mine.select_for_update().first():
        job.error = cause.replace("\0", "")
        _finish(mine, status=Job.Status.FAILED, error=job.error)
        if (declared := tasks().get(job.task)) and declared.on_failure:
            declared.on_failure(job)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


@contextmanager
def _renewing_lease(mine: QuerySet[Job], run: Run) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(min(1, settings.JOB_LEASE_SECONDS / 4)):
            try:
                mine.update(claimable_at=_lease_end(), progress=run.progress, message=run.message)
            except DATABASE_DOWN:
                connection.close()
        with suppress(*DATABASE_DOWN):
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
