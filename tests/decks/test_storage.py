"""What a save stores, and how much an account may."""

import random
from dataclasses import replace

import pytest
from django.contrib.auth.models import User

from cards import content, quota, store
from cards.caching import DeckCache
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.models import DeckVersion, StoredDeck, deck_with
from tests.decks.test_pages import author, editor_fields, text  # noqa: F401


def words(count, stem="word", padding=0):
    return Deck(tuple(Item(f"{stem} {n}", (f"{stem}{n}" + "." * padding,)) for n in range(count)))


def test_a_save_stores_what_changed(db):
    deck = words(2000)
    whole = store.save_deck(deck, "words")
    retitled = store.save_deck(replace(deck, title="Words"), "words")
    edited = store.save_deck(Deck((*deck.items[:900], Item("new", ("one",)), *deck.items[901:])), "words")
    stored = [content.size_of(version.content) for version in DeckVersion.objects.order_by("number")]
    assert stored == [whole.bytes, retitled.bytes, edited.bytes]
    assert max(stored[1:]) < 200 < 80_000 < stored[0]


def test_every_version_loads_as_it_was_saved_from_a_short_chain(db, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(content, "_LONGEST_CHAIN", 8)
    rng, items, saved = random.Random(1), list(words(60).items), {}
    stored = store.save_deck(Deck(tuple(items)), "words").deck
    for step in range(40):
        place = rng.randrange(len(items))
        items.insert(rng.randrange(len(items)), replace(items.pop(place), prompt=f"edit {step}"))
        items[place : place + rng.randrange(3)] = words(rng.choice([0, 1, 30]), f"new{step}").items
        version = store.revise(stored, deck := Deck(tuple(items)))
        stored, saved[version] = version.deck, deck
    monkeypatch.setattr("cards.models._LOADED", DeckCache(0))
    for version, deck in saved.items():
        with django_assert_num_queries(2):
            assert deck_with(version.fingerprint) == deck
    assert {version.chain for version in saved} == set(range(1, 9))


def test_a_row_id_that_comes_to_mean_another_deck_loads_that_deck(db):
    first, second = (store.save_deck(words(2, stem), stem) for stem in ("one", "two"))
    assert store.load(first.pk) == words(2, "one")
    DeckVersion.objects.filter(pk=first.pk).update(content=second.content, fingerprint=second.fingerprint)
    assert store.load(first.pk) == words(2, "two")


def test_loaded_decks_are_kept_by_size():
    cache, loads = DeckCache(room=20_000), []
    for name in "a", "b", "a", "c", "a", "b":
        cache.get(name, lambda name: loads.append(name) or words(10))
    assert loads == ["a", "b", "c", "b"]


@pytest.fixture
def full(author, settings):  # noqa: F811
    settings.DECK_QUOTA_MB = 2
    stored = store.save_deck(words(260, padding=4000), "big", owner=author).deck
    settings.DECK_QUOTA_MB = 1
    return stored


def test_a_full_account_is_told_so_and_keeps_what_it_typed(client, full):
    assert "take 1.0 MB of your 1.0 MB" in text(client.get("/decks/"))
    refused = client.post("/decks/new/", {"text": "gato,cat", "title": "Pets", "save": ""})
    assert "Nothing was saved" in text(refused)
    assert "gato,cat</textarea>" in refused.text
    assert "take 1 MB of the 1 MB" in client.post("/decks/big/copy/").text
    assert (StoredDeck.objects.count(), DeckVersion.objects.count()) == (1, 1)
    client.post("/decks/big/delete/")
    assert client.post("/decks/new/", {"text": "gato,cat", "save": ""}).status_code == 302


def test_a_full_account_can_correct_its_decks_but_not_for_ever(client, full):
    fields = editor_fields(client.get("/decks/big/edit/"))
    assert client.post("/decks/big/edit/", fields | {"item0-answer": "short"}).status_code == 302
    with pytest.raises(InputError, match="no room"):
        for step in range(20):
            store.save_deck(words(2, f"more{step}", padding=4000), "big")
    assert step > 5
    assert quota.usage(full.owner).used < 1.11 * 2**20


def test_admins_and_other_accounts_have_their_own_room(full, admin_user):
    assert store.save_deck(full.latest, "admins", owner=admin_user)
    assert store.save_deck(words(100), "others", owner=User.objects.create(username="other"))
