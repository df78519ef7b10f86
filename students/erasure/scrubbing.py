"""Getting deleted text out of SQLite's files.

`secure_delete` zeroes a deleted row, but old pages stay in the write-ahead log until that is truncated, and
a row that once moved between pages may have left a copy in the first. Only VACUUM removes those.
"""

from contextlib import suppress

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from cards.errors import TooOften
from cards.rates import limit
from jobs.models import Job
from jobs.queue import enqueue

TASK = "erasure.scrub"
# Answers wait during a VACUUM, which wrote 140 MB a second on the machine of docs/figures.md.
_SMALL_BYTES = 50_000_000
_AT_ONCE_PER_MINUTE = 20  # so that a script which erases itself over and over cannot hold the site still
_SOON_SECONDS = 5
_LARGE_SECONDS = 600  # one VACUUM of a large file serves all the erasures of this long
_READER_PATIENCE_MS = 500  # longer than a page's queries, and answers wait meanwhile


def scrub_after_commit() -> None:
    """Call it in a transaction that erases text. A job finishes what cannot be done at once."""
    if connection.vendor != "sqlite":
        return
    job = _queue()

    def scrub_at_once() -> None:
        with suppress(OperationalError, TooOften):
            if _empty_log() and _is_small():
                limit(TASK, _AT_ONCE_PER_MINUTE, "")
                if _rewrite():
                    _waiting().filter(pk=job.pk).delete()

    transaction.on_commit(scrub_at_once)


def scrub() -> None:
    if connection.vendor != "sqlite":  # the job came along in a backup
        return
    served = list(_waiting().values_list("pk", flat=True))
    # While a download or a backup reads the old pages, a VACUUM would only lengthen the log.
    if not (_empty_log() and _rewrite()):
        _queue()
    _waiting().filter(pk__in=served).delete()


def _queue() -> Job:
    return enqueue(TASK, {}, delay=_SOON_SECONDS if _is_small() else _LARGE_SECONDS)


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
