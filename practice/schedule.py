"""When each item is due: FSRS, replayed over a learner's answers. No database and no clock."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from fsrs import Card, Rating, Scheduler

DAY = timedelta(days=1)
# FSRS counts whole days. Rounding needs no time zone, and makes last night's cards due by morning.
HALF_DAY = DAY / 2
LASTING_DAYS = 7

# No learning steps, since the card policy repeats within a sitting. No fuzz, so that replays agree.
_FSRS = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class Review(NamedTuple):
    """What FSRS is told of a turn.

    Attributes:
        item: A position in the deck.
        at: When it was answered.
        rating: None where the item was only shown, or has no score yet.
    """

    item: int
    at: datetime
    rating: Rating | None


@dataclass(slots=True)
class Memory:
    """One item, for one learner, in one direction."""

    due: datetime
    card: Card | None = None
    reviewed_at: datetime | None = None
    shown_at: datetime | None = None
    recalled: bool = False

    @property
    def stability(self) -> float:
        """The days until the chance of recall falls to 90%."""
        return (self.card and self.card.stability) or 0.0

    @property
    def lasting(self) -> bool:
        return self.recalled and self.stability >= LASTING_DAYS

    def recall_chance(self, now: datetime) -> float:
        return _FSRS.get_card_retrievability(self.card, self._fsrs_time(now)) if self.card else 0.0

    def note(self, at: datetime, rating: Rating | None) -> None:
        if rating is None:
            self.shown_at = at
            return
        recalled = rating != Rating.Again
        # Asking again within minutes says little about days, unless the outcome changes.
        if self.reviewed_at and at - self.reviewed_at < HALF_DAY and recalled == self.recalled:
            return
        if self.shown_at and at - self.shown_at < HALF_DAY:
            rating = min(rating, Rating.Hard)
        when = self._fsrs_time(at)
        self.card, _ = _FSRS.review_card(self.card or Card(card_id=0, due=when), rating, when)
        self.due = at + (self.card.due - when) - HALF_DAY
        self.reviewed_at, self.recalled = at, recalled

    def _fsrs_time(self, at: datetime) -> datetime:
        if not (self.card and self.card.last_review and self.reviewed_at):
            return at
        return self.card.last_review + DAY * ((at - self.reviewed_at + HALF_DAY) // DAY)


class Tally(NamedTuple):
    met: int = 0
    recalled: int = 0
    lasting: int = 0


@dataclass
class Schedule:
    memories: dict[int, Memory] = field(default_factory=dict)  # by item, in the order met
    by_day: dict[int, Tally] = field(default_factory=dict)  # from day 1, for each day with answers
    tally: Tally = field(default_factory=Tally)

    def due(self, now: datetime) -> list[int]:
        """The likeliest to be forgotten come first."""
        return self._weakest((item for item, memory in self.memories.items() if memory.due <= now), now)

    def weakest(self, now: datetime) -> list[int]:
        # Judged a day ahead, since all that was answered today is equally fresh.
        return self._weakest(self.memories, now + DAY)

    def _weakest(self, items: Iterable[int], when: datetime) -> list[int]:
        return sorted(items, key=lambda item: self.memories[item].recall_chance(when))

    def forecast(self, now: datetime) -> Counter[int]:
        """How many items fall due within how many days. Those due already count under 0."""
        return Counter(max(0, -((now - memory.due) // DAY)) for memory in self.memories.values())


def replay(reviews: Iterable[Review]) -> Schedule:
    """`reviews` are in the order given."""
    schedule, began = Schedule(), None
    recalled = lasting = 0
    for item, at, rating in reviews:
        began = began or at
        memory = schedule.memories.get(item) or schedule.memories.setdefault(item, Memory(due=at))
        recalled, lasting = recalled - memory.recalled, lasting - memory.lasting
        memory.note(at, rating)
        recalled, lasting = recalled + memory.recalled, lasting + memory.lasting
        day = (at - began + HALF_DAY) // DAY + 1
        schedule.tally = schedule.by_day[day] = Tally(len(schedule.memories), recalled, lasting)
    return schedule
