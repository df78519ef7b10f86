"""The decks that another install's link may lead to. A simulated learner needs one, and no page gives it."""

from collections.abc import Sequence

from cards import bundled, store
from cards.deck import PRODUCTION, RECOGNITION
from models_pkt.lexicon import Lexicon


def likely_decks(named: Sequence[str]) -> list[Lexicon]:
    """Likeliest first: those named, then the bundled ones."""
    decks = [*map(store.find_deck, named), *map(bundled.bundled_deck, bundled.NAMES)]
    faced = [deck.facing(direction) for deck in decks for direction in (RECOGNITION, PRODUCTION)]
    return list(dict.fromkeys(Lexicon.of(deck) for deck in faced if len({i.answer for i in deck.items}) > 1))
