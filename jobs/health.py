"""How the queues stand, for the health pages."""

import ssl
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from jobs.models import PENDING, Job
from jobs.worker import live_workers


class QueueHealth(NamedTuple):
    workers: int
    queued: int
    running: int
    longest_wait_seconds: int


def queue_health(queue: str) -> QueueHealth:
    waiting = Q(status=Job.Status.QUEUED)
    jobs = Job.objects.filter(status__in=PENDING, queue=queue).aggregate(
        queued=Count("pk", filter=waiting),
        running=Count("pk", filter=~waiting),
        oldest=Min("claimable_at", filter=waiting),
    )
    wait = (timezone.now() - jobs["oldest"]).total_seconds() if jobs["oldest"] else 0
    workers = live_workers().filter(queue=queue).count()
    return QueueHealth(workers, jobs["queued"], jobs["running"], max(int(wait), 0))


def redis_fault() -> str:
    """Why Redis cannot be used. Empty when it can, or when the site has none."""
    if not settings.REDIS_URL:
        return ""
    import redis

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as client:
            client.ping()
    except redis.RedisError as error:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            return f"Redis's certificate was refused: {cause.verify_message.rstrip('.')}."
        return "Redis does not answer."
    return ""
