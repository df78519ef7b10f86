"""Suspensions that are not made on a card: from the page that ends a sitting, or from Anki."""

from collections.abc import Collection

from django.db import transaction

from cards.models import StoredDeck
from students.asides import SUSPENDED, set_aside_items
from students.models import Amendment, Learner

ANKI = "anki"  # the `text` of an amendment that a package made


@transaction.atomic
def suspend(learner: Learner, stored: StoredDeck, direction: str, position: int) -> None:
    Learner.objects.select_for_update().get(pk=learner.pk)  # which settles a double click
    if position not in set_aside_items(learner, stored, direction)[SUSPENDED]:
        item = stored.latest.facing(direction).items[position].id
        Amendment.objects.create(kind=SUSPENDED, item=item, learner=learner, deck=stored, direction=direction)


@transaction.atomic
def follow_package(
    learner: Learner, stored: StoredDeck, direction: str, cards: Collection[tuple[int, bool]]
) -> int:
    """`cards` are positions, each with whether it is suspended. Returns how many items now are.

    An item is suspended if all its cards are, unless the learner has brought it back here. A package ends
    only the suspensions that a package made.
    """
    Learner.objects.select_for_update().get(pk=learner.pk)  # or two imports could both suspend an item
    deck = stored.latest.facing(direction)
    course = {"learner": learner, "deck": stored, "direction": direction}
    active = {position for position, is_suspended in cards if not is_suspended}
    earlier = Amendment.objects.filter(kind=SUSPENDED, text=ANKI, **course).exclude(undone_by__text=ANKI)
    settled = {deck.position_of.get(item) for item in earlier.values_list("item", flat=True)}
    ended = (each for each in earlier.filter(undone_by=None) if deck.position_of.get(each.item) in active)
    begun = (deck.items[position].id for position in {position for position, _ in cards} - active - settled)
    Amendment.objects.bulk_create(
        [
            *(each.undoing(text=ANKI) for each in ended),
            *(Amendment(kind=SUSPENDED, text=ANKI, item=item, **course) for item in begun),
        ],
        ignore_conflicts=True,
    )
    return len(set_aside_items(learner, stored, direction)[SUSPENDED])
