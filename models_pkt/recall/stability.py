"""An item's stability and difficulty by the equations of FSRS-6, with time that is not rounded to days.

The numbers are that scheduler's defaults, which the Open Spaced Repetition project fitted to the reviews of
about 10,000 Anki users. They are this model's only evidence on gaps of more than a few months.
"""

import math
from typing import TypeVar

import numpy as np

from models_pkt.events import AGAIN, EASY, GOOD, HARD

Days = TypeVar("Days", float, np.ndarray)

_FIRST_STABILITY = {AGAIN: 0.212, HARD: 1.2931, GOOD: 2.3065, EASY: 8.2956}
_GROWTH = {HARD: 0.6014, GOOD: 1.0, EASY: 1.8729}
_DECAY = 0.1542
_TO_NINETY = 0.9 ** (-1 / _DECAY) - 1  # so that stability is the days until retention is 90%
_LEAST_STABILITY = 0.01  # a quarter of an hour; chosen by judgement
SAME_DAY = 0.25  # days; shorter than any night


def retention(days: Days, stability: Days) -> Days:
    return (1 + _TO_NINETY * days / stability) ** -_DECAY


def first(grade: int) -> tuple[float, float]:
    """Stability and difficulty."""
    return _FIRST_STABILITY[grade], max(1.0, 7.4133 - math.exp(0.8334 * (grade - AGAIN)))


def after(stability: float, difficulty: float, days: float, grade: int) -> tuple[float, float]:
    """Stability and difficulty, after an answer that came `days` after the item was last seen."""
    faded = 1 - retention(days, stability)
    same_day = math.exp(0.5425 * (grade - GOOD + 0.0912)) * stability**-0.0658
    if grade > AGAIN:
        spaced = math.exp(1.8722) * (11 - difficulty) * stability**-0.1666 * math.expm1(0.796 * faded)
        stability *= max(same_day, 1 + spaced * _GROWTH[grade])
    elif days < SAME_DAY:
        stability *= same_day
    else:
        lapsed = 1.4835 * difficulty**-0.0614 * ((stability + 1) ** 0.2629 - 1) * math.exp(1.6483 * faded)
        stability = min(lapsed, stability * math.exp(-0.5425 * 0.0912))
    difficulty -= 3.0194 * (grade - GOOD) * (10 - difficulty) / 9
    return max(stability, _LEAST_STABILITY), min(10.0, max(1.0, difficulty))
