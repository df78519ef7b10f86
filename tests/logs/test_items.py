"""The log's `item` column, and who is left out of an import."""

from dataclasses import replace

import pytest

from cards import store as decks
from cards.cipher import encipher, make_key
from cards.deck import Deck
from cards.errors import InputError
from students.erasure.erasing import erase_learner
from students.models import Learner, Session
from students.sessions.start import start_session
from tests.logs.helpers import HEADER, LOG, ROWS, export, forget_learners, log_of, read, records, store
from tests.playing import ANIMALS, play_to_the_end, scripted

IDS = {item.prompt: item.id for item in ANIMALS.items}
CAT, DOG, *OTHERS = ANIMALS.items
CORRECTED = Deck((replace(CAT, prompt="el gato", answers=("the cat",)), DOG, *OTHERS))


@pytest.mark.parametrize("content", [LOG, log_of(*(f"{row},7" for row in ROWS), header=f"{HEADER},item")])
def test_a_log_without_melils_ids_gets_them_by_prompt(animals, content):
    store(content, animals)
    assert {row["prompt"]: row["item"] for row in records(export())}.items() <= IDS.items()


def test_a_corrected_item_has_one_id_in_a_log_that_imports_back_the_same(animals):
    for version in animals, decks.revise(animals.deck, CORRECTED):
        play_to_the_end(start_session(version, scripted("TP")))
    exported = export()
    assert [(row["prompt"], row["item"]) for row in records(exported)] == [
        ("gato", CAT.id),
        ("el gato", CAT.id),
    ]
    forget_learners()
    assert not store(exported).warnings
    assert export() == exported


def test_an_export_is_read_with_a_deck_that_was_corrected_since(animals):
    store(LOG, animals)
    exported = export()
    rows = read(exported, CORRECTED).attempts
    assert (rows[0].prompt, rows[0].answer, rows[1].options) == (
        "el gato",
        "the cat",
        ("the cat", "dog", "cow"),
    )
    forget_learners()
    animals.deck.delete()
    elsewhere = decks.save_deck(CORRECTED, "pets")
    assert "corrected since" in store(exported, elsewhere).warnings[0]
    assert [row["item"] for row in records(export())] == [row["item"] for row in records(exported)]
    assert store(exported, elsewhere).rows == 0


@pytest.mark.parametrize("prefix", ["", "lab2-"])
def test_someone_who_was_erased_does_not_come_back_in_an_old_export(animals, prefix):
    gone = play_to_the_end(start_session(animals, scripted("TP"))).learner
    exported = export()
    erase_learner(gone)
    outcome = store(exported, prefix=prefix)
    assert (str(outcome), Learner.objects.count()) == ("Nothing new.", 0)
    assert "1 learner(s) who withdrew" in outcome.warnings[0]


def test_a_bots_rows_stay_marked(animals):
    store(log_of(*(f"{row},{row.startswith('bo')}" for row in ROWS), header=f"{HEADER},simulated"), animals)
    assert Session.objects.get(origin__simulated=True).learner.label == "bo"


def test_sessions_in_the_other_direction_are_not_taken_for_corrections(animals):
    for direction in "recognition", "production":
        play_to_the_end(start_session(animals, replace(scripted("TP"), direction=direction)))
    log = read(export(), ANIMALS)
    assert len({row.learner for row in log.attempts}) == 1
    assert "Left out 1 session(s)" in log.warnings[0]


def test_a_turned_row_is_no_correction_where_the_log_names_no_direction():
    with pytest.raises(InputError, match="the prompt 'cat' is not in the deck"):
        read(log_of(f"ann,1,1,train,EX,cat,gato,,,none,true,{CAT.id}", header=f"{HEADER},item"), ANIMALS)


@pytest.mark.parametrize("order", [1, -1])
def test_sessions_on_an_enciphered_copy_are_not_taken_for_corrections(animals, order):
    hidden = decks.save_deck(encipher(ANIMALS, make_key(ANIMALS, 1)), "hidden")
    played = {
        each: play_to_the_end(start_session(each, scripted("TP"))) for each in (animals, hidden)[::order]
    }
    log = read(export(), ANIMALS)
    assert {row.learner for row in log.attempts} == {played[animals].learner.label}
    assert "Left out 1 session(s)" in log.warnings[0]


def test_reading_says_when_items_were_found_by_their_ids(animals):
    store(LOG, animals)
    assert not read(export(), ANIMALS).warnings
    assert "corrected since" in read(export(), CORRECTED).warnings[0]


@pytest.mark.parametrize("order", [1, -1])
def test_an_import_does_not_store_an_enciphered_copy_as_the_plain_deck(animals, order):
    hidden = decks.save_deck(encipher(ANIMALS, make_key(ANIMALS, 1)), "hidden")
    for each in (animals, hidden)[::order]:
        play_to_the_end(start_session(each, scripted("TP")))
    exported = export()
    forget_learners()
    hidden.deck.delete()
    with pytest.raises(InputError, match="share only their item ids"):
        store(exported, animals)
    assert not Session.objects.exists()
