"""Taking jobs from Celery, and announcing again those whose message was lost."""

import logging
from datetime import timedelta

from django.db import connection
from django.db.models import F, Q
from django.utils import timezone

from jobs.celery import RUN_JOB, app, nudge
from jobs.models import Job
from jobs.running import DATABASE_DOWN, claimable, run_job

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(seconds=10)


@app.task(name=RUN_JOB)
def _run(job_id: int) -> None:
    try:
        run_job(job_id)
    except DATABASE_DOWN as error:
        logger.warning("Job %s waits for the database: %s", job_id, error)
        connection.close()


def consume(queue: str, name: str) -> None:
    """One job at a time in this very process: the caller starts as many as it wants, and restarts them."""
    options = ["--pool=solo", f"--queues={queue}", f"--hostname={name}", "--loglevel=WARNING"]
    app.worker_main(
        ["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"]
    )


def sweep(queue: str) -> None:
    """Announce jobs whose message was lost, whose worker died, or whose delay is over."""
    now = timezone.now()
    overdue = claimable(queue).filter(
        Q(nudged_at__lt=now - RESEND_AFTER) | Q(nudged_at__lt=F("claimable_at"))
    )
    for job_id in list(overdue.order_by("pk").values_list("pk", flat=True)[:200]):
        if not nudge(job_id, queue):
            return
        Job.objects.filter(pk=job_id).update(nudged_at=now)
