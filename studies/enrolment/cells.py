"""A condition's places, shared equally among the cells that counterbalance it."""

from collections import Counter, defaultdict
from random import SystemRandom

from django.db.models import Count, QuerySet

from studies.models import Participant

lottery = SystemRandom()  # which nobody who recruits can foresee


def by_cell(people: QuerySet[Participant]) -> defaultdict[str, Counter[int]]:
    """How many there are in each cell, by condition."""
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for condition, cell, count in people.values_list("condition", "cell").annotate(Count("pk")):
        counts[condition][cell] = count
    return counts


def has_room(held: Counter[int], cell: int, cells: int, quota: int | None) -> bool:
    """Places that do not divide among the cells go one each to the first cells that need them."""
    if quota is None:
        return True
    share, spare = divmod(quota, cells)
    spare_taken = sum(max(count - share, 0) for count in held.values())
    return held.total() < quota and held[cell] < share + (spare_taken < spare)


def draw_cell(held: Counter[int], cells: int) -> int:
    """At random among the emptiest, which have room if their condition has."""
    fewest = min(held[cell] for cell in range(cells))
    return lottery.choice([cell for cell in range(cells) if held[cell] == fewest])
