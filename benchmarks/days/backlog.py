"""Simulated catching up: which reviews to ask first when a day has no room for all that are due.

A learner meets items of `spanish` for 40 days, stays away for 30, and then has a few reviews a day.
Run it with `python -m benchmarks.days.backlog`.
"""

import json
from collections.abc import Callable
from copy import deepcopy
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.days.pupil import IDLE_RATE, Pupil
from benchmarks.days.reviewing import DECK, NEW_A_DAY, sit
from models_pkt.events import EX, MC, TP
from models_pkt.personal import starter
from models_pkt.recall import standing
from models_pkt.recall.model import Recall
from models_pkt.recall.record import DAY

BEFORE, AWAY, AFTER, LEARNERS = 40, 30, 21, 3
CARDS_A_DAY = (40, 80)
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


def _after(pupil: Pupil, recall: Recall, order: Order, room: int) -> list[float]:
    """Mean true recall; the backlog in days' work; days until it was all asked, and until one day fits."""
    met, known, first = standing.met_items(recall).tolist(), [], BEFORE + AWAY
    waiting, reviews = set(_due(recall, first).tolist()), room * 4 // 5  # the other cards go to mistakes
    work, asked_by, fits_by = len(waiting) / reviews, AFTER, AFTER
    for day in range(AFTER):
        pupil.clock += IDLE_RATE * DAY
        known.append(np.mean([pupil.chance(item) for item in met]))
        due, now = _due(recall, first + day), _START + timedelta(first + day)
        worth = order(*(standing.chances(recall, due, recall.moment(now) + wait) for wait in (0, 7 * DAY)))
        asked = due[np.argsort(-worth, kind="stable")][:reviews].tolist()
        recall.extend(sit(pupil, [(item, TP) for item in asked], now, room))
        waiting = waiting.intersection(due.tolist()).difference(asked)
        asked_by = asked_by if waiting else min(asked_by, day + 1)
        fits_by = fits_by if len(due) > reviews else min(fits_by, day + 1)
    return [float(np.mean(known[1:])), work, asked_by, fits_by]


def compared() -> dict[str, list[float]]:
    found = {}
    for transfer in True, False:
        learners = [_before(transfer, seed) for seed in range(LEARNERS)]
        for room in CARDS_A_DAY:
            for name, order in ORDERS.items():
                lives = [
                    _after(*deepcopy(each, {id(each[1].model): each[1].model}), order, room)
                    for each in learners
                ]
                found[f"transfer={transfer} cards={room} {name}"] = np.mean(lives, axis=0).round(3).tolist()
    return found


if __name__ == "__main__":
    print(json.dumps(compared()))
