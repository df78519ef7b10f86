"""What is due of one learner's items, by the knowledge model. No database and no clock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

from cards.deck import Deck
from knowledge.tallies import LASTING_DAYS, Tally, count_recalled, never_typed, trained_items
from knowledge.unlocking import unlocked
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY, ItemRecord


@dataclass
class Schedule:
    """One learner's reviews on a deck, as they stand `now`.

    Attributes:
        target: The chance, in percent, at which an item is due.
        typing: Whether they are asked to type.
        suspended: The items that are never due.
        part: The items to keep to, in the deck's order. None is all that are trained.
    """

    deck: Deck
    recall: Recall
    now: datetime
    target: int
    typing: bool
    suspended: frozenset[int] = frozenset()
    part: Sequence[int] | None = None

    @property
    def items(self) -> Sequence[int]:
        return self.deck.training if self.part is None else self.part

    @cached_property
    def met(self) -> list[int]:
        """In the order in which they were met."""
        record = ItemRecord(*self.recall.traces.records.T)
        return self._met[np.argsort(record.first_at[self._met], kind="stable")].tolist()

    @cached_property
    def due(self) -> list[int]:
        return self._due_now.tolist()

    def most_urgent(self) -> list[int]:
        """Of those due, the likeliest to be forgotten come first."""
        return self._weakest_first(self._due_now, self._moment)

    def weakest(self) -> list[int]:
        # Judged a day ahead, since all that was answered today is equally fresh.
        return self._weakest_first(self._reviewed, self._moment + DAY)

    def guessable(self) -> set[int]:
        return set(unlocked(self.recall, self._moment).tolist())

    @cached_property
    def tally(self) -> Tally:
        resting = np.setdiff1d(self._met, self._reviewed)
        fading = self._due_by(resting, self._moment + LASTING_DAYS * DAY) if len(resting) else resting
        lasting = self.due_later + len(resting) - len(fading)
        return Tally(len(self._met), count_recalled(self.recall, self._met), lasting)

    @property
    def due_later(self) -> int:
        """How many fall due after `LASTING_DAYS`."""
        return len(self._reviewed) - len(self._due_now) - len(self._due_soon)

    def forecast(self) -> Counter[int]:
        """How many items fall due within how many days, up to `LASTING_DAYS`. Those due now count under 0."""
        days = np.ceil(self._waits / DAY).clip(1, LASTING_DAYS).astype(int)
        return Counter(days.tolist()) + Counter({0: len(self._due_now)})

    @cached_property
    def next_review(self) -> timedelta | None:
        """How long until one is due, where none is now."""
        if len(self._due_now) or not len(self._reviewed):
            return None
        waits = self._waits if len(self._waits) else self._due_moments(self._reviewed) - self._moment
        return timedelta(seconds=max(0, float(waits.min())))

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
        return self._met[~np.isin(self._met, list(self.suspended))]

    @cached_property
    def _due_now(self) -> np.ndarray:
        return self._due_by(self._reviewed, self._moment)

    @cached_property
    def _due_soon(self) -> np.ndarray:
        """Not now, but within `LASTING_DAYS`."""
        return self._due_by(np.setdiff1d(self._reviewed, self._due_now), self._moment + LASTING_DAYS * DAY)

    @cached_property
    def _waits(self) -> np.ndarray:
        """Of those due soon, in seconds."""
        return self._due_moments(self._due_soon) - self._moment

    def _due_by(self, items: np.ndarray, at: float) -> np.ndarray:
        chosen = never_typed(self.deck, self.typing)[items]
        return items[standing.due_from_target(self.recall, items, at, chosen) <= self.target / 100]

    def _due_moments(self, items: np.ndarray) -> np.ndarray:
        chosen = never_typed(self.deck, self.typing)[items]
        return standing.due_moments(self.recall, items, self.target / 100, chosen)

    def _weakest_first(self, items: np.ndarray, at: float) -> list[int]:
        return items[np.argsort(standing.chances(self.recall, items, at), kind="stable")].tolist()
