"""Prepared statements, on a real Postgres and behind a real pooler."""

from contextlib import closing, contextmanager

import dj_database_url
import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from benchmarks.servers import NotInstalled, PgBouncer
from students.sessions.prepared import MOST_PREPARED, prepared

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

SUM = "SELECT 1 + %s, 'a' || %s"


@contextmanager
def connected(server):
    config = dj_database_url.parse(server.new_database(), engine="tutor_site.postgres")
    with closing(ConnectionHandler({"default": {}, "other": config})["other"]) as database:
        yield database


@pytest.fixture
def database(postgres):
    with connected(postgres) as database:
        yield database


def run(database, sql, *values):
    with database.cursor() as cursor:
        cursor.execute(prepared(sql, database), values)
        return cursor.fetchone()


def held(database):
    with database.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_prepared_statements")
        return cursor.fetchone()[0]


def test_a_statement_is_prepared_once_and_its_values_stay_values(database):
    assert run(database, SUM, 1, "b") == (2, "ab")
    assert run(database, SUM, 2, "%s'); $1") == (3, "a%s'); $1")
    assert held(database) == 1


def test_a_new_connection_prepares_it_again(database):
    run(database, SUM, 1, "b")
    database.close()
    assert run(database, SUM, 1, "b") == (2, "ab")


def test_it_outlasts_a_rollback(database):
    database.set_autocommit(False)
    run(database, SUM, 1, "b")
    database.rollback()
    assert run(database, SUM, 1, "b") == (2, "ab")


def test_only_so_many_are_prepared_and_the_rest_still_run(database):
    for number in range(MOST_PREPARED + 5):
        assert run(database, f"SELECT {number} + %s", 1) == (number + 1,)
    assert held(database) == MOST_PREPARED


def test_a_lost_connection_raises_the_error_that_pages_know(database):
    with database.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        with closing(database.copy("another")) as other, other.cursor() as ending:
            ending.execute("SELECT pg_terminate_backend(%s, 5000)", cursor.fetchone())
    with pytest.raises(OperationalError):
        prepared(SUM, database)


def test_nothing_is_prepared_behind_a_pooler(postgres):
    try:
        pooler = PgBouncer(postgres)
    except NotInstalled as missing:
        pytest.skip(str(missing))
    with pooler, connected(pooler) as database:
        assert [run(database, SUM, 1, "b") for _ in range(3)] == [(2, "ab")] * 3
        assert prepared(SUM, database) == SUM
