import pytest

from cards import store
from practice.classes import open_class
from tests.practice.helpers import PASSWORD, VERBS, Person


@pytest.fixture
def five(db):
    return store.save_deck(VERBS, "five", public=True).deck


@pytest.fixture
def guest(five):
    return Person()


@pytest.fixture
def teacher(django_user_model):
    return django_user_model.objects.create_user("teacher", password=PASSWORD)


@pytest.fixture
def classroom(teacher):
    """On the teacher's private deck."""
    return open_class(teacher, store.save_deck(VERBS, "five", owner=teacher).deck, "Year 9")
