from dataclasses import replace

import pytest

from cards import store
from cards.content import from_content, to_content
from cards.editing import difference, edit, extend
from cards.errors import InputError
from cards.item import Item
from students.models import Session
from students.sessions.start import start_session
from tests.playing import ANIMALS, play_to_the_end, scripted

CAT, DOG, *OTHERS = ANIMALS.items
TOMCAT, GNU = Item("gato", ("tomcat",)), Item("ñu", ("gnu",))


def test_an_edit_replaces_in_place_removes_and_adds():
    edited = edit(ANIMALS, {CAT: TOMCAT, DOG: None}, [GNU])
    assert edited.items == (TOMCAT, *OTHERS, GNU)
    assert str(difference(ANIMALS, edited)) == "1 changed, 1 new, 1 dropped"
    assert edit(edited, {CAT: TOMCAT, DOG: None}, [GNU]) == edited  # the form was sent twice


def test_extending_updates_a_prompt_however_its_accents_are_encoded():
    wildebeest = Item("n\u0303u", ("wildebeest",))
    assert extend(extend(ANIMALS, [GNU]), [wildebeest]).items == (*ANIMALS.items, wildebeest)


@pytest.mark.parametrize(
    ("changes", "added", "message"),
    [
        ({}, [TOMCAT], "“gato” would be in the deck twice"),
        (dict.fromkeys(ANIMALS.items), [], "would leave 0"),
        ({TOMCAT: GNU}, [], "changed while you were editing"),
    ],
)
def test_an_unsound_edit_is_refused(changes, added, message):
    with pytest.raises(InputError, match=message):
        edit(ANIMALS, changes, added)


def test_only_a_change_makes_a_version_and_none_is_ever_altered(db):
    first = store.save_deck(ANIMALS, "animals")
    assert store.save_deck(ANIMALS, "animals") == first
    assert store.save_deck(replace(ANIMALS, forgive_accents=True), "animals").number == 2
    assert store.load(first.pk) == ANIMALS
    with pytest.raises(TypeError):
        first.save()


def test_of_two_simultaneous_saves_the_second_is_refused(db):
    stored = store.save_deck(ANIMALS, "animals").deck
    store.save_deck(extend(ANIMALS, [GNU]), "animals")
    with pytest.raises(store.EditConflict, match="Version 2"):
        store.revise(stored, extend(ANIMALS, [TOMCAT]))


def test_a_session_under_way_keeps_its_version(db):
    start_session(store.save_deck(ANIMALS, "animals"), scripted("TP TP"))
    store.save_deck(edit(ANIMALS, {CAT: TOMCAT, DOG: None}, []), "animals")
    session = play_to_the_end(Session.objects.get())
    assert list(session.events.order_by("sequence").values_list("answer", flat=True)) == ["cat", "dog"]


def test_a_title_gets_a_free_name(db):
    titles = ["Zoo", "Zoo", "Spanish", "New", "動物"]
    names = [store.create_deck(replace(ANIMALS, title=title), None).deck.name for title in titles]
    assert names[:3] == ["zoo", "zoo-2", "spanish-2"]
    assert all(name.startswith("deck-") for name in names[3:])


def test_a_newer_format_is_not_misread():
    with pytest.raises(InputError, match="newer Melil"):
        from_content(to_content(ANIMALS) | {"format": 99})
