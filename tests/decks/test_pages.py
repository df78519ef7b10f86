from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from cards import store
from cards.deck import Deck
from cards.item import Item
from cards.models import DeckVersion, StoredDeck
from cards.pages import common
from students.sessions.start import start_session
from tests.decks.files import package, pairs, read, workbook
from tests.playing import ANIMALS

READING = ["", "export.csv", "versions/"]
CHANGING = ["edit/", "settings/", "import/", "restore/", "delete/", "key.csv"]


@pytest.fixture
def author(django_user_model, client):
    user = django_user_model.objects.create_user("author")
    client.force_login(user)
    return user


@pytest.fixture
def zoo(author):
    return store.save_deck(ANIMALS, "zoo", owner=author).deck


def text(reply):
    assert reply.status_code == 200
    return " ".join(LexborHTMLParser(reply.content).css_first("main").text(separator=" ").split())


def cards(name="zoo"):
    return {item.prompt: "|".join(item.answers) for item in store.find_deck(name).items}


def editor_fields(reply):
    """What a browser would send from the page as it stands."""
    inputs = (node.attributes for node in LexborHTMLParser(reply.content).css(".editor input"))
    return {
        field["name"]: "on" if "checked" in field else field.get("value") or ""
        for field in inputs
        if field["type"] != "checkbox" or "checked" in field
    }


def test_a_preview_can_be_corrected_and_stores_nothing(client, author):
    def send(**choices):
        file = SimpleUploadedFile("Zoo.csv", "gnu;ñu\ncat;gato[sound:a.mp3]\nfish".encode("cp1252"))
        return text(client.post("/decks/new/", {"file": file, **choices}, follow=True))

    assert "Zoo.csv, row 1: this is not UTF-8" in send(save="")
    preview = send(encoding="cp1252", prompt="2")
    assert all(part in preview for part in ("2 items", "ñu gnu", "Skipped 1 row (3)", "Left out 1 picture"))
    assert not StoredDeck.objects.exists()
    assert "Skipped 1 row" in send(encoding="cp1252", prompt="2", save="")
    assert cards() == {"ñu": "gnu", "gato": "cat"}
    assert StoredDeck.objects.values_list("owner", "public").get() == (author.pk, False)


@pytest.mark.parametrize("content", [package([(0, "ñu", "gnu")]), workbook(A=[["ñu", "gnu"]])], ids=range(2))
@pytest.mark.parametrize("kept_in_memory", [0, 10**6])
def test_an_archive_is_uploaded(client, author, settings, content, kept_in_memory):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = kept_in_memory
    client.post("/decks/new/", {"file": SimpleUploadedFile("zoo.bin", content), "save": ""})
    assert cards() == {"ñu": "gnu"}


@pytest.mark.parametrize(
    "sent",
    [{}, {"text": "a\0,b"}, {"text": "a,b", "prompt": "9" * 150}, {"text": "a,b", "title": "x" * 999}],
    ids=range(4),
)
def test_bad_input_gets_a_message(client, author, sent):
    assert b'role="alert"' in client.post("/decks/new/", sent | {"save": ""}).content
    assert not StoredDeck.objects.exists()


def test_pasting_into_a_deck_adds_or_replaces(client, zoo):
    sent = {"text": "gato\ttomcat\nñu\tgnu"}
    assert "1 changed, 1 new" in text(client.post("/decks/zoo/import/", sent))
    client.post("/decks/zoo/import/", sent | {"save": ""})
    assert len(cards()) == 7
    client.post("/decks/zoo/import/", sent | {"save": "", "replace": "on"})
    assert cards() == {"gato": "tomcat", "ñu": "gnu"}


def test_an_edit_is_a_version_that_can_be_exported_and_undone(client, zoo):
    changes = {
        "item0-answer": "cat | tomcat",
        "item1-remove": "on",
        "new0-prompt": "ñu",
        "new0-answer": "gnu",
    }
    client.post("/decks/zoo/edit/", editor_fields(client.get("/decks/zoo/edit/")) | changes)
    assert (cards()["gato"], cards()["ñu"], "perro" in cards()) == ("cat|tomcat", "gnu", False)
    assert "1 changed, 1 new, 1 dropped" in text(client.get("/decks/zoo/versions/"))
    assert dict(pairs(client.get("/decks/zoo/export.csv").content)) == cards()
    assert dict(pairs(client.get("/decks/zoo/export.csv?version=1").content))["perro"] == "dog"
    client.post("/decks/zoo/restore/", {"version": 1})
    assert (store.find_deck("zoo"), zoo.versions.count()) == (ANIMALS, 3)


def test_saving_an_untouched_page_changes_nothing(client, admin_user):
    client.force_login(admin_user)
    for name in "verbs", "rare-words", "latin":
        copy = client.post(f"{store.stored_version(name).deck.get_absolute_url()}copy/").url
        assert "no new version" in text(client.post(copy, editor_fields(client.get(copy)), follow=True))


def test_two_tabs_merge_unless_they_change_one_item(client, zoo):
    fields = editor_fields(client.get("/decks/zoo/edit/"))
    client.post("/decks/zoo/edit/", fields | {"item0-answer": "tomcat"})
    client.post("/decks/zoo/edit/", fields | {"item1-answer": "hound"})
    refused = client.post("/decks/zoo/edit/", fields | {"item0-answer": "kitty"})
    assert "changed while you were editing" in text(refused)
    assert editor_fields(refused)["item0-answer"] == "kitty"
    assert (cards()["gato"], cards()["perro"]) == ("tomcat", "hound")


def test_an_edit_of_a_searched_page_changes_the_right_item(client, author):
    store.save_deck(Deck(tuple(Item(f"é{n}", ("a",)) for n in range(200))), "zoo", owner=author)
    address = "/decks/zoo/edit/?q=E1&page=2"
    fields = editor_fields(client.get(address))
    client.post(address, fields | {"item0-answer": "b"})
    assert (
        [prompt for prompt, answer in cards().items() if answer == "b"]
        == [fields["item0-prompt"]]
        == ["é139"]
    )


READINGS = "word,reading,meaning,note\n読む,よむ,to read,x<sup>2</sup>\n書[か]く,かく,\\(a^2\\),"


def test_the_preview_and_the_settings_choose_what_a_card_shows(client, author):
    assert "読む よむ to read also accepts read x 2" in text(client.post("/decks/new/", {"text": READINGS}))
    sent = {"show-note": "hidden", "answer_language": "de", "title": "zoo", "save": ""}
    client.post("/decks/new/", {"text": READINGS} | sent)
    deck = store.find_deck("zoo")
    assert (deck.prompt_language, deck.answer_language) == ("ja", "de")
    assert (deck.with_prompt, deck.after_answer) == (("reading",), ())
    client.post("/decks/zoo/settings/", {"title": "zoo", "show-reading": "after_answer"})
    assert (store.find_deck("zoo").with_prompt, store.find_deck("zoo").after_answer) == ((), ("reading",))


def test_the_preview_offers_to_find_endings(client, author):
    sent = {"text": "canto,I sing\ncantas,you sing\nmiro,I look\nmiras,you look", "title": "zoo"}
    assert "Find stems and endings" in text(client.post("/decks/new/", sent))
    client.post("/decks/new/", sent | {"find_endings": "on", "save": ""})
    assert store.find_deck("zoo").endings == ("o", "as", "o", "as")


def test_the_editor_keeps_columns_and_markup(client, author):
    before = store.save_deck(read(READINGS)[0], "zoo", owner=author).deck.latest
    fields = editor_fields(client.get("/decks/zoo/edit/"))
    assert (fields["item0-column1"], fields["item1-answer"]) == ("x<sup>2</sup>", r"\(a^2\)")
    changes = {"item0-column0": "ヨム", "item1-lemma": "書", "new0-prompt": "木[き]", "new0-answer": "<b>"}
    client.post("/decks/zoo/edit/", fields | changes)
    first, second, new = store.find_deck("zoo").items
    assert first.columns == (("reading", ("ヨム", "")), before.items[0].columns[1])
    assert second == replace(before.items[1], lemma="書")
    assert new == Item("木", ("<b>",), prompt_html="<ruby>木<rt>き</rt></ruby>")


def test_only_experimenters_encipher(client, zoo):
    assert "Encipher" not in text(client.get("/decks/zoo/"))
    assert client.post("/decks/zoo/encipher/", {"key": "o=u", "save": ""}).status_code == 403


def test_an_enciphered_deck_keeps_its_key(client, zoo, author):
    author.is_staff = True
    author.save()
    assert "Encipher" in text(client.get("/decks/zoo/"))
    assert "both become" in text(client.post("/decks/zoo/encipher/", {"key": "g=v, t=c, o=a", "save": ""}))
    address = client.post("/decks/zoo/encipher/", {"key": "o=u, g=k", "save": ""}).url
    assert "katu cat" in text(client.get(address))
    assert client.get(f"{address}key.csv").content.decode("utf-8-sig") == "letter,becomes\ng,k\no,u\n"


def test_only_staff_make_a_deck_public(client, zoo, author):
    sent = {"title": "Zoo", "prompt_language": "es", "forgive_accents": "on", "public": "on"}
    for is_staff in False, True:
        author.is_staff = is_staff
        author.save()
        client.post("/decks/zoo/settings/", sent)
        assert StoredDeck.objects.get().public is is_staff
    assert store.find_deck("zoo") == Deck(ANIMALS.items, "Zoo", "es", forgive_accents=True)


def test_a_deck_is_deleted_only_while_unused(client, zoo):
    session = start_session(zoo.current)
    assert "has to stay" in text(client.post("/decks/zoo/delete/", follow=True))
    session.delete()
    client.post("/decks/zoo/delete/")
    assert not DeckVersion.objects.exists()


def test_others_cannot_see_a_private_deck_or_change_a_public_one(zoo, staff_client):
    assert "/decks/zoo/" not in staff_client.get("/decks/").content.decode()
    for path in [*READING, *CHANGING, "copy/", "encipher/"]:
        assert staff_client.post(f"/decks/zoo/{path}").status_code == 404
    StoredDeck.objects.update(public=True)
    assert {Client().get(f"/decks/zoo/{path}").status_code for path in READING} == {200}
    assert {staff_client.post(f"/decks/zoo/{path}").status_code for path in CHANGING} == {403}


def test_participants_cannot_look_up_the_answers(verbs, client, author, staff_client, settings):
    settings.GUEST_PRACTICE = False
    assert {client.get(f"/decks/verbs/{path}").status_code for path in READING} == {404}
    assert staff_client.get("/decks/verbs/").status_code == 200


def test_markup_and_formulas_stay_text(client, author):
    markup, author.is_staff = '"><marquee>', True
    author.save()
    store.save_deck(Deck((Item(markup, ("=1+1", markup), markup, (markup,)),), markup), "zoo", owner=author)
    for path in "", "zoo/", "zoo/edit/", "zoo/versions/", "zoo/settings/", "zoo/encipher/":
        page = client.get(f"/decks/{path}").content
        assert b"marquee" in page and b"<marquee" not in page
    assert b"'=1+1" in client.get("/decks/zoo/export.csv").content


@pytest.mark.parametrize("query", ["version=" + "9" * 30, "version=²", "page=-1", "page=1e999", "q=%00"])
def test_an_odd_address_is_no_server_error(client, zoo, query):
    for path in "", "zoo/", "zoo/edit/", "zoo/versions/", "zoo/export.csv":
        assert client.get(f"/decks/{path}?{query}").status_code in (200, 400, 404)


def test_previews_are_rate_limited(client, author, monkeypatch):
    monkeypatch.setattr(common, "CHANGES_PER_MINUTE", 1)
    assert 429 in [client.post("/decks/new/", {"text": "a,b"}).status_code for _ in range(3)]


def test_furigana_are_edited_in_brackets_and_a_reading_is_not_repeated(client, author):
    cards = "word,reading,meaning\n書[か]き 方[かた],かきかた,style\nはい,はい,yes"
    store.save_deck(read(cards)[0], "zoo", owner=author)
    assert editor_fields(client.get("/decks/zoo/edit/"))["item0-prompt"] == "書[か]き 方[かた]"
    listed = text(client.get("/decks/zoo/"))
    assert (listed.count("かきかた"), listed.count("はい")) == (1, 1)
