"""What a learner has been through, as traces that fade with time. They depend on no fitted number."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from models_pkt.events import AGAIN, EX, MC, UNGRADED, Observation
from models_pkt.recall.parts import ITEM, UNSHARED, PartTable
from models_pkt.recall.record import DAY, ItemRecord

TRACES = ("shown", "revealed", "chosen", "recalled")
SHOWN, REVEALED, CHOSEN, RECALLED = range(len(TRACES))
LIFETIMES = np.array(
    [30, 300, 3600, DAY, 30 * DAY]
)  # of a trace's copies, each of which falls by 1/e in its own
UNTIMED_CARD = 10.0  # seconds, where a log has no times: about what a card takes in the logs that have


class Reading(NamedTuple):
    """What bears on some items. Each row may be of another moment in a learner's history.

    Attributes:
        items: (n,)
        traces: (n, parts, traces, lifetimes) at `clock`. A shared part has those that *other* items left.
        records: (n, fields of an `ItemRecord`)
        clock, cards: (n,) When the learner's last card ended, and how many they have had.
    """

    items: np.ndarray
    traces: np.ndarray
    records: np.ndarray
    clock: np.ndarray
    cards: np.ndarray

    @property
    def record(self) -> ItemRecord:
        return ItemRecord(*self.records.T)


def trace_of(event: Observation) -> int | None:
    """None after a miss whose answer was not shown. To hit on it at a second try is to be shown it."""
    if event.kind == EX or event.grade == UNGRADED:
        return SHOWN
    if event.grade > AGAIN and event.attempt == 1:
        return CHOSEN if event.kind == MC else RECALLED
    return REVEALED if event.revealed or event.correct else None


class Traces:
    """One learner's traces on each part of a deck, and their record on each item.

    Attributes:
        clock: When their last card ended, in seconds on a clock of their own, which starts at their first.
        origin: The Unix time of that clock's zero. NaN until a card has a time.
        cards: How many they have had.
    """

    def __init__(self, parts: PartTable) -> None:
        self.parts, self.clock, self.origin, self.cards = parts, 0.0, math.nan, 0
        self.values = np.zeros((parts.size, len(TRACES), len(LIFETIMES)))
        self.stamps = np.zeros(parts.size)  # the moment for which each part's values hold
        self.records = np.zeros((len(parts.of_item), len(ItemRecord._fields)))

    def moment(self, at: datetime | None) -> float:
        """On the learner's clock, which never runs backwards."""
        if at is None or math.isnan(self.origin):
            return self.clock
        return max(self.clock, at.timestamp() - self.origin)

    def date(self, moment: float) -> datetime | None:
        return None if math.isnan(self.origin) else datetime.fromtimestamp(self.origin + moment, UTC)

    def read(self, items: np.ndarray) -> Reading:
        rows, each = self.parts.of_item[items], np.ones(len(items))
        found = self.values[rows], self.stamps[rows], self.records[items]
        return self._reading(items, *found, self.clock * each, self.cards * each)

    def walk(self, events: Sequence[Observation]) -> tuple[Reading, np.ndarray]:
        """Add these. Gives what bore on each one's item just before it, and the moment that it was served."""
        items = np.array([event.prompt for event in events])
        every_row = self.parts.of_item[items]
        values, stamps = np.empty((*every_row.shape, *self.values.shape[1:])), np.empty(every_row.shape)
        records, times = np.empty((len(items), self.records.shape[1])), np.empty((len(items), 2))
        cards = self.cards + np.arange(len(items))
        for index, (event, rows) in enumerate(zip(events, every_row, strict=True)):
            served, answered = self._times(event)
            times[index] = self.clock, served
            values[index], stamps[index] = self.values[rows], self.stamps[rows]
            if (trace := trace_of(event)) is not None:
                left = values[index] * np.exp((stamps[index, :, None, None] - answered) / LIFETIMES)
                left[:, trace] += 1
                self.values[rows], self.stamps[rows] = left, answered
            records[index] = record = self.records[event.prompt]
            self.records[event.prompt] = ItemRecord(*record.tolist()).after(event, served, answered)
            self.clock = answered
        self.cards += len(items)
        return self._reading(items, values, stamps, records, times[:, 0], cards), times[:, 1]

    def _times(self, event: Observation) -> tuple[float, float]:
        took = UNTIMED_CARD if event.seconds is None else event.seconds
        if not (stamp := event.served_at or event.answered_at):
            return self.clock, self.clock + took
        if math.isnan(self.origin):
            self.origin = stamp.timestamp() - self.clock
        served = self.moment(stamp)
        return served, max(served, self.moment(event.answered_at)) if event.answered_at else served + took

    def _reading(
        self,
        items: np.ndarray,
        values: np.ndarray,
        stamps: np.ndarray,
        records: np.ndarray,
        clock: np.ndarray,
        cards: np.ndarray,
    ) -> Reading:
        values *= np.exp((stamps - clock[:, None])[..., None, None] / LIFETIMES)
        values[:, ITEM + 1 :] -= values[:, ITEM, None]
        values[self.parts.of_item[items] == UNSHARED] = 0
        return Reading(items, values.clip(min=0, out=values), records, clock, cards)
