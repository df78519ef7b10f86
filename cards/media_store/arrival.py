"""Storing a deck's files ahead of the deck, so that the transaction that stores the deck stays short."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User

from cards.deck import Deck
from cards.media.collecting import MediaFiles
from cards.media.naming import files_in
from cards.media_store import storing
from cards.models import StoredDeck
from cards.quota import check_room_for_media


@contextmanager
def arriving(
    deck: Deck, files: MediaFiles, name: str, owner: User | None
) -> Iterator[Callable[[StoredDeck], None]]:
    """Yields what joins the files to the deck, inside its transaction. If that fails, the files go again."""
    used = files_in(deck)
    if not used:
        yield lambda stored: None
        return
    if before := StoredDeck.objects.filter(name=name).first():
        owner, used = before.owner, _not_in(before, used)
    sizes = storing.sizes_of(used) | files.sizes
    if owner:
        check_room_for_media(owner, [sizes[each] for each in used if each in sizes])

    def attach(stored: StoredDeck) -> None:
        new = _not_in(stored, used)
        storing.put(new, files)  # any that went meanwhile, with another deck that had them
        storing.link(stored, new)

    try:
        storing.put(used, files)
        yield attach
    except Exception:
        storing.discard(used)
        raise


def _not_in(stored: StoredDeck, names: list[str]) -> list[str]:
    linked = storing.names_of(stored)
    return [name for name in names if name not in linked]
