"""Cards that were suspended in Anki. They stay out of their learner's practice until brought back."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet

from cards.models import StoredDeck
from practice.models import Suspension
from students.models import Learner

_BATCH = 500  # ids in a statement


def suspended_items(learner: Learner | None, stored: StoredDeck, direction: str) -> frozenset[int]:
    """Their positions in the deck as it faces."""
    if learner is None or learner.user_id is None:  # only an account imports
        return frozenset()
    position_of = stored.latest.facing(direction).position_of
    items = _rows(learner, stored, direction).filter(brought_back=False).values_list("item", flat=True)
    return frozenset(position_of[item] for item in items if item in position_of)


@transaction.atomic
def follow_package(
    learner: Learner, stored: StoredDeck, direction: str, cards: Collection[tuple[int, bool]]
) -> int:
    """`cards` are positions, each with whether it is suspended. Returns how many items now are.

    An item is suspended if all its cards are, unless the learner has brought it back here.
    """
    deck, rows = stored.latest.facing(direction), _rows(learner, stored, direction)
    active = {position for position, is_suspended in cards if not is_suspended}
    for batch in _holding(rows, stored, direction, active):
        batch.delete()
    items = (deck.items[position].id for position in {position for position, _ in cards} - active)
    Suspension.objects.bulk_create(
        (Suspension(learner=learner, deck=stored, direction=direction, item=item) for item in items),
        ignore_conflicts=True,
    )
    return len(suspended_items(learner, stored, direction))


@transaction.atomic
def bring_back(learner: Learner, stored: StoredDeck, direction: str, positions: Collection[int]) -> None:
    for batch in _holding(_rows(learner, stored, direction), stored, direction, positions):
        batch.update(brought_back=True)


def _rows(learner: Learner, stored: StoredDeck, direction: str) -> QuerySet[Suspension]:
    return learner.suspensions.filter(deck=stored, direction=direction)


def _holding(
    rows: QuerySet[Suspension], stored: StoredDeck, direction: str, positions: Collection[int]
) -> Iterable[QuerySet[Suspension]]:
    position_of = stored.latest.facing(direction).position_of
    found = [pk for pk, item in rows.values_list("pk", "item") if position_of.get(item) in positions]
    return (rows.filter(pk__in=found[start : start + _BATCH]) for start in range(0, len(found), _BATCH))
