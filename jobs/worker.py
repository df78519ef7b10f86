"""One worker process for one queue: Celery when there is a Redis, else a loop over the job table."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from jobs.models import LONG, SHORT, Worker
from jobs.pruning import prune
from jobs.queue import chores, tasks, warm_ups
from jobs.running import DATABASE_DOWN, run_next

logger = logging.getLogger(__name__)

POLL_SECONDS = {SHORT: 0.05, LONG: 0.5}
SILENT_AFTER = timedelta(seconds=15)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER)


def local_workers() -> QuerySet[Worker]:
    return live_workers().filter(name__endswith=f"@{socket.gethostname()}")


def work(queue: str) -> None:
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    if queue == LONG and hasattr(os, "nice"):
        os.nice(10)  # learners come before fits
    _in_background(lambda: _show_life(name, queue), pause=4)
    tasks()  # importing them declares the warm-ups too
    for warm_up in warm_ups[queue]:
        threading.Thread(target=warm_up, daemon=True).start()
    if queue == LONG:
        _in_background(keep_house, pause=3600)
    if not settings.REDIS_URL:
        _repeat(lambda: run_next(queue), pause=POLL_SECONDS[queue])
        return

    from jobs.celery_worker import consume, sweep

    _in_background(lambda: sweep(queue), pause=1)
    consume(queue, name)


def keep_house() -> None:
    for chore in (prune, *chores):
        try:
            chore()
        except DATABASE_DOWN:
            raise
        except Exception:  # one chore's fault must not end the others for good
            logger.exception("%s failed", chore.__name__)


def _show_life(name: str, queue: str) -> None:
    now = timezone.now()
    if not Worker.objects.filter(name=name).update(seen_at=now):
        Worker.objects.filter(seen_at__lt=now - SILENT_AFTER).delete()
        Worker.objects.create(name=name, queue=queue, seen_at=now)


def _in_background(step: Callable[[], bool | None], pause: float) -> None:
    threading.Thread(target=_repeat, args=(step, pause), daemon=True).start()


def _repeat(step: Callable[[], bool | None], pause: float) -> None:
    """Pauses only after a step that found nothing to do, and outlasts a database that is down."""
    while True:
        try:
            if not step():
                time.sleep(pause)
        except DATABASE_DOWN as error:
            wait_for_database(error)


def wait_for_database(error: Exception) -> None:
    logger.warning("Waiting for the database: %s", " ".join(str(error).split()))
    connection.close()
    time.sleep(2)
