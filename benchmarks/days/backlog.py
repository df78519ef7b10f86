"""Simulated catching up: which reviews to ask first when a day has no room for all that are due.

A learner meets items of `spanish` for 40 days, stays away for 30, and then has a few reviews a day.
It also checks how long Today says that catching up will take.
"""

import os
from collections.abc import Callable
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from typing import Any

import django
import numpy as np

from benchmarks.days.pupil import IDLE_RATE, Pupil
from benchmarks.days.reviewing import DECK, NEW_A_DAY, sit
from models_pkt.events import EX, MC, TP
from models_pkt.personal import starter
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY
from practice.catching_up import LONGEST, days_to_catch_up

BEFORE, AWAY, AFTER, LEARNERS = 40, 30, 21, 3
CARDS_A_DAY = (40, 80, 120)
_START = datetime(2026, 1, 1, tzinfo=UTC)
_LEFT_OF_DAY = DAY * 2 / 3

# From each item's chance now, and in a week if it is not asked. The highest goes first.
Order = Callable[[np.ndarray, np.ndarray], np.ndarray]
ORDERS: dict[str, Order] = {
    "weakest": lambda now, later: -now,
    "strongest": lambda now, later: now,
    "nearest_even": lambda now, later: now * (1 - now),
    "fading_fastest": lambda now, later: now - later,
    "deck_order": lambda now, later: 0 * now,
}


def _due(recall: Recall, day: int) -> np.ndarray:
    met, at = standing.met_items(recall), recall.moment(_START + timedelta(day))
    return met[standing.due_from_target(recall, met, at + _LEFT_OF_DAY) <= 0.9] if len(met) else met


def _before(transfer: bool, seed: int) -> tuple[Pupil, Recall]:
    pupil, recall = Pupil(DECK, transfer, seed), starter(DECK).recall.start()
    for day in range(BEFORE):
        pupil.clock += IDLE_RATE * DAY
        new = DECK.training[day * NEW_A_DAY : (day + 1) * NEW_A_DAY]
        cards = [(item, TP) for item in _due(recall, day).tolist()]
        cards += [(item, kind) for kind in (EX, MC, TP) for item in new]
        recall.extend(sit(pupil, cards, _START + timedelta(day)))
    pupil.clock += IDLE_RATE * DAY * AWAY
    return pupil, recall


def _after(pupil: Pupil, recall: Recall, order: Order, room: int, days: int) -> tuple[float, int | None]:
    """Mean true recall, and after how many days one first had room for all that was due."""
    met, known, fits = standing.met_items(recall).tolist(), [], []
    pupil, recall = deepcopy((pupil, recall), {id(recall.model): recall.model})
    for day in range(days):
        pupil.clock += IDLE_RATE * DAY
        known.append(np.mean([pupil.chance(item) for item in met]))
        due, now = _due(recall, BEFORE + AWAY + day), _START + timedelta(BEFORE + AWAY + day)
        worth = order(*(standing.chances(recall, due, recall.moment(now) + wait) for wait in (0, 7 * DAY)))
        asked = due[np.argsort(-worth, kind="stable")][: _reviews(room)].tolist()
        recall.extend(sit(pupil, [(item, TP) for item in asked], now, room))
        fits.append(len(due) <= _reviews(room))
    return float(np.mean(known[1:])), fits.index(True) if any(fits) else None


def _reviews(cards: int) -> int:
    return cards * 4 // 5  # the others go to mistakes


def _said_and_taken(pupil: Pupil, recall: Recall, room: int) -> list[int | None]:
    """Days to catch up: as Today says on the first, and as it turns out. None is over a month."""
    from practice.schedule import Schedule  # once Django is set up
    from students.days import Calendar

    schedule = Schedule(DECK, recall, _START + timedelta(BEFORE + AWAY), Calendar("Etc/GMT-12"), 90, True)
    said = days_to_catch_up([schedule.outlook()], _reviews(room), _reviews(room))
    return [said, _after(pupil, recall, ORDERS["weakest"], room, LONGEST + 1)[1]]


def catching_up() -> dict[str, Any]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tutor_site.settings")
    django.setup()
    found: dict[str, Any] = {}
    for transfer in True, False:
        learners = [_before(transfer, seed) for seed in range(LEARNERS)]
        for room in CARDS_A_DAY:
            recall = {
                name: np.mean([_after(*each, order, room, AFTER)[0] for each in learners]).round(3)
                for name, order in ORDERS.items()
            }
            days = [_said_and_taken(*each, room) for each in learners]
            found[f"transfer={transfer} cards={room}"] = {"recall": recall, "days_said_and_taken": days}
    return found
