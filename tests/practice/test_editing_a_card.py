"""A deck's owner corrects an item from its card."""

from dataclasses import replace

import pytest
from django.urls import reverse

from cards import store
from cards.deck import Deck
from cards.item import Item
from students.history import session_turns
from students.models import Amendment, Event, Session
from students.sessions.answers import find_session
from tests.playing import ANIMALS, play_to_the_end
from tests.practice.helpers import Person
from tests.practice.test_undo import answer, api, undo

MISSPELT = Deck((Item("gato", ("kitchen",)), *ANIMALS.items[1:]), "Animals")
GATO = MISSPELT.items[0].id


@pytest.fixture
def owner(teacher):
    store.save_deck(MISSPELT, "five", owner=teacher, public=True)
    return Person(teacher)


def mend(person, session, **fields):
    return person.post(reverse("students:mend", args=[session.token, GATO]), {"prompt": "gato"} | fields)


def until(session, kind):
    while (session.deck.items[session.card.item].id, session.card.kind) != (GATO, kind):
        session = answer(session)
    return session


@pytest.mark.parametrize("direction", ["recognition", "production"])
def test_the_sitting_goes_on_at_its_address_with_the_new_text(owner, direction):
    old = until(owner.start(direction=direction), "MC")
    rows = list(Event.objects.values())
    assert f"edit/{GATO}/" in owner.get(old.get_absolute_url()).text
    for _ in range(2):
        assert mend(owner, old, answer="cat", version=1).url == old.get_absolute_url()
    page = owner.read(old.get_absolute_url())
    assert "cat" in page and "kitchen" not in page and f"Card {old.card.number} of {old.setup.cards}" in page
    assert list(Event.objects.values()) == rows
    assert list(Session.objects.order_by("pk").values_list("deck_version__number", flat=True)) == [1, 2]
    assert Amendment.objects.get().kind == "edited"
    assert answer(old).step == old.step + 1 and Event.objects.count() == len(rows)

    new = play_to_the_end(find_session(old.token))
    assert (
        len(session_turns(new)) == len(owner.course(direction=direction).history.turns()) == old.setup.cards
    )
    assert new.events.earliest("sequence").card == 1
    assert "6 items, and no mistake" in owner.read(old.get_absolute_url())


def test_a_miss_that_the_deck_caused_can_be_undone_and_typed_again(owner, teacher):
    session = answer(until(owner.start(), "TP"), "cat")
    stored = session.deck_version.deck
    store.revise(stored, replace(MISSPELT, items=(Item("sol", ("sun",)), *MISSPELT.items[::-1])))
    assert api(owner, session, "edits", item=GATO, answer="cat").status_code == 200
    session = answer(undo(find_session(session.token)), "cat")
    assert session_turns(session)[-1].outcome == "right" and session.deck.items[0].prompt == "sol"
    assert not any(turn.outcome.is_miss for turn in owner.course().history.turns())
    assert "sol" not in set(play_to_the_end(session).events.values_list("prompt", flat=True))


def test_a_bad_edit_loses_nothing(owner):
    session = owner.start()
    for fields in ({"answer": ""}, {"prompt": "perro", "answer": "typed here"}, {"prompt": ""}):
        reply = mend(owner, session, **fields)
        assert reply.context["error"] and fields.get("answer", "") in reply.text
    assert api(owner, session, "edits", item=GATO, answer="").status_code == 400
    assert api(owner, session, "edits", item="none", answer="cat").status_code == 404
    assert find_session(session.token).step == 1 and session.deck_version.deck.versions.count() == 1


def test_a_sitting_ends_if_its_items_have_left_the_deck(owner):
    session = answer(owner.start())
    store.revise(session.deck_version.deck, replace(MISSPELT, items=MISSPELT.items[:3]))
    assert "that sitting has ended" in owner.read(mend(owner, session, answer="cat").url)
    assert find_session(session.token).finished_at and owner.course().deck.items[0].answer == "cat"


def test_nobody_else_is_offered_it_or_may(owner, django_user_model):
    other, theirs = Person(django_user_model.objects.create_user("other")), owner.start()
    for person in other, Person():
        session = person.start()
        assert "/edit/" not in person.get(session.get_absolute_url()).text
        assert mend(person, session, answer="mine").status_code in (302, 403)
        assert api(person, session, "edits", item=GATO, answer="mine").status_code == 403
        assert api(person, theirs, "edits", item=GATO, answer="mine").status_code == 404
    assert theirs.deck_version.deck.versions.count() == 1
