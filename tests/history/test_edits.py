"""Correcting a deck costs nobody their progress."""

from dataclasses import replace

import pytest
from django.utils import timezone

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.models import StoredDeck
from knowledge.difficulties import difficulties_of
from practice.classes import join, open_class
from practice.roster import standings
from students.models import Learner
from students.sessions.answers import submit_answer
from tests.playing import ANIMALS
from tests.practice.helpers import Person, missing, wait
from tests.synonyms.words import WORDS

MISSPELT = Deck((Item("gatto", ("cat",)), *ANIMALS.items[1:]))


def correct_the_deck():
    stored = StoredDeck.objects.get(name="animals")
    first, *rest = stored.latest.items
    store.revise(stored, replace(stored.latest, items=(*rest, replace(first, prompt="gato"))))


@pytest.mark.parametrize("direction", ["recognition", "production"])
def test_the_schedule_and_the_open_sitting_go_on(db, direction):
    store.save_deck(MISSPELT, "animals", public=True)
    person = Person()
    person.sit(deck="animals", direction=direction)
    wait(days=3)
    sitting = submit_answer(person.start("animals", direction=direction), 1, "")

    def dues():
        course = person.course("animals", direction)
        return {course.deck.items[item].id: due for item, due, *_ in course.schedule.listing()}

    before = dues()
    correct_the_deck()
    assert (dues(), len(before)) == (before, 6)
    assert person.start("animals", direction=direction) == sitting


def test_the_teachers_figures_stay(staff, django_user_model):
    classroom = open_class(staff, store.save_deck(MISSPELT, "animals", owner=staff).deck, "4b")
    pupil = django_user_model.objects.create_user("pupil")
    join(classroom, Learner.objects.create(user=pupil))
    Person(pupil).sit(missing("gatto"), deck="animals")

    def figures():
        deck, seats = classroom.decks.get(), classroom.memberships.all()
        [standing] = standings(classroom, deck, seats, "recognition", timezone.now())
        return standing.met, standing.asked, standing.missed, standing.hardest

    *counts, [(_, *errors)] = figures()
    correct_the_deck()
    assert figures() == (*counts, [("gato", *errors)])
    Person(pupil).start("animals")
    assert difficulties_of(classroom.sessions)[0].hardest[0]["label"].startswith("gato")


def test_one_word_without_a_sentence_leaves_a_synonym_deck_what_it_is(db):
    store.save_deck(Deck((*WORDS.items, Item("wan", ("pale",)))), "words", public=True)
    person = Person()
    asked = set(person.sit(deck="words").events.values_list("kind", "prompt"))
    assert {kind for kind, _ in asked} == {"SYN"}
    assert person.course("words").directions == ("recognition",)
