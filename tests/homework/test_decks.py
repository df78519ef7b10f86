"""A class with several decks sees exactly what it should."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from cards import store
from practice import classes
from practice.models import Assignment, Classroom
from practice.parts import Part
from students.models import Learner, Session
from tests.homework.helpers import answer, assign
from tests.playing import ANIMALS

pytestmark = pytest.mark.django_db


@pytest.fixture
def animals():
    return store.save_deck(ANIMALS, "animals", public=True).deck


def add(tutor, classroom, name):
    return tutor.post(reverse("practice:manage-class", args=[classroom.pk]), {"deck": name})


def remove(tutor, classroom, name):
    return tutor.post(reverse("practice:remove-deck", args=[classroom.pk, name]))


def test_a_class_sees_a_deck_only_from_when_it_was_added(classroom, tutor, ana, animals, staff):
    classes.join(classes.open_class(staff, animals, "Pets"), Learner.objects.get())
    ana.sit(deck="animals")
    add(tutor, classroom, "animals")
    assert not classroom.sessions.exists()
    assert f"Five verbs and {animals.title}" in ana.read("/learn/")
    later = ana.sit(deck="animals")
    assert list(classroom.sessions) == [later]


def test_removing_a_deck_ends_the_view_for_good_and_keeps_the_pupils_record(classroom, tutor, ana, animals):
    add(tutor, classroom, "animals")
    kept, private = ana.do(assign(classroom, deck="five")), ana.do(assign(classroom, Part(), deck="animals"))
    remove(tutor, classroom, "animals")
    assert Assignment.objects.get().deck.name == "five"
    add(tutor, classroom, "animals")
    assert list(classroom.sessions) == [kept]
    assert Session.objects.get(pk=private.pk).events.count() == 12
    assert ana.course("animals").schedule.tally.met == 6


def test_another_class_keeps_its_view_and_never_learns_of_the_homework(classroom, tutor, ana, animals, staff):
    add(tutor, classroom, "animals")
    classes.join(other := classes.open_class(staff, animals, "Pets"), Learner.objects.get())
    sitting = ana.do(assign(classroom, Part(), deck="animals", title="Catching up"))
    page = reverse("practice:pupil", args=[other.pk, other.memberships.get().pk])
    assert "Catching up" not in type(tutor)(staff).read(page)
    remove(tutor, classroom, "animals")
    assert list(other.sessions) == [sitting]


def test_a_class_keeps_a_deck_and_takes_none_that_its_teacher_may_not_read(classroom, tutor, staff):
    store.save_deck(ANIMALS, "secret", owner=staff)
    assert "valid choice" in add(tutor, classroom, "secret").text
    assert "A class needs a deck" in remove(tutor, classroom, "five").text
    assert classroom.decks.get().name == "five"


def test_reports_are_by_deck_and_an_old_address_still_leads_to_them(classroom, tutor, ana, animals):
    add(tutor, classroom, "animals")
    answer(ana.start(deck="animals"), 1)
    roster = reverse("practice:roster", args=[classroom.pk])
    assert [tutor.get(roster + query).context["standings"][0].met for query in ("", "?deck=five")] == [1, 0]
    assert (
        tutor.get(f"{classroom.get_absolute_url()}?direction=production").url
        == f"{roster}?direction=production"
    )


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_class_goes_back_to_its_first_deck_and_forward_whole(classroom, ana, animals):
    classes.add_deck(classroom, animals)
    first, _ = ana.sit(), ana.sit(deck="animals")
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    try:
        MigrationExecutor(connection).migrate([("practice", "0002_suspensions")])
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert (Classroom.objects.get().decks.get().name, list(classroom.sessions)) == ("five", [first])
