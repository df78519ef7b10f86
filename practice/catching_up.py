"""How long a backlog lasts. Dividing it by a day's reviews says far too little, since items come back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LONGEST = 30  # days that are looked ahead
# A gap grows faster where it is long for the item's age. These were tuned on `benchmarks/days/backlog.py`.
_GROWTH_BY_GAP, _LEAST_GROWTH, _MOST_GROWTH = 4, 1.25, 3


class Outlook(NamedTuple):
    """A course's items under review.

    Attributes:
        days: From today to the day on which each is due.
        gaps: In days, from its last answer to when it is due.
        ages: In days, from when it was met to its last answer.
        chances: Of getting it right when it is next asked.
        usual_chance: The same, at the reviews after that.
    """

    days: np.ndarray
    gaps: np.ndarray
    ages: np.ndarray
    chances: np.ndarray
    usual_chance: np.ndarray


def days_to_catch_up(outlooks: Sequence[Outlook], today: int, each_day: int) -> int | None:
    """After today, until a day has room for all that is due, given so many reviews. None if over `LONGEST`.

    It plays the days with a rule of thumb for the gaps, since the model itself would take seconds.
    """
    days, gaps, ages, chances, usual = map(np.concatenate, zip(*outlooks, strict=True))
    growth = (1 + _GROWTH_BY_GAP * gaps / ages.clip(1)).clip(_LEAST_GROWTH, _MOST_GROWTH)
    random = np.random.default_rng(0)
    for day in range(LONGEST + 1):
        due = np.flatnonzero(days <= day)
        if day and len(due) <= each_day:
            return day
        asked = due[np.argsort(chances[due], kind="stable")][: each_day if day else today]
        is_right = random.random(len(asked)) < chances[asked]
        gaps[asked] = np.where(is_right, growth[asked] * gaps[asked], 1)
        days[asked], chances[asked] = day + np.maximum(1, np.floor(gaps[asked])), usual[asked]
    return None
