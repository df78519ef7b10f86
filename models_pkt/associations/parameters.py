"""The fitted numbers, and how they turn an option's evidence into a score for each type of learner."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from models_pkt.associations.memory import GATE_SHAPE
from models_pkt.events import MC
from models_pkt.facets import FACETS

# The evidence for an option comes in parts. For each facet: what the prompt's cues recall and what habit
# suggests (interleaved), then whether it agrees with the true answer; last, the starting weights.
REMEMBERED = slice(0, 2 * len(FACETS))
AGREES = slice(REMEMBERED.stop, REMEMBERED.stop + len(FACETS))
HUNCH = AGREES.stop
PARTS = HUNCH + 1
LAPSE = PARTS  # the dials are a gain for each part, and the log odds of a lapse
DIALS = PARTS + 1
NEUTRAL = np.array([1] * REMEMBERED.stop + [0] * len(FACETS) + [1, -3], np.float32)

CONTEXTS = ("always", "choice", "quiz", "retry", "progress")
# The logs end here, so time on task is not extrapolated.
_LONGEST_SESSION = 42
TYPES = 32  # chosen by judgement; the shipped parameters were fitted with it


def _traits() -> np.ndarray:
    """(types, traits): a lattice spread over three independent normal traits. The first may act unevenly."""
    quantiles = np.array([NormalDist().inv_cdf((index + 0.5) / TYPES) for index in range(TYPES)])
    traits = quantiles[(np.arange(TYPES)[:, None] * [1, 7, 19] + [0, 3, 9]) % TYPES]
    return np.column_stack([traits, (traits[:, 0] ** 2 - 1) / 2]).astype(np.float32)


TRAITS = _traits()


class AssociationParameters(NamedTuple):
    """The fitted numbers of the associations."""

    gates: np.ndarray  # GATE_SHAPE
    context: np.ndarray  # (contexts, dials)
    loadings: np.ndarray  # (traits, dials)
    shares: np.ndarray  # (types,) their log odds in the population
    hunches: np.ndarray  # the starting state: the only part that belongs to one deck

    @classmethod
    def zeros(cls, hunch_count: int) -> "AssociationParameters":
        shapes = GATE_SHAPE, (len(CONTEXTS), DIALS), (TRAITS.shape[1], DIALS), (TYPES,), (hunch_count,)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))


def context_of(kind: int, quiz: bool, retry: bool, clock: int) -> tuple[float, ...]:
    return 1.0, kind == MC, quiz, retry, math.log(min(clock + 1, _LONGEST_SESSION) / 15)
