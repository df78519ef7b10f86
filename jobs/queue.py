"""Declaring tasks and queueing jobs. Each app keeps its tasks in `tasks.py`.

A job runs at least once: if its worker dies it runs again, so a task must be safe to repeat.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from jobs.models import LONG, SHORT, Job

__all__ = ["LONG", "SHORT", "Run", "enqueue", "hourly", "on_start", "retry", "task"]


@dataclass
class Run:
    """What a task is given. It returns JSON or None; the text of an exception becomes the job's error."""

    job_id: int
    payload: dict[str, Any]
    progress: float = 0.0
    message: str = ""

    def report(self, progress: float, message: str = "") -> None:
        """Cheap enough to call often: it is written with the next renewal of the lease."""
        self.progress, self.message = progress, message


TaskFunction = Callable[[Run], Any]


class Task(NamedTuple):
    function: TaskFunction
    queue: str
    on_failure: Callable[[Job], None] | None


_declared: dict[str, Task] = {}
warm_ups: dict[str, list[Callable[[], None]]] = {SHORT: [], LONG: []}
chores: list[Callable[[], None]] = []


def task(
    name: str, *, queue: str, on_failure: Callable[[Job], None] | None = None
) -> Callable[[TaskFunction], TaskFunction]:
    """The name is stored in job rows, so it must outlive any renaming of the function.

    `on_failure` runs in the transaction that marks a job as failed, whatever the cause.
    """

    def declare(function: TaskFunction) -> TaskFunction:
        _declared[name] = Task(function, queue, on_failure)
        return function

    return declare


def on_start(queue: str) -> Callable[[Callable[[], None]], None]:
    """Each worker of this queue calls the function once, in the background: to load a model, say."""
    return warm_ups[queue].append


def hourly(chore: Callable[[], None]) -> None:
    """Each long worker calls the function as it starts, and then every hour."""
    chores.append(chore)


@cache
def tasks() -> dict[str, Task]:
    autodiscover_modules("tasks")
    return _declared


def enqueue(name: str, payload: dict[str, Any], *, owner: User | None = None, delay: float = 0) -> Job:
    """Writes the job in the caller's transaction, so that it exists exactly when its cause does."""
    start = timezone.now() + timedelta(seconds=delay)
    job = Job.objects.create(
        task=name, queue=tasks()[name].queue, payload=payload, owner=owner, claimable_at=start
    )
    if not delay:
        _nudge_on_commit(job)
    return job


def retry(job: Job) -> None:
    """Queue a failed job again."""
    if Job.objects.filter(pk=job.pk, status=Job.Status.FAILED).update(
        status=Job.Status.QUEUED,
        runs_before_retry=F("runs"),
        claimable_at=timezone.now(),
        progress=0,
        message="",
        error="",
        finished_at=None,
    ):
        _nudge_on_commit(job)


def _nudge_on_commit(job: Job) -> None:
    if settings.REDIS_URL:
        from jobs.celery import nudge_soon

        transaction.on_commit(lambda: nudge_soon(job.pk, job.queue))
