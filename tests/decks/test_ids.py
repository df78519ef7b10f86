"""An item keeps its id through everything that can happen to a deck."""

import io
import re
from dataclasses import replace

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from cards import bundled, store
from cards.deck import PRODUCTION, Deck
from cards.editing import difference, extend, renew
from cards.exporting import deck_csv
from cards.ids import id_from
from cards.item import Item
from students.sessions.start import start_session
from tests.decks.files import CLOZE, GENERATIONS, package, read
from tests.decks.test_command import deck as command
from tests.decks.test_pages import author, editor_fields, text, zoo  # noqa: F401
from tests.playing import ANIMALS, play_to_the_end, scripted


def deck_of(rows):
    return read("prompt,answer\n" + rows.replace(" / ", "\n"))[0]


def ids(deck):
    return {item.prompt: item.id for item in deck.items}


def continued(before, after):
    """For each item of `after`, the prompt that it had before, if any."""
    places = (before.position_of.get(item.id) for item in after.items)
    return [None if place is None else before.items[place].prompt for place in places]


def test_ids_are_the_same_everywhere_and_stay_text_in_a_spreadsheet():
    assert deck_of("gato,cat").items[0].id == "id4e8973e04"
    for name in bundled.NAMES:
        deck = bundled.bundled_deck(name)
        assert all(re.fullmatch(r"i\w{10}", item.id) for item in deck.items)
        assert [deck.position_of[item.id] for item in deck.items] == list(range(len(deck.items)))


def test_a_reversed_item_has_the_ids_of_all_that_it_merges():
    deck = deck_of("gato,cat / perro,dog / can,dog")
    turned = deck.facing(PRODUCTION)
    assert [turned.position_of[item.id] for item in deck.items] == [0, 1, 1]
    assert ids(turned) == {"cat": deck.items[0].id, "dog": deck.items[1].id}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("gatto,cat / perro,dog", "perro,hound / gato,Cat", ["perro", "gatto"]),
        ("gato,cat / perro,dog", "cat,gato / dog,perro", ["gato", "perro"]),
        ("gato,cat / perro,dog", "gato,dog / perro,cat", ["gato", "perro"]),
        ("gato,cat", "vaca,cow", [None]),
        ("gato,cat", "minino,cat / gato,cat", [None, "gato"]),
        ("banco,bank / banco,bench", "banco,bench", ["banco (2)"]),
        ("Tish,der / Baum,der / Stuhl,der", "Hund,der / Tisch,der / Stuhl,der", [None, "Tish", "Stuhl"]),
        ("Baum,der / Stuhl,der", "Hund,der / Stuhl,der", [None, "Stuhl"]),
    ],
)
def test_a_file_is_matched_by_an_unchanged_side(before, after, expected):
    assert continued(deck_of(before), renew(deck_of(before), deck_of(after).items)) == expected


def test_adding_a_synonym_overwrites_nothing_but_a_whole_file_corrects():
    assert str(difference(ANIMALS, extend(ANIMALS, deck_of("minino,cat").items))) == "1 new"
    corrected = read(deck_csv(ANIMALS, brief=True).replace("gato", "minino"))[0]
    assert str(difference(ANIMALS, extend(ANIMALS, corrected.items))) == "1 changed"


def test_a_new_word_spelled_like_an_old_slip_gets_an_id_of_its_own():
    corrected = renew(deck_of("gatto,cat"), deck_of("gato,cat").items)
    assert continued(corrected, renew(corrected, deck_of("gatto,puss / gato,cat").items)) == [None, "gato"]


def test_an_export_keeps_ids_when_both_sides_change_or_a_row_is_copied_or_missorted():
    before = deck_of("gato,cat / perro,dog")
    header, cat, dog = deck_csv(before).splitlines()

    def after(*rows):
        return continued(before, renew(before, read("\n".join([header, *rows]))[0].items))

    assert after(cat.replace("gato,cat", "el gato,the cat"), "vaca,cow,") == ["gato", None]
    assert after(cat.replace("gato,cat", "vaca,cow"), cat) == [None, "gato"]
    assert after(cat.replace("gato,cat", "perro,dog"), dog.replace("perro,dog", "gato,cat")) == [
        "perro",
        "gato",
    ]


@pytest.mark.parametrize("column", ["id", "item", "item_id"])
def test_a_tables_own_ids_are_not_taken_for_melils(column):
    before, after = (read(f"{column},prompt,answer\n1,{row}")[0] for row in ("gato,cat", "vaca,cow"))
    assert continued(before, renew(before, after.items)) == [None]


@pytest.mark.parametrize("generation", GENERATIONS)
def test_an_anki_note_is_followed_by_its_guid_from_package_to_text(generation):
    # Brought before guids were read, so the first import over it is matched by text.
    before = deck_of("gato,cat / perro,dog")
    once = renew(
        before, read(package([(0, "gato", "cat"), (0, "perro", "dog")], generation=generation))[0].items
    )
    exported = "#separator:tab\n#guid column:1\ng#2\tel perro\tthe dog\ng#9\tvaca\tcow"
    assert continued(before, renew(once, read(exported)[0].items)) == ["perro", None]


def test_each_cloze_of_a_note_is_followed():
    before, after = (
        read(package([(0, note, "")], [CLOZE]))[0] for note in ("{{c1::a}} {{c2::b}}", "{{c2::x}}, {{c3::y}}")
    )
    assert continued(before, renew(before, after.items)) == ["a [...]", None]


words = st.text("ab", min_size=1, max_size=3)
decks = st.dictionaries(words, words, min_size=1).map(
    lambda rows: Deck(tuple(Item(prompt, (answer,)) for prompt, answer in rows.items()))
)


@given(st.lists(st.tuples(decks, st.sampled_from([renew, extend])), min_size=1, max_size=5), decks)
def test_any_imports_leave_distinct_ids_that_an_export_keeps(imports, deck):
    former = list(deck.items)
    for file, merge in imports:
        before, deck = deck, merge(deck, file.items, former)
        former += deck.items
        assert len(deck.position_of) == len(deck.items)
        assert all(ids(deck)[item.prompt] == item.id for item in before.items if item in deck.items)
        assert read(deck_csv(deck))[0].position_of == deck.position_of


@pytest.mark.usefixtures("zoo")
def test_the_pages_keep_ids(client, django_user_model):
    def edit(**changes):
        sent = {name.replace("_", "-"): value for name, value in changes.items()}
        client.post("/decks/zoo/edit/", editor_fields(client.get("/decks/zoo/edit/")) | sent)
        return ids(store.find_deck("zoo"))

    cat = ids(ANIMALS)["gato"]
    assert edit(item0_prompt="el gato", item0_answer="the cat")["el gato"] == cat
    django_user_model.objects.update(is_staff=True)  # to encipher
    for action, sent in ("copy", {}), ("encipher", {"seed": "1", "save": ""}):
        name = client.post(f"/decks/zoo/{action}/", sent).url.split("/")[2]
        assert store.find_deck(name).position_of == ANIMALS.position_of
    assert cat not in edit(item0_remove="on").values()
    assert edit(new0_prompt="el gato", new0_answer="a cat")["el gato"] == cat
    client.post("/decks/zoo/restore/", {"version": 1})
    assert ids(store.find_deck("zoo")) == ids(ANIMALS)


@pytest.mark.usefixtures("zoo")
def test_the_preview_names_what_is_changed_new_and_dropped(client):
    sent = {"text": "minino,cat\nperro,dog\nñu,gnu", "replace": "on"}
    preview = text(client.post("/decks/zoo/import/", sent))
    assert re.search("1 changed .* gato cat minino cat 1 new .* ñu gnu 4 dropped .* pez fish", preview)
    assert "perro" not in preview.partition("The file's columns")[0].partition("items read")[2]


def test_the_command_says_what_changes_and_a_wrong_file_can_be_undone(db, tmp_path):
    def bring(rows, *flags):
        (tmp_path / "pets.csv").write_text(rows)
        call_command("deck", "import", str(tmp_path / "pets.csv"), *flags, stderr=(said := io.StringIO()))
        return said.getvalue()

    bring("gatto,cat\nperro,dog")
    preview = bring("gato,cat\nvaca,cow", "--dry-run")
    assert "changed: gatto = cat  ->  gato = cat\n  new: vaca = cow\n  dropped: perro = dog" in preview
    assert list(ids(store.find_deck("pets"))) == ["gatto", "perro"]
    for rows in "gato,cat\nperro,dog", "uno,one\ndos,two", "gato,cat\nperro,dog":
        bring(rows)
    assert ids(store.find_deck("pets"))["gato"] == id_from("gatto")
    assert id_from("gatto") in command("show", "pets")


def test_a_corrected_bundled_deck_keeps_its_ids_and_is_stored_once(db, monkeypatch):
    first, deck = store.stored_version("latin"), bundled.bundled_deck("latin")
    items = (replace(deck.items[0], prompt="corrected", id=""), *deck.items[1:])
    monkeypatch.setattr(bundled, "bundled_deck", lambda name: replace(deck, items=items))
    second = store.stored_version("latin")
    assert store.stored_version("latin") == second != first
    assert store.load(second.pk).position_of == deck.position_of


@pytest.mark.parametrize("direction", ["recognition", "production"])
def test_an_answer_is_logged_with_its_items_id(db, direction):
    session = start_session(store.save_deck(ANIMALS, "animals"), scripted("TP TP", direction=direction))
    events = play_to_the_end(session).events.order_by("sequence")
    assert [event.item for event in events] == [item.id for item in ANIMALS.items[:2]]
