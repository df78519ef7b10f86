"""What is due of one learner's items, by the knowledge model. No database and no clock."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from cards.deck import Deck
from knowledge.tallies import LASTING_DAYS, Tally, count_recalled, never_typed, trained_items
from knowledge.unlocking import unlocked
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY, ItemRecord
from practice.catching_up import Outlook
from practice.sizes import STRAY_REVIEWS
from students.asides import KNOWN_FOR
from students.days import Calendar
from students.models import TARGETS

# What was answered is not due again that day, nor just after the day has turned. Chosen by judgement.
_REST = timedelta(hours=6)


@dataclass
class Schedule:
    """One learner's reviews on a deck, as they stand `now`.

    An item is due for the whole of the day on which its chance falls to the target, so one visit is enough.

    Attributes:
        calendar: Their days.
        target: The chance, in percent, at which an item is due.
        typing: Whether they are asked to type.
        suspended: The items that are never due.
        part: The items to keep to, in the deck's order. None is all that are trained.
        known: When they said of each of some items that they know it. The model hears nothing of that.
        sat_at: When they began the last sitting on the whole deck that they finished.
    """

    deck: Deck
    recall: Recall
    now: datetime
    calendar: Calendar
    target: int
    typing: bool
    suspended: frozenset[int] = frozenset()
    part: Sequence[int] | None = None
    known: Mapping[int, datetime] = field(default_factory=dict)
    sat_at: datetime | None = None

    @property
    def items(self) -> Sequence[int]:
        return self.deck.training if self.part is None else self.part

    @cached_property
    def met(self) -> list[int]:
        """In the order in which they were met."""
        return self._met[np.argsort(self._record.first_at[self._met], kind="stable")].tolist()

    @cached_property
    def unmet(self) -> list[int]:
        """Those that may be taught, in the deck's order."""
        passed_over = {*self._met.tolist(), *self.suspended, *self._claims}
        return [item for item in self.items if item not in passed_over]

    @cached_property
    def resting(self) -> dict[int, datetime]:
        """The items that are said to be known and are not asked today, each with when its rest ends."""
        return {item: end for item, end in self._claims.items() if end >= self._start_in(1)}

    @cached_property
    def met_today(self) -> int:
        return int((self._record.first_at[self._met] >= self._day_starts[0]).sum())

    @cached_property
    def last_new_at(self) -> float:
        """When an item was last met for the first time, in seconds from now."""
        return float(self._record.first_at[self._met].max(initial=-np.inf)) - self._moment

    @cached_property
    def miss_share(self) -> float:
        """Of their answers. It counts for little until there are many."""
        misses, rights = self._record.misses.sum(), self._record.rights.sum()
        return float(misses / (misses + rights + 10))

    @cached_property
    def due(self) -> list[int]:
        return self._due_now.tolist()

    @cached_property
    def ranked(self) -> list[tuple[float, int]]:
        """Each that is due, after its chance. The likeliest to be forgotten come first."""
        chances = standing.chances(self.recall, self._due_now, self._moment).tolist() if self.due else []
        return sorted(zip(chances, self.due, strict=True))

    def weakest(self) -> list[int]:
        # Judged a day ahead, since all that was answered today is equally fresh.
        chances = standing.chances(self.recall, self._reviewed, self._moment + DAY)
        items = self._reviewed[np.argsort(chances, kind="stable")].tolist()
        return [item for item in items if item not in self.resting] or items

    @cached_property
    def guessable(self) -> set[int]:
        return set(unlocked(self.recall, self._moment).tolist())

    @cached_property
    def tally(self) -> Tally:
        lasting = self._by_model(self._met, self._moment + LASTING_DAYS * DAY) > self.target / 100
        return Tally(len(self._met), count_recalled(self.recall, self._met), int(lasting.sum()))

    def due_in_a_week(self) -> Counter[int]:
        """How many would be due by then under each target, if none were answered."""
        lowest = self._lowest_targets(self._reviewed, self._moment + LASTING_DAYS * DAY)
        return Counter({target: int((lowest <= target / 100).sum()) for target in TARGETS})

    def forecast(self) -> list[int]:
        """How many fall due on each of `LASTING_DAYS` days from today, and then how many later."""
        days = np.searchsorted(self._day_starts[1:-1], self._ready_soon, side="right")
        counts = np.bincount(days, minlength=LASTING_DAYS).tolist()
        counts[0] += len(self._due_now)
        return [*counts, len(self._reviewed) - sum(counts)]

    def outlook(self) -> Outlook:
        items = self._reviewed
        due_at = self._due_moments(items)
        days = np.floor((due_at - self._day_starts[0]) / DAY).clip(1)
        days[np.isin(items, self._due_now)] = 0
        gaps = (due_at - self._record.seen_at[items]).clip(DAY / 2) / DAY
        usual = np.full(len(items), min(self.target / 100, 1 - self.miss_share))
        chances = np.where(days == 0, standing.chances(self.recall, items, self._moment), usual)
        ages = (self._record.seen_at - self._record.first_at)[items] / DAY
        return Outlook(days, gaps, ages, chances, usual)

    @cached_property
    def next_review(self) -> timedelta | None:
        """How long until one is due, where none is now."""
        if len(self._due_now) or not len(self._reviewed):
            return None
        ready = self._ready_soon if len(self._ready_soon) else self._due_moments(self._reviewed)
        wait = timedelta(seconds=max(0, float(ready.min()) - self._moment))
        if days := self.calendar.days_between(self.now, self.now + wait):
            return self._start_in(days) - self.now
        return wait

    @property
    def next_review_day(self) -> int | None:
        """The same in days: 0 is later today, and 1 tomorrow."""
        wait = self.next_review
        return None if wait is None else self.calendar.days_between(self.now, self.now + wait)

    def listing(self) -> list[tuple[int, datetime | None, datetime | None, float]]:
        """Each met item, when it is due, when it was last answered, and its chance now."""
        items, date = np.array(self.met, np.intp), self.recall.traces.date
        record = self.recall.traces.read(items).record
        answered = [date(at) if asked else None for at, asked in np.c_[record.asked_at, record.stability]]
        chances = standing.chances(self.recall, items, self._moment).tolist()
        moments = zip(self.met, self._due_moments(items), strict=True)
        due = [None if item in self.suspended else date(at) for item, at in moments]
        return list(zip(self.met, due, answered, chances, strict=True))

    @cached_property
    def _moment(self) -> float:
        return self.recall.moment(self.now)

    @cached_property
    def _met(self) -> np.ndarray:
        met = trained_items(self.deck, self.recall)
        return met if len(self.items) == len(self.deck.training) else met[np.isin(met, self.items)]

    @cached_property
    def _reviewed(self) -> np.ndarray:
        items = np.union1d(self._met, np.array(list(self._claims), np.intp)) if self._claims else self._met
        return items[~np.isin(items, list(self.suspended))]

    @cached_property
    def _claims(self) -> dict[int, datetime]:
        """When each rest ends. An answer given since says more than the learner's word."""
        record, date, own = self._record, self.recall.traces.date, set(self.items if self.known else ())
        return {
            item: since + KNOWN_FOR
            for item, since in self.known.items()
            if item in own and not (record.stability[item] and (date(record.asked_at[item]) or since) > since)
        }

    @cached_property
    def _held_until(self) -> np.ndarray:
        """For each of the deck's items, the moment before which it is not due."""
        moments = np.full(len(self.deck.items), -np.inf)
        for item, end in self._claims.items():
            moments[item] = self._moment + (end - self.now).total_seconds()
        return moments

    @cached_property
    def _record(self) -> ItemRecord:
        return ItemRecord(*self.recall.traces.records.T)

    def _start_in(self, days: int) -> datetime:
        return self.calendar.start_of(self.calendar.day_of(self.now) + timedelta(days))

    @cached_property
    def _day_starts(self) -> np.ndarray:
        """Of today and `LASTING_DAYS` more, on the learner's clock."""
        waits = [(self._start_in(days) - self.now).total_seconds() for days in range(LASTING_DAYS + 1)]
        return self._moment + np.array(waits)

    @cached_property
    def _asked_from(self) -> np.ndarray:
        """For each that is due today.

        After the day's sitting, those that were resting wait for tomorrow. So do a few that it has left, or
        that its misses have brought forward.
        """
        items, (today, tomorrow) = self._due_today, self._day_starts[:2]
        seen = np.where(self._record.met[items], self._record.seen_at[items], -np.inf)
        rested = np.where(seen < today, seen + _REST.total_seconds(), tomorrow)
        if not self.sat_at or self.sat_at < self._start_in(0):
            return rested
        was_ready = rested <= self._moment + (self.sat_at - self.now).total_seconds()
        return np.where(was_ready & (was_ready.sum() > STRAY_REVIEWS), rested, tomorrow)

    @cached_property
    def _due_today(self) -> np.ndarray:
        return self._due_by(self._reviewed, self._day_starts[1])

    @cached_property
    def _due_now(self) -> np.ndarray:
        return self._due_today[self._asked_from <= self._moment]

    @cached_property
    def _ready_soon(self) -> np.ndarray:
        """A moment for each that is not due now, but will be within `LASTING_DAYS`."""
        later = self._due_by(np.setdiff1d(self._reviewed, self._due_today), self._day_starts[-1])
        # The search is a shade early, and its moments take a round trip through dates.
        tomorrow = self._day_starts[1] + 1
        rested = self._asked_from[self._asked_from > self._moment] + 1
        return np.append(rested, np.maximum(self._due_moments(later), tomorrow) if len(later) else [])

    def _due_by(self, items: np.ndarray, at: float) -> np.ndarray:
        return items[self._lowest_targets(items, at) <= self.target / 100]

    def _lowest_targets(self, items: np.ndarray, at: float) -> np.ndarray:
        return np.where(self._held_until[items] >= at, 1, self._by_model(items, at))

    def _by_model(self, items: np.ndarray, at: float) -> np.ndarray:
        return standing.due_from_target(self.recall, items, at, never_typed(self.deck, self.typing)[items])

    def _due_moments(self, items: np.ndarray) -> np.ndarray:
        chosen = never_typed(self.deck, self.typing)[items]
        moments = standing.due_moments(self.recall, items, self.target / 100, chosen)
        return np.maximum(moments, self._held_until[items])
