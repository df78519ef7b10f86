"""A log of a few days says nothing of forgetting over weeks, so a fit to it must leave that alone."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from models_pkt.events import AGAIN, GOOD, UNGRADED, Observations, gaps_of
from models_pkt.recall.features import memory_features
from models_pkt.recall.model import TERMS
from models_pkt.recall.parts import PARTS
from models_pkt.recall.record import DAY, ItemRecord
from models_pkt.recall.traces import LIFETIMES, TRACES, Reading

WEEK = 7 * DAY
_ENOUGH = 200  # answers after a week's gap, which tell the share right to within about 7 points
_NOTICEABLE = 0.05  # change in a term, most of which run from 0 to 1 or 2; chosen by judgement


def untested_terms(learners: Sequence[Observations]) -> np.ndarray:
    """A mask of `TERMS`: the slow ones, unless enough answers came a week or more after their item."""
    late = sum(int(((gaps >= WEEK) & np.isfinite(gaps)).sum()) for gaps in map(gaps_of, learners))
    return slow_terms() & (late < _ENOUGH)


def slow_terms() -> np.ndarray:
    """A mask of `TERMS`: those that still change after a week, with time or with an item's stability."""
    grades = UNGRADED, AGAIN, GOOD
    cases = list(product(grades, (5, 50), (WEEK, 8 * WEEK)))
    records = [ItemRecord(met=1, grade=grade, spaced_rights=1, stability=days) for grade, days, _ in cases]
    zeros, traces = np.zeros(len(cases)), np.ones((len(cases), len(PARTS), len(TRACES), len(LIFETIMES)))
    reading = Reading(zeros.astype(int), traces, np.array(records, float), zeros, zeros + 1)
    features = memory_features(reading, np.array([at for *_, at in cases]))
    changes = np.ptp(features.reshape(len(grades), -1, features.shape[1]), axis=1).max(axis=0)
    return np.pad(changes > _NOTICEABLE, (0, len(TERMS) - len(changes)))
