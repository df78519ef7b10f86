"""Statements that Postgres plans once for each connection. An answer's take longer to plan than to run."""

from typing import Any
from weakref import WeakKeyDictionary

from django.db.backends.base.base import BaseDatabaseWrapper

# An event's statement names the columns that are filled, and a browser has a say in which those are.
MOST_PREPARED = 100

_calls: WeakKeyDictionary[Any, dict[str, str] | None] = WeakKeyDictionary()


def prepared(sql: str, database: BaseDatabaseWrapper) -> str:
    """What to run in place of `sql`, with the same parameters. The connection must be open."""
    if database.vendor != "postgresql":
        return sql
    driver = database.connection
    if driver not in _calls:
        _calls[driver] = {} if _is_direct(database) else None
    if (calls := _calls[driver]) is None:
        return sql
    if sql not in calls and len(calls) < MOST_PREPARED:
        name, places = f"melil_{len(calls)}", sql.count("%s")
        numbered = sql % tuple(f"${number}" for number in range(1, places + 1))
        with database.wrap_database_errors, driver.cursor() as cursor:
            cursor.execute(f"PREPARE {name} AS {numbered}")
        calls[sql] = f"EXECUTE {name}({', '.join(['%s'] * places)})"
    return calls.get(sql, sql)


def _is_direct(database: BaseDatabaseWrapper) -> bool:
    """A pooler may give each transaction another session. It greets a client with a process id of its own."""
    with database.wrap_database_errors, database.connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return bool(cursor.fetchone()[0] == database.connection.get_backend_pid())
