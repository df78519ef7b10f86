"""Finding the deck that an account made from an earlier export of the same Anki notes."""

from django.contrib.auth.models import User
from django.db.models import Q, TextField
from django.db.models.functions import Cast

from cards.deck import Deck
from cards.models import DeckVersion, StoredDeck

# Both were chosen by judgement.
_PROBES = 8  # ids that the database looks for
_MOST_COMPARED = 5  # decks


def made_from_same_notes(owner: User, read: Deck, title: str = "") -> StoredDeck | None:
    """The first of theirs, with this title if one is given, that shares half of the smaller deck's ids."""
    probes = (Q(text__contains=item.id) for item in read.items[:: len(read.items) // _PROBES + 1])
    versions = DeckVersion.objects.filter(deck__owner=owner).alias(text=Cast("content", TextField()))
    decks = owner.decks.filter(pk__in=versions.filter(Q(*probes, _connector=Q.OR)).values("deck"))
    for stored in (decks.filter(title=title) if title else decks).order_by("pk")[:_MOST_COMPARED]:
        ids = {key for item in stored.latest.items for key in (item.id, item.known_as)}
        if 2 * len(ids & read.position_of.keys()) >= min(len(read.items), len(stored.latest.items)):
            return stored
    return None
