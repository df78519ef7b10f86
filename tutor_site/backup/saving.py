"""Writing a backup while the site runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO, Any

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from tqdm import tqdm

from cards.errors import InputError
from studies.enrolment import hashing
from tutor_site.backup import archive, schema


def back_up(file: IO[bytes]) -> archive.Header:
    with _snapshot():
        migrations = _applied_migrations()
        tables = schema.tables_after(migrations)
        counts = {
            name: tables[name]._base_manager.count() for name in sorted(tables.keys() - schema.TRANSIENT)
        }
        header = archive.Header(
            version=version("melil"),
            created_at=timezone.now().isoformat(timespec="seconds"),
            migrations=[".".join(each) for each in migrations],
            hash_key=hashing.key(),
            rows=counts,
        )
        archive.write(file, header, (_table(tables[name], count) for name, count in counts.items()))
    return header


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read sees the database as it was at the first, and no writer waits."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        # The site's own transactions take the write lock as they begin.
        sqlite: Any = connection
        usual, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


def _applied_migrations() -> list[tuple[str, str]]:
    applied = sorted(MigrationRecorder(connection).applied_migrations())
    if not set(applied) <= set(schema.known_migrations().values()):
        raise InputError(
            "A newer version of Melil has used this database. Make the backup with that version."
        )
    return applied


def _table(model: schema.Model, count: int) -> archive.SavedTable:
    name, fields = model._meta.db_table, schema.fields_of(model)
    query = model._base_manager.order_by("pk").values_list(*map(schema.selection, fields.values()))
    # Tables of few rows are the ones with huge rows: decks and fitted models.
    rows = query.iterator(chunk_size=min(count // 100 + 1, 2000))
    shown = tqdm(rows, name, total=count, unit=" rows", leave=False, disable=None, delay=1)
    return archive.SavedTable(
        name, list(fields), schema.converted(shown, map(schema.encoder, fields.values()))
    )
