"""Items that a learner has set aside, in one direction of a deck: those they know, and those suspended."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from cards.models import StoredDeck
from students.models import Amendment, Learner
from students.scores import standing

KNOWN, SUSPENDED = Amendment.Kind.KNOWN, Amendment.Kind.SUSPENDED
KNOWN_FOR = timedelta(days=30)  # before an item that is said to be known is asked; chosen by judgement


def set_aside_items(
    learner: Learner | None, stored: StoredDeck, direction: str
) -> dict[str, dict[int, datetime]]:
    """For `KNOWN` and `SUSPENDED`: the items' positions in the deck as it faces, each with since when."""
    found: dict[str, dict[int, datetime]] = {KNOWN: {}, SUSPENDED: {}}
    if learner is None:
        return found
    position_of = stored.latest.facing(direction).position_of
    rows = standing_asides(learner, stored, direction).order_by("created_at")
    for kind, item, since in rows.values_list("kind", "item", "created_at"):
        if item in position_of:
            found[kind][position_of[item]] = since
    return found


def standing_asides(learner: Learner, stored: StoredDeck, direction: str) -> QuerySet[Amendment]:
    return standing(KNOWN, SUSPENDED).filter(learner=learner, deck=stored, direction=direction)


@transaction.atomic
def bring_back(learner: Learner, stored: StoredDeck, direction: str, positions: Collection[int]) -> None:
    position_of = stored.latest.facing(direction).position_of
    ended = (
        each
        for each in standing_asides(learner, stored, direction)
        if position_of.get(each.item) in positions
    )
    # An amendment can be undone only once, which settles a double click.
    Amendment.objects.bulk_create((each.undoing() for each in ended), ignore_conflicts=True)
