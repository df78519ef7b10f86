import pytest
from django.contrib.auth.models import User
from django.db import DatabaseError
from django.db.models.expressions import RawSQL

from students.logs.fetching import fetch_each

pytestmark = pytest.mark.django_db(transaction=True)


def named(*names):
    return (User.objects.filter(username=name).values_list("username") for name in names)


def test_results_keep_their_order_while_other_queries_come_between():
    User.objects.bulk_create(User(username=name) for name in "abc")
    found = [(rows, User.objects.count()) for rows in fetch_each(named(*"cxab"))]
    assert found == [([("c",)], 3), ([], 3), ([("a",)], 3), ([("b",)], 3)]
    assert list(fetch_each([])) == []


def test_a_reader_that_leaves_or_fails_leaves_the_connection_usable():
    User.objects.create(username="a")
    left = fetch_each(named(*"aaa"))
    assert next(left) == [("a",)]
    del left
    failing = fetch_each([*named("a"), User.objects.values_list(RawSQL("no_such_column", ()))])
    assert next(failing) == [("a",)]
    with pytest.raises(DatabaseError):
        next(failing)
    assert User.objects.count() == 1
