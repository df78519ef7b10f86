"""Django's Postgres backend, with no state that outlasts a transaction.

Hosted Postgres is often behind a pooler such as PgBouncer, where each transaction may get another session.
"""

import pickle
import tempfile
from typing import IO, Any

from django.db import transaction
from django.db.backends.postgresql import base

_BYTES_IN_MEMORY = 2**20  # most results are smaller, and so never touch the disk


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        """What `QuerySet.iterator` reads from. Outside a transaction, Django's would live in the session."""
        return super().chunked_cursor() if self.in_atomic_block else SpooledCursor(self)


class SpooledCursor:
    """A result that is copied to a temporary file in one transaction, and then read at any pace.

    Attributes:
        database: The connection to read it from.
        query: The SQL and its parameters. It runs at the first fetch, which says how many rows fit in memory.
        chunks: The file, of pickled lists of rows and then an empty one.
    """

    def __init__(self, database: DatabaseWrapper) -> None:
        self.database = database
        self.query: tuple[Any, ...] = ()
        self.chunks: IO[bytes] | None = None

    def execute(self, *query: Any) -> None:
        self.query = query

    def fetchmany(self, size: int) -> list[tuple[Any, ...]]:
        if self.chunks is None:
            self.chunks = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
            with transaction.atomic(self.database.alias), self.database.chunked_cursor() as cursor:
                cursor.execute(*self.query)
                while rows := cursor.fetchmany(size):
                    _RowPickler(self.chunks).dump(rows)
            pickle.dump([], self.chunks)
            self.chunks.seek(0)
        return list(pickle.load(self.chunks))

    def close(self) -> None:
        if self.chunks:
            self.chunks.close()


class _RowPickler(pickle.Pickler):
    dispatch_table = {memoryview: lambda view: (bytes, (bytes(view),))}  # binary columns come as views
