"""The rows of a series of queries, without Django's pass over each row, which took a quarter of an export."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet

Rows = list[tuple[Any, ...]]
_Sql = tuple[str, Sequence[Any]]


def fetch_each(queries: Iterable[QuerySet[Any, Any]]) -> Iterator[Rows]:
    compiled = (each.query.sql_with_params() for each in queries)
    return _one_ahead(compiled) if connection.vendor == "postgresql" else map(_fetch, compiled)


def _fetch(query: _Sql) -> Rows:
    with connection.cursor() as cursor:
        cursor.execute(*query)
        return list(cursor.fetchall())


def _one_ahead(queries: Iterable[_Sql]) -> Iterator[Rows]:
    """The server runs the next query while these rows are used. psycopg2 lets threads share a connection."""
    with ThreadPoolExecutor(1) as sender:

        def send(query: _Sql) -> tuple[CursorWrapper, Future[Any]]:
            cursor, (sql, parameters) = connection.cursor(), query
            # Compiling a batch's query may take longer than running it.
            return cursor, sender.submit(cursor.execute, f"SET LOCAL jit = off; {sql}", parameters)

        sent = map(send, queries)
        following = next(sent, None)
        while following:
            (cursor, reply), following = following, next(sent, None)
            with cursor:
                reply.result()
                yield list(cursor.fetchall())
