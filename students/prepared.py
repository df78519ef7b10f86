"""Statements that are built and planned once. For an answer's, either takes longer than running them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from django.db.models.utils import create_namedtuple_class

# An event's statement names the columns that are filled, and a browser has a say in which those are.
MOST_PREPARED = 100
_STAND_IN = 2_000_000_000  # and on from there: numbers that no query holds of its own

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


def named_rows(query: Callable[..., QuerySet[Any, Any]], *numbers: int) -> list[Any]:
    """Those of `query(*numbers)`, a `values_list` whose SQL is the same for any numbers."""
    return _compiled(query, len(numbers))(*numbers)


@cache
def _compiled(query: Callable[..., QuerySet[Any, Any]], count: int) -> Callable[..., list[Any]]:
    stand_ins = range(_STAND_IN, _STAND_IN + count)
    compiler = query(*stand_ins).query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    columns, _, names = zip(*compiler.select, strict=True)
    converters = compiler.get_converters(list(columns))
    row_type = create_namedtuple_class(*names)

    def run(*numbers: int) -> list[Any]:
        database = connections[DEFAULT_DB_ALIAS]
        given: dict[object, Any] = dict(zip(stand_ins, numbers, strict=True))
        with database.cursor() as cursor:
            cursor.execute(prepared(sql, database), [given.get(each, each) for each in parameters])
            return [row_type._make(converted(row, converters, database)) for row in cursor.fetchall()]

    return run


def converted(row: Iterable[Any], converters: Mapping[int, Any], database: BaseDatabaseWrapper) -> list[Any]:
    """The driver's values as the ORM would give them. `converters` are a query compiler's."""
    values = list(row)
    for position, (functions, column) in converters.items():
        for convert in functions:
            values[position] = convert(values[position], column, database)
    return values
