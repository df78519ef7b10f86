"""“My mistakes”: the items that a learner missed, and has not had right on a later occasion."""

from bisect import bisect_right
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Q

from students.history import History

# An imported history may be one session of many years. Chosen by judgement.
_ANOTHER_OCCASION = timedelta(hours=12)
_UNTIMED = datetime.min.replace(tzinfo=UTC)


class LastOccasions(NamedTuple):
    """How a learner's items went, each as a position in the deck.

    Attributes:
        missed: On the last occasion that it was asked. To be right just after seeing the answer shows little.
        ever_right: At least once.
    """

    missed: frozenset[int]
    ever_right: frozenset[int]

    @property
    def right(self) -> frozenset[int]:
        return self.ever_right - self.missed


def last_occasions(history: History, only: Q | None = None) -> LastOccasions:
    """Of one learner. `only` narrows the events."""
    rights, misses = (defaultdict[int, datetime](lambda: _UNTIMED) for _ in range(2))
    for item, outcome, at in history.last_outcomes(only):
        if outcome.is_judged:
            latest = rights if outcome.is_right else misses
            latest[item] = max(latest[item], at or _UNTIMED)
    sittings = history.sessions.filter(continues=None)
    starts = sorted(sittings.values_list("started_at", flat=True)) if misses else []

    def is_put_right(item: int) -> bool:
        missed, right = misses[item], rights.get(item, _UNTIMED)
        in_later_sitting = bisect_right(starts, right) > bisect_right(starts, missed)
        return in_later_sitting or right - missed >= _ANOTHER_OCCASION

    return LastOccasions(frozenset(item for item in misses if not is_put_right(item)), frozenset(rights))
