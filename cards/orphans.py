"""A closed account's private decks stay only while somebody's records need them."""

from contextlib import suppress

from django.db.models import ProtectedError

from cards.media_store.storing import delete_deck
from cards.models import StoredDeck


def delete_orphaned_decks() -> None:
    """Call it after deleting anything that may have been the last to use a deck."""
    orphans = StoredDeck.objects.filter(owner=None, public=False, for_staff=False)
    for deck in orphans:
        with suppress(ProtectedError):  # a session, class, study or fit still uses it
            delete_deck(deck)
