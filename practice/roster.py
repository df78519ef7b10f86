"""How each learner of a class is doing, from the sittings made in it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Max, Q, QuerySet

from cards.attempt import EX
from cards.deck import Item
from cards.grammar import WORD_CLASS, analyse
from practice.history import STRONG_SYNONYM
from practice.models import Classroom, Membership
from students.models import Event, Session
from students.scores import with_scores

HARDEST = 3
FEWEST_ERRORS = 2  # one error is no pattern


@dataclass
class Standing:
    seat: Membership
    active_at: datetime | None = None
    met: int = 0
    asked: int = 0
    missed: int = 0
    asked_by_part: Counter[str] = field(default_factory=Counter)
    missed_by_part: Counter[str] = field(default_factory=Counter)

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


def standings(classroom: Classroom, direction: str) -> list[Standing]:
    seats = classroom.memberships.select_related("learner__user").order_by("learner__user__username")
    found = {seat.learner_id: Standing(seat) for seat in seats}
    deck = classroom.deck.latest.facing(direction)
    parts: dict[str, list[str]] = {}
    events = with_scores(Event.objects.filter(session__in=class_sessions(classroom, direction), attempt=1))
    passed = Q(response="") & ~Q(kind=EX)
    wrong = Q(correct=False) | Q(score_level__lt=STRONG_SYNONYM) | passed
    right = Q(correct=True) | Q(score_level__gte=STRONG_SYNONYM)
    counts = events.values_list("session__learner", "prompt").annotate(
        right=Count("pk", filter=right), wrong=Count("pk", filter=wrong), last=Max("answered_at")
    )
    for learner, prompt, hits, misses, last in counts.iterator():
        if learner not in found or prompt not in deck.index_of:
            continue
        standing = found[learner]
        standing.active_at = max(standing.active_at or last, last)
        standing.met += 1
        standing.asked += hits + misses
        standing.missed += misses
        if prompt not in parts:
            parts[prompt] = _parts(deck.items[deck.index_of[prompt]])
        for part in parts[prompt]:
            standing.asked_by_part[part] += hits + misses
            standing.missed_by_part[part] += misses
    return list(found.values())


def _parts(item: Item) -> list[str]:
    """Its lemma and what its tags mean. An item with neither is its own only part."""
    grammar = [value for dimension, value in analyse(item.tags).items() if dimension != WORD_CLASS]
    return [item.lemma or item.prompt, *grammar]
