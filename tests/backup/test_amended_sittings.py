"""A sitting with every kind of amendment, through a restore, an erasure, and migrations both ways."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cards import store
from cards.models import StoredDeck
from practice.erasing import delete_account
from students.amendments import amend
from students.asides import set_aside_items
from students.history import session_turns
from students.models import Amendment, Event, Learner, Session
from students.sessions import acting
from students.sessions.answers import find_session
from tests.backup.test_round_trip import backup, everything, restore_from
from tests.busy_site import fill_site
from tests.playing import play_to_the_end
from tests.practice.helpers import Person
from tests.practice.test_editing_a_card import MISSPELT, mend, until
from tests.practice.test_undo import answer, undo

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def amended(django_user_model):
    owner = Person(user := django_user_model.objects.create_user("ana"))
    store.save_deck(MISSPELT, "five", owner=user)
    session = answer(until(owner.start(), "TP"), "cat")
    amend(session, session.step - 1, "accept")
    mend(owner, session, answer="cat", version=1)
    session = undo(find_session(session.token))
    for action in acting.KNOW, acting.SUSPEND:
        session = acting.set_aside(session, session.step, action)
    assert set(Amendment.objects.values_list("kind", flat=True)) == set(Amendment.Kind)
    return session


def test_it_is_restored_whole_and_goes_on(amended):
    before = everything()
    restore_from(backup())
    assert everything() == before
    session = play_to_the_end(undo(find_session(amended.token)))
    assert len(session_turns(session)) == Event.objects.counted().count()


def test_it_goes_with_its_account_and_no_restore_brings_it_back(amended):
    earlier = backup()
    delete_account(amended.learner.user)
    for _ in range(2):
        assert not any(
            table._base_manager.exists() for table in (Amendment, Event, Session, Learner, StoredDeck)
        )
        restore_from(earlier)


def test_answers_and_what_was_undone_outlast_migrating_backwards_and_forwards(amended, staff):
    fill_site(staff)
    answers = Event.objects.counted().order_by("pk").values_list("session", "sequence", "typed", "correct")
    before, latest = list(answers.all()), MigrationExecutor(connection).loader.graph.leaf_nodes()
    try:
        for target in ("practice", "0002_suspensions"), ("students", "0009_timing"), ("cards", "0004_media"):
            MigrationExecutor(connection).migrate([target])
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert list(answers.all()) == before
    aside = set_aside_items(amended.learner, amended.deck_version.deck, amended.direction)
    assert [len(items) for items in aside.values()] == [1, 1]
