"""Getting deleted text out of SQLite's files.

`secure_delete` zeroes a deleted row, but old pages stay in the write-ahead log until that is truncated, and
a row that once moved between pages may have left a copy in the first. Only VACUUM removes those.
"""

from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from cards.errors import TooOften
from cards.rates import limit
from jobs.models import Job
from jobs.queue import enqueue
from students.models import Session

TASK = "erasure.scrub"
# Answers wait during a VACUUM, which wrote 140 MB a second on the machine of docs/figures.md.
_SMALL_BYTES = 50_000_000
_AT_ONCE_PER_MINUTE = 20  # so that a script which erases itself over and over cannot hold the site still
_SOON_SECONDS = 5
_LARGE_SECONDS = 600  # one VACUUM of a large file serves all the erasures of this long
_READER_PATIENCE_MS = 500  # longer than a page's queries, and answers wait meanwhile
_QUIET = timedelta(minutes=2)  # with no answer; chosen by judgement
_MOST_POSTPONEMENTS = 24 * 3600 // _LARGE_SECONDS  # a day's


def scrub_after_commit(*, can_wait: bool = False) -> None:
    """Call it in a transaction that erases text. A job finishes what cannot be done at once.

    What `can_wait`, since no person asked for their own erasure, is put off while people are answering.
    """
    patience = _MOST_POSTPONEMENTS if can_wait else 0
    if connection.vendor != "sqlite" or _postponed(patience):
        return
    job = _queue(patience)

    def scrub_at_once() -> None:
        with suppress(OperationalError, TooOften):
            if _empty_log() and _is_small():
                limit(TASK, _AT_ONCE_PER_MINUTE, "")
                if _rewrite():
                    _waiting().filter(pk=job.pk).delete()

    transaction.on_commit(scrub_at_once)


def scrub(patience: int = 0) -> None:
    """`patience` is how often it may still be put off."""
    if connection.vendor != "sqlite" or _postponed(patience):  # on Postgres, the job came in a backup
        return
    served = list(_waiting().values_list("pk", flat=True))
    # While a download or a backup reads the old pages, a VACUUM would only lengthen the log.
    if not (_empty_log() and _rewrite()):
        _queue(patience)
    _waiting().filter(pk__in=served).delete()


def _postponed(patience: int) -> bool:
    answering = Session.objects.filter(token__isnull=False, active_at__gte=timezone.now() - _QUIET)
    if not (patience and answering.exists()):
        return False
    enqueue(TASK, {"patience": patience - 1}, delay=_LARGE_SECONDS)
    return True


def _queue(patience: int) -> Job:
    return enqueue(TASK, {"patience": patience}, delay=_SOON_SECONDS if _is_small() else _LARGE_SECONDS)


def _waiting() -> QuerySet[Job]:
    return Job.objects.filter(task=TASK, status=Job.Status.QUEUED)


def _is_small() -> bool:
    return _pragma("page_count") * _pragma("page_size") <= _SMALL_BYTES


def _rewrite() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    return _empty_log()


def _empty_log() -> bool:
    usual = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {_READER_PATIENCE_MS}")
    try:
        is_blocked = _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout = {usual}")
    return not is_blocked


def _pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
        return int(cursor.fetchone()[0])
