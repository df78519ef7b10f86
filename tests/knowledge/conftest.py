import io

import pytest

from benchmarks.fit.data import write_log
from cards import store
from students.logs.files import read_sittings
from students.logs.importing import store_log
from tests.pkt.logs import DECK, log


@pytest.fixture
def bring(staff, tmp_path):
    """Call it with rows to import them as `staff`. It returns their cohort."""

    def bring(rows, deck=DECK, title="Pilot", user=staff):
        version = store.save_deck(deck, f"deck-of-{len(deck.items)}", public=True)
        content = write_log(tmp_path / "log.csv", rows).read_bytes()
        sittings, _ = read_sittings(io.BytesIO(content), "log.csv", "")
        imported = store_log(sittings, "log.csv", user=user, decks=[version], title=title, prefix=title)
        return imported.cohorts[title]

    return bring


@pytest.fixture
def cohort(bring):
    return bring(log(3))


@pytest.fixture
def colleague(django_user_model):
    """An experimenter who is no member of `cohort`."""
    return django_user_model.objects.create_user("colleague", is_staff=True)
