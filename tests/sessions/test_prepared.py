"""Prepared statements, on a real Postgres and behind a real pooler."""

from contextlib import closing, contextmanager

import dj_database_url
import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from benchmarks.servers import NotInstalled, PgBouncer
from students.models import Event
from students.prepared import MOST_PREPARED, named_rows, prepared
from students.sessions.start import start_session
from tests.playing import play_to_the_end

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


def test_a_query_that_is_built_once_gives_what_the_orm_does(verbs):
    built = []

    def events(session, last):
        built.append(session)
        found = Event.objects.filter(session=session, sequence__lte=last, attempt=1).order_by("sequence")
        return found.values_list("sequence", "answered_at", "correct", "reason", named=True)

    first, second = (play_to_the_end(start_session(verbs, seed=seed)).pk for seed in (1, 2))
    read = [named_rows(events, first, 9), named_rows(events, second, 4)]
    assert len(built) == 1
    assert read == [list(events(first, 9)), list(events(second, 4))]
    assert read[0][0].answered_at.tzname() == "UTC"
