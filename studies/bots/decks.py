"""The decks that a study's link may lead to. A simulated learner needs the deck, which no page gives away."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from django.db import OperationalError, connection

from cards import bundled, store
from cards.deck import PRODUCTION, RECOGNITION, Deck
from models_pkt.lexicon import Lexicon
from studies.models import Condition


def likely_decks(url: str, named: Sequence[str]) -> list[Lexicon]:
    """Likeliest first: those named, the study's own if it is on this install, then the bundled ones."""
    decks = [*map(store.find_deck, named), *_of_local_study(url), *map(bundled.bundled_deck, bundled.PUBLIC)]
    faced = [deck.facing(direction) for deck in decks for direction in (RECOGNITION, PRODUCTION)]
    return list(dict.fromkeys(Lexicon.of(deck) for deck in faced if len({i.answer for i in deck.items}) > 1))


def has_database() -> bool:
    """To ask SQLite would make one."""
    return connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()


def _of_local_study(url: str) -> list[Deck]:
    if not has_database():
        return []
    conditions = Condition.objects.filter(study__code__in=urlsplit(url).path.split("/"))
    try:
        return [store.load(version) for version in conditions.values_list("deck_version", flat=True)]
    except OperationalError:  # the site may be elsewhere, and this install's database switched off
        return []
