import pytest
from django.db import connection

from cards import store
from tests.playing import ANIMALS

# On Postgres an import is one transaction, which keeps no other writer waiting.
collect_ignore = [] if connection.vendor == "sqlite" else ["test_giving_way.py"]


@pytest.fixture
def animals(db):
    return store.save_deck(ANIMALS, "animals", public=True)
