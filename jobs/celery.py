"""Handing jobs to Celery. A lost message costs only time, since the workers' sweep sends it again."""

import logging
import queue
import threading
from contextlib import suppress
from functools import cache

from celery import Celery
from django.conf import settings

logger = logging.getLogger(__name__)

RUN_JOB = "melil.run_job"  # the one Celery task, which `jobs.celery_worker` runs

app = Celery("melil", broker=settings.REDIS_URL or None, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    # A message that waited behind a long job would be a job that an idle worker could have had.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
)


def nudge(job_id: int, queue_name: str) -> bool:
    try:
        app.send_task(RUN_JOB, [job_id], queue=queue_name, ignore_result=True)
    except Exception as error:  # Redis and kombu raise from unrelated families
        logger.warning("Job %s waits for Redis: %s", job_id, error)
        return False
    return True


def nudge_soon(job_id: int, queue_name: str) -> None:
    """Send from a thread, so that no learner ever waits for Redis."""
    with suppress(queue.Full):
        _outbox().put_nowait((job_id, queue_name))


@cache
def _outbox() -> queue.Queue[tuple[int, str]]:
    outbox: queue.Queue[tuple[int, str]] = queue.Queue(1000)

    def send() -> None:
        while True:
            nudge(*outbox.get())

    threading.Thread(target=send, daemon=True).start()
    return outbox
