import time
from dataclasses import replace
from io import BytesIO, StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse

from cards import bundled, store
from cards.cells import Cell
from cards.deck import Deck
from cards.importing import import_file, read_deck
from cards.importing.markup import Markup, read_cell
from cards.item import Item
from cards.media.collecting import MediaFiles
from cards.packaging import write_package
from tests.anki.packages import PICTURE, SOUND
from tests.decks.files import read


@pytest.fixture
def deck(db):
    files = MediaFiles()
    files.offer({"cat.gif": lambda: BytesIO(PICTURE), "neko.ogg": lambda: BytesIO(SOUND)})

    def item(front, back, *others, **details):
        prompt, answer = (read_cell(side, Markup.HTML, files.take) for side in (front, back))
        return Item(
            prompt.text, (answer.text, *others), prompt_html=prompt.html, answer_html=answer.html, **details
        )

    columns = (
        ("say: it", read_cell("[sound:neko.ogg]", Markup.HTML, files.take)),
        ("Deck", Cell("on board")),
        ("labels", Cell("n5 noun")),
        ("subdeck", Cell("Nouns::Pets")),
    )
    items = (
        item("猫[ねこ]", "cat", "puss", "a|b", columns=columns),
        item('<img src="cat.gif">', "chat<br>chatte", lemma="chat", tags=("N", "SG"), quiz=True),
        item(r"\(\pi r^2\)", "10<sup>3</sup>", definition="area"),
        Item("<b> & {{c1::x}} [sound:no.mp3]", (r"\(plain\) 山[やま]",)),
    )
    made = Deck(items, "Words <&>", "ja", "en", True, ("say: it",), ("Deck", "definition"))
    return store.save_deck(made, "words", public=True, files=files).deck.latest


def export(folder, name="words"):
    call_command("deck", "export", name, "--out", str(path := folder / "out.apkg"), stdout=StringIO())
    return path


def test_anki_opens_and_shows_it(deck, user, tmp_path):
    cards = {card.note()["melil_id"]: card for card in user.open(export(tmp_path))}
    cat, picture, formula, _ = (cards[item.id] for item in deck.items)
    assert "<ruby>猫<rt>ねこ</rt></ruby>" in cat.question() and "on board" not in cat.question()
    assert [tag.filename for tag in cat.question_av_tags()] == ["neko.ogg"]
    assert all(text in cat.answer() for text in (">cat<", "puss", "on board"))
    assert (cat.note().tags, user.col.decks.name(cat.did)) == (["n5", "noun"], "Words <&>::Nouns::Pets")
    assert '<img src="cat.gif">' in picture.question() and r"\(\pi r^2\)" in formula.question()
    assert Path(user.col.media.dir(), "cat.gif").read_bytes() == PICTURE
    assert user.col.fix_integrity()[1]


def test_a_later_export_updates_the_notes(deck, user, tmp_path, monkeypatch):
    before = [card.id for card in user.open(export(tmp_path))]
    edited = replace(deck.items[0], prompt="ネコ", prompt_html="", lemma="neko")
    store.save_deck(replace(deck, items=(edited, *deck.items[1:])), "words", based_on=1)
    later = time.time() + 5
    monkeypatch.setattr(time, "time", lambda: later)  # Anki dates a note to the second
    cards = user.open(export(tmp_path))
    assert [card.id for card in cards] == before
    assert sum("ネコ" in card.question() for card in cards) == 1


def test_melil_reads_it_back_even_after_anki(deck, user, tmp_path):
    direct = import_file(export(tmp_path)).deck
    user.open(export(tmp_path))
    for back in direct, import_file(user.package()).deck:
        assert back == deck
        assert list(back.position_of) == list(deck.position_of)


def test_the_decks_page_offers_it(verbs, client):
    address = reverse("cards:export-apkg", args=["verbs"])
    assert address in client.get(reverse("cards:detail", args=["verbs"])).text
    assert read(client.get(address).getvalue())[0] == bundled.bundled_deck("verbs")


def test_a_subdecks_title_reads_well_and_is_a_subdeck_again_in_anki(user, tmp_path):
    user.add("Basic", "gato", "cat", deck="Languages::Spanish")
    deck = read_deck(user.package())
    assert deck.title == "Languages › Spanish"
    with (tmp_path / "back.apkg").open("wb") as out:
        write_package(deck, out, "spanish")
    cards = user.open(tmp_path / "back.apkg")
    assert [user.col.decks.name(card.did) for card in cards] == ["Languages::Spanish"] * 2
