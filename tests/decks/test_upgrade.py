"""Decks and logs from before items had ids."""

import hashlib
import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cards import store
from cards.content import checksum, to_content
from cards.models import DeckVersion
from students.models import Event

LONG = "".join(hashlib.sha256(bytes([n])).hexdigest() for n in range(70))
FILLER = [(f"word {n}", f"meaning {n}") for n in range(30)]
VERSIONS = [
    [("gatto", "cat"), ("perro", "dog"), ("can", "dog"), (LONG, "long"), *FILLER],
    [("perro", "dog"), ("gato", "cat"), ("can", "dog"), (LONG, "long"), *FILLER],
    [("perro", "hound"), *FILLER],
    [("gato", "tomcat"), ("perro", "hound"), *FILLER],
]
ANSWERED = [
    (1, "recognition", "gatto"),
    (2, "recognition", "gato"),
    (2, "production", "cat"),
    (4, "recognition", "gato"),
    (1, "production", "dog"),
    (3, "production", "hound"),
    (1, "recognition", LONG),
]


def fill(apps):
    deck = apps.get_model("cards", "StoredDeck").objects.create(name="pets", title="Pets")
    for number, pairs in enumerate(VERSIONS, 1):
        items = [{"prompt": prompt, "answers": [answer]} for prompt, answer in pairs]
        content = {"format": 1, "settings": {"title": "Pets"}, "items": items}
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        content |= {"cipher_key": {"a": "e"}} if number == 1 else {}
        deck.current = deck.versions.create(number=number, content=content, checksum=digest, size=len(items))
    deck.save()
    learner = apps.get_model("students", "Learner").objects.create()
    for number, direction, prompt in ANSWERED:
        session = learner.sessions.create(deck_version=deck.versions.get(number=number), direction=direction)
        session.events.create(sequence=1, card=1, attempt=1, prompt=prompt, revealed=False)


@pytest.mark.slow
def test_old_versions_load_whole_and_old_events_follow_their_items(transactional_db):
    loader = MigrationExecutor(connection).loader
    tables = connection.introspection.table_names()
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f'DROP TABLE "{table}"' + " CASCADE" * (connection.vendor == "postgresql"))
    released = [("students", "0001_initial")]
    MigrationExecutor(connection).migrate(released)
    try:
        fill(loader.project_state(released).apps)
    finally:
        MigrationExecutor(connection).migrate(loader.graph.leaf_nodes())

    versions = list(DeckVersion.objects.order_by("number"))
    decks = [store.load(version.pk) for version in versions]
    assert [[(item.prompt, item.answer) for item in deck.items] for deck in decks] == VERSIONS
    assert [checksum(to_content(deck)) for deck in decks] == [version.checksum for version in versions]
    assert versions[1].bytes < 300 < versions[0].bytes
    assert store.cipher_key(versions[0].deck) == {"a": "e"}
    cat, dog, _, long = (item.id for item in decks[0].items[:4])
    assert list(Event.objects.order_by("pk").values_list("item", flat=True)) == [*[cat] * 4, dog, dog, long]
