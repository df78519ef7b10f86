import signal
import sys
import time
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from jobs.models import QUEUES
from jobs.running import DATABASE_DOWN
from jobs.worker import local_workers, wait_for_database
from synonyms.commands import check_embeddings
from tutor_site.database import migrate_on_first_use
from tutor_site.processes import workers


class Command(BaseCommand):
    help = "Run workers for scores and fits: on Celery when REDIS_URL is set"
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queue",
            action="append",
            choices=QUEUES,
            help="one process each time it is given (default: one of each)",
        )
        parser.add_argument(
            "--check", action="store_true", help="only fail unless they already run on this machine"
        )

    def handle(self, *, queue: list[str] | None, check: bool, **_: Any) -> None:
        queues = queue or QUEUES
        if check:
            if missing := set(queues) - {worker.queue for worker in local_workers()}:
                sys.exit(f"melil: no {' or '.join(sorted(missing))} worker runs on this machine.")
            return
        check_embeddings()
        _migrate_once_it_answers()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        with workers(queues):
            source = "Celery" if settings.REDIS_URL else "the database"
            print(f"Taking {' and '.join(queues)} jobs from {source}. Ctrl-C stops.", file=sys.stderr)
            while True:
                time.sleep(3600)


def _migrate_once_it_answers() -> None:
    """After a power cut, a worker may well be up before its database."""
    while True:
        try:
            migrate_on_first_use()
            connection.ensure_connection()
        except DATABASE_DOWN as error:
            wait_for_database(error)
        else:
            connection.close()
            return
