"""How each learner of a class is doing, from the sittings made in it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from django.db.models import QuerySet

from cards.grammar import WORD_CLASS, analyse
from cards.item import Item
from practice.models import Classroom, Membership
from students.history import History
from students.models import Session

HARDEST = 3
FEWEST_ERRORS = 2  # one error is no pattern


@dataclass
class PupilRecord:
    seat: Membership
    active_at: datetime | None = None
    items: set[int] = field(default_factory=set)
    asked: int = 0
    missed: int = 0
    asked_by_part: Counter[str] = field(default_factory=Counter)
    missed_by_part: Counter[str] = field(default_factory=Counter)

    @property
    def met(self) -> int:
        return len(self.items)

    @property
    def hardest(self) -> list[tuple[str, int, int]]:
        """Name, errors and questions of the parts missed more often than this learner's average."""
        rates = {
            # One right and one wrong are added, so that 2 of 2 does not outrank 9 of 10.
            part: (missed + 1) / (self.asked_by_part[part] + 2)
            for part, missed in self.missed_by_part.items()
            if missed >= FEWEST_ERRORS and missed * self.asked > self.missed * self.asked_by_part[part]
        }
        worst = sorted(rates, key=lambda part: (-rates[part], part))[:HARDEST]
        return [(part, self.missed_by_part[part], self.asked_by_part[part]) for part in worst]

    @property
    def percent_right(self) -> int:
        return round(100 * (1 - self.missed / self.asked))


def class_sessions(classroom: Classroom, direction: str) -> QuerySet[Session]:
    return classroom.sessions.filter(direction=direction)


def standings(classroom: Classroom, direction: str) -> list[PupilRecord]:
    seats = classroom.memberships.select_related("learner__user").order_by("learner__user__username")
    found = {seat.learner_id: PupilRecord(seat) for seat in seats}
    assert classroom.deck.current_id is not None
    history = History(classroom.sessions, classroom.deck.current_id, direction)
    parts = cache(lambda item: _parts(history.deck.items[item]))
    for alike in history.first_attempts(by_learner=True):
        if (standing := found.get(alike.learner)) is None:
            continue
        asked, missed = alike.times * alike.outcome.is_judged, alike.times * alike.outcome.is_miss
        standing.active_at = max(filter(None, (standing.active_at, alike.latest)), default=None)
        standing.items.add(alike.item)
        standing.asked += asked
        standing.missed += missed
        for part in parts(alike.item):
            standing.asked_by_part[part] += asked
            standing.missed_by_part[part] += missed
    return list(found.values())


def _parts(item: Item) -> list[str]:
    """Its lemma and what its tags mean. An item with neither is its own only part."""
    grammar = [value for dimension, value in analyse(item.tags).items() if dimension != WORD_CLASS]
    return [item.lemma or item.prompt, *grammar]
