"""How many items a learner has met, had right last time, and should keep for a week."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cards.deck import Deck
from models_pkt.events import AGAIN
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY, ItemRecord
from students.days import Calendar
from students.models import TARGETS

LASTING_DAYS = 7


class Tally(NamedTuple):
    """Counts of the items that are trained.

    Attributes:
        recalled: Those whose last card was answered rightly, or only mistyped.
        lasting: Those that will not be due within `LASTING_DAYS`.
    """

    met: int = 0
    recalled: int = 0
    lasting: int = 0

    @classmethod
    def of(cls, counts: np.ndarray, target: int, typing: bool) -> "Tally":
        """From what `tally` gives."""
        return cls(int(counts[0]), int(counts[1]), int(counts[2 + 2 * TARGETS.index(target) + typing]))


def tally(deck: Deck, recall: Recall) -> np.ndarray:
    """Just after the last card. It has `lasting` for every target and style, since a learner may change."""
    items = trained_items(deck, recall)
    chosen = np.array([never_typed(deck, typing)[items] for typing in (False, True)])
    due_from = standing.due_from_target(recall, items, recall.traces.clock + LASTING_DAYS * DAY, chosen)
    lasting = (due_from > np.array(TARGETS)[:, None, None] / 100).sum(axis=2)
    return np.array([len(items), count_recalled(recall, items), *lasting.ravel()], np.int32)


def count_recalled(recall: Recall, items: np.ndarray) -> int:
    return int((ItemRecord(*recall.traces.records.T).grade[items] > AGAIN).sum())


def trained_items(deck: Deck, recall: Recall) -> np.ndarray:
    """Those met, but for the quiz's."""
    met = standing.met_items(recall)
    return met[~_in_quiz(deck)[met]]


def day_numbers(calendar: Calendar, began: float, times: Iterable[float]) -> Iterator[int]:
    """Of Unix times in order. The day on which the learner `began` is 1."""
    first, number, ends = calendar.day_of(datetime.fromtimestamp(began, UTC)), 0, -math.inf
    for at in times:
        if at >= ends:
            day = calendar.day_of(datetime.fromtimestamp(at, UTC))
            number, ends = (day - first).days + 1, calendar.end_of(day).timestamp()
        yield number


@lru_cache(maxsize=32)
def never_typed(deck: Deck, typing: bool) -> np.ndarray:
    """For each item, whether practice asks it by choice alone."""
    return np.array(
        [
            item.can_be_offered and not (typing and (item.can_be_typed or item.is_beyond_typing))
            for item in deck.items
        ]
    )


@lru_cache(maxsize=16)
def _in_quiz(deck: Deck) -> np.ndarray:
    return np.array([item.quiz for item in deck.items])
