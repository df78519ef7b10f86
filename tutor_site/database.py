"""Bringing the database up to date, safely when several processes start at once."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from studies.enrolment.hashing import check_key

_MIGRATION_LOCK = int.from_bytes(b"melil")


def migrate_on_first_use() -> None:
    """Commands that work from files never connect, so they never create or need a database."""
    connection_created.connect(_migrate_once)


def _migrate_once(**_: object) -> None:
    connection_created.disconnect(_migrate_once)
    with _one_process_at_a_time():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        check_key()


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # Behind a pooler a lock holds only within a transaction, and each migration commits its own. So a
    # second connection holds the lock. Those who wait keep no transaction open, or they could fill the pool.
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)
        while True:
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            if cursor.fetchone()[0]:
                break
            holder.rollback()
            time.sleep(0.1)
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
        holder.rollback()  # a pooler would discard a session that is left in mid-transaction
