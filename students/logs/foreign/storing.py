"""Storing a converted table, with its deck if that is new."""

from django.contrib.auth.models import User

from cards import store
from cards.models import DeckVersion, StoredDeck
from students.logs.foreign.converting import Conversion
from students.logs.importing import GivenDeck, ImportedLog, store_log


def store_table(
    table: Conversion, deck: GivenDeck | None, *, user: User | None, title: str = "", prefix: str = ""
) -> ImportedLog:
    """`deck` is the one that it was converted with, if any."""
    decks = [deck or (lambda: _stored_deck(table, user))]
    return store_log(table.sittings, table.name, user=user, decks=decks, title=title, prefix=prefix)


def _stored_deck(table: Conversion, user: User | None) -> DeckVersion:
    """The next person's file has the same items, and must not make another deck."""
    own = StoredDeck.objects.filter(owner=user) if user else StoredDeck.objects.filter(for_staff=True)
    alike = DeckVersion.objects.filter(deck__in=own, size=len(table.deck.items)).defer("content")
    same = (each for each in alike.order_by("-pk") if store.load(each.pk).items == table.deck.items)
    return next(same, None) or store.create_deck(table.deck, user)
