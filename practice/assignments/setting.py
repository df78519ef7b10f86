"""Setting homework, and reading a class's."""

from random import Random

from cards.deck import Deck
from cards.errors import InputError
from cards.models import StoredDeck
from practice.models import Assignment, Classroom
from practice.parts import Part

MOST_ASSIGNMENTS = 300  # of one class: one for each school day of a year, and more
MOST_ITEMS = 300  # of one assignment: some hours of work


def assignments_of(classroom: Classroom) -> list[Assignment]:
    """The last due first."""
    found = list(classroom.assignments.order_by("-due_on", "-pk"))
    decks = StoredDeck.objects.select_related("current").defer("current__content")
    by_pk = decks.in_bulk({each.deck_id for each in found})
    for each in found:
        each.deck = by_pk[each.deck_id]
    return found


def items_of(part: Part, deck: Deck, sample: int | None) -> list[str]:
    """Their ids. A sample is the same each time, so that what a teacher previews is what they set."""
    found = part.positions(deck)
    if sample and sample < len(found):
        found = sorted(Random(part.value).sample(found, sample))
    return [deck.items[item].id for item in found]


def check_room_for_homework(classroom: Classroom) -> None:
    if classroom.assignments.count() >= MOST_ASSIGNMENTS:
        raise InputError(f"A class can have {MOST_ASSIGNMENTS} pieces of homework. Delete an old one first.")
