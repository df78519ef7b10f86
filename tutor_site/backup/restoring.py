"""Restoring, in one transaction: build the tables as they were, fill them, then migrate to today's."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.core.management.commands import migrate
from django.db import DataError, IntegrityError, OperationalError, ProgrammingError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from psycopg2.extras import execute_values
from tqdm import tqdm

from cards import bundled
from cards.errors import InputError
from cards.models import StoredDeck
from jobs.models import Job
from students.erasure.scrubbing import scrub_after_commit
from students.logs.importing.hiding import changing_imports, delete_abandoned
from students.models import AuditRecord, Cohort, Learner
from studies.enrolment import hashing
from tutor_site.backup import archive, schema
from tutor_site.backup.carrying import Carried

_BATCH_BYTES = 500_000
_LOCK_TRIES = 50
_BAD_VALUE = (
    DataError,
    IntegrityError,
    ProgrammingError,
    ValidationError,
    ValueError,
    TypeError,
    OverflowError,
)


def restore(backup: archive.Reader, *, replace: bool = False) -> list[str]:
    """Returns what the admin should know of what was carried across."""
    migrations = _migrations_of(backup)
    # On SQLite an import is many transactions, and would go on writing under ids that then mean other rows.
    with changing_imports() if connection.vendor == "sqlite" else nullcontext():
        notes = _restore(backup, migrations, replace)
    delete_abandoned()  # the backup may hold part of an import
    return notes


def _restore(backup: archive.Reader, migrations: list[tuple[str, str]], replace: bool) -> list[str]:
    # SQLite changes its schema inside a transaction only if foreign keys were switched off before it.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            _lock_tables()
        if not replace:
            _check_unused()
        _check_idle()
        carried = Carried(backup.header)
        try:
            _load(backup, migrations)
            _migrate(backup)
        except MemoryError:
            raise InputError(
                f"{backup.name} needs more memory than Melil has here. Nothing was changed."
            ) from None
        hashing.adopt(backup.header.hash_key)
        notes = carried.apply()
        detail = {"made": backup.header.created_at, "rows": sum(backup.header.rows.values())}
        AuditRecord.objects.create(actor="command line", action="restore", detail=detail)
        scrub_after_commit()
        if connection.vendor == "postgresql":
            _execute(["ANALYZE"])  # or its first queries are planned as if the tables were empty
    return notes


def _load(backup: archive.Reader, migrations: list[tuple[str, str]]) -> None:
    tables = schema.tables_after(migrations)
    if backup.header.rows.keys() != tables.keys() - schema.TRANSIENT:
        raise backup.damaged("its tables are not those of the version that made it")
    _drop_tables()
    MigrationExecutor(connection).migrate(migrations, plan=_plan(migrations))
    # A migration may add rows, and the backup has them too.
    _execute(connection.ops.sql_flush(no_style(), list(tables)))
    if connection.vendor == "postgresql":
        _execute(["SET CONSTRAINTS ALL DEFERRED"])  # adding a foreign key leaves it checked row by row
    for table in backup.tables():
        _fill(tables[table.name], table, backup)
    try:
        connection.check_constraints()
    except IntegrityError:
        raise backup.damaged("a row refers to one that is missing") from None
    _execute(connection.ops.sequence_reset_sql(no_style(), list(tables.values())))


class _MigrateAsOne(migrate.Command):
    """All migrations share the restore's transaction, and Postgres alters no table with checks pending."""

    def migration_progress_callback(self, action: str, *details: Any, **more: Any) -> None:
        if action == "apply_start" and connection.vendor == "postgresql":
            connection.check_constraints()


def _migrate(backup: archive.Reader) -> None:
    try:
        call_command(_MigrateAsOne(), verbosity=0, interactive=False, skip_checks=True)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise backup.damaged(f"a row cannot be brought up to date ({error!r:.200})") from error


def _migrations_of(backup: archive.Reader) -> list[tuple[str, str]]:
    known = schema.known_migrations()
    if not known.keys() >= set(backup.header.migrations):
        raise InputError(
            f"{backup.name} comes from a newer Melil ({backup.header.version[:20]}). Upgrade first."
        )
    return [known[name] for name in backup.header.migrations]


def _plan(migrations: list[tuple[str, str]]) -> list[Any]:
    """Forwards only. Django's own plan would undo whatever follows each migration that it is given."""
    graph = MigrationExecutor(connection).loader.graph
    ordered = dict.fromkeys(step for target in migrations for step in graph.forwards_plan(target))
    return [(graph.nodes[step], False) for step in ordered]


def _check_unused() -> None:
    """A site that has only been started holds the bundled decks, and nothing that anyone would miss."""
    held = {
        "accounts": User.objects.count(),
        "learners": Learner.objects.count(),
        "studies, classes or imports": Cohort.objects.count(),
        "decks": StoredDeck.objects.exclude(name__in=bundled.NAMES).count(),
    }
    if found := "; ".join(f"{what}: {count:,}" for what, count in held.items() if count):
        raise InputError(f"The database is in use ({found}). Add --replace to delete all that and restore.")


def _check_idle() -> None:
    """A job that outlived the restore would write its result under ids that now mean other rows."""
    if job := Job.objects.filter(status=Job.Status.RUNNING, claimable_at__gt=timezone.now()).first():
        raise InputError(f"A worker is running a job ({job.task}). Try again when it ends, or stop the site.")


def _own_tables() -> list[str]:
    """Quoted. The database may hold other people's too."""
    known = {
        *schema.tables_after(schema.known_migrations().values()),
        MigrationRecorder.Migration._meta.db_table,
    }
    return [
        connection.ops.quote_name(name) for name in connection.introspection.table_names() if name in known
    ]


def _lock_tables() -> None:
    """All or none, and never waiting as long as Postgres takes to call it a deadlock with a running site."""
    lock = f"LOCK TABLE {', '.join(_own_tables())}"
    for _ in range(_LOCK_TRIES):
        with suppress(OperationalError), transaction.atomic():
            _execute(["SET LOCAL statement_timeout = 400", lock, "SET LOCAL statement_timeout = 0"])
            return
    raise InputError("A long export, import or backup is using the database. Try again when it has ended.")


def _drop_tables() -> None:
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    _execute(f"DROP TABLE {name}{cascade}" for name in _own_tables())


def _fill(model: schema.Model, table: archive.SavedTable, backup: archive.Reader) -> None:
    fields, quote = schema.fields_of(model), connection.ops.quote_name
    if sorted(table.columns) != sorted(fields):
        raise backup.damaged(f"the columns of {table.name} are not those of the version that made it")
    insert = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, table.columns))}) VALUES "
    total = backup.header.rows[table.name]
    shown = tqdm(table.rows, table.name, total=total, unit=" rows", leave=False, disable=None, delay=1)
    rows = schema.converted(shown, (schema.decoder(fields[column]) for column in table.columns))
    try:
        with connection.cursor() as cursor:
            for batch in _batches(rows, backup):
                if connection.vendor == "sqlite":
                    cursor.executemany(f"{insert}({', '.join(['%s'] * len(fields))})", batch)
                else:  # whose executemany makes a round trip for each row
                    execute_values(cursor, insert + "%s", batch, page_size=len(batch))
    except InputError:
        raise
    except _BAD_VALUE as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{backup.name}: this database refuses a row of {table.name} ({cause}).") from None


def _batches(rows: Iterable[list[Any]], backup: archive.Reader) -> Iterator[list[list[Any]]]:
    """By size, since one row may be a whole fitted model."""
    batch, start = [], backup.bytes_read
    for row in rows:
        batch.append(row)
        if backup.bytes_read - start > _BATCH_BYTES:
            yield batch
            batch, start = [], backup.bytes_read
    if batch:
        yield batch


def _execute(statements: Iterable[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
