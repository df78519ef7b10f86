"""Whether a new model should take the place of the one in use, on answers that it was not fitted to."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from models_pkt.evaluation.gaps import NIGHT, calibration_by_gap
from models_pkt.evaluation.statistics import Bootstrap, log_losses

# All these were chosen by judgement.
FEWEST_GROUPS = 8
FEWEST_AFTER_A_NIGHT = 100
_LEAST_GAIN = 0.002  # nats, below which nobody's due dates should be moved
_LUCK = 0.025  # how often a model that is no better may pass
_HEAVIEST = 2  # times the weight of the median learner


class Trial(NamedTuple):
    """Answers, and what two models expected of each.

    Attributes:
        group: Whose they are, or for one learner their day. Luck is shared within a group.
        gap: As `gaps_of` gives it.
        in_use, new: The chances of a right answer.
    """

    group: np.ndarray
    correct: np.ndarray
    gap: np.ndarray
    in_use: np.ndarray
    new: np.ndarray


class RefitVerdict(NamedTuple):
    """What a trial showed.

    Attributes:
        answers: How many it had.
        in_use, new: Each model's log loss, in which no group weighs much more than the others.
        margin: The gain that was needed, to rule out luck.
        fault: Why the new one is not adopted, or "".
        by_gap: The calibration of the one that is to serve.
    """

    answers: int
    in_use: float
    new: float
    margin: float
    fault: str
    by_gap: list[dict[str, Any]]


def fair_weights(sizes: np.ndarray) -> np.ndarray:
    """For each answer of groups of these sizes, so that nobody gains a say by answering more."""
    return np.minimum(1, _HEAVIEST * np.median(sizes) / sizes)


def can_be_judged(group: np.ndarray, gap: np.ndarray) -> bool:
    """Reviews come after a night, so a model must be seen to work then, and for more than a few."""
    slept = _after_a_night(gap)
    return bool(slept.sum() >= FEWEST_AFTER_A_NIGHT and len(np.unique(group[slept])) >= FEWEST_GROUPS)


def judge(trial: Trial) -> RefitVerdict:
    """The trial must be one that `can_be_judged`."""
    _, group, sizes = np.unique(trial.group, return_inverse=True, return_counts=True)
    weights = fair_weights(sizes)[group]
    weights /= weights.sum()
    in_use, new = (weights * log_losses(chance, trial.correct) for chance in (trial.in_use, trial.new))
    gains, shares = np.bincount(group, in_use - new), np.bincount(group, weights)
    # The standard error of a ratio of sums over independent groups.
    error = np.sqrt(len(gains)) * np.std(gains - shares * gains.sum(), ddof=1)
    margin = max(_LEAST_GAIN, float(stats.t.isf(_LUCK, len(gains) - 1) * error))
    faults = {
        "It predicted no better.": gains.sum() <= 0,
        "Its gain was too small to be sure of.": gains.sum() <= margin,
        "Its gain came from a few learners or days.": np.median(gains) <= 0,
        "It predicted worse after a night.": (in_use - new)[_after_a_night(trial.gap)].sum() < 0,
    }
    fault = next((text for text, holds in faults.items() if holds), "")
    serving = trial.in_use if fault else trial.new
    by_gap = calibration_by_gap(trial.gap, trial.correct, serving, Bootstrap(group, seed=0))
    return RefitVerdict(len(group), float(in_use.sum()), float(new.sum()), margin, fault, by_gap)


def _after_a_night(gap: np.ndarray) -> np.ndarray:
    return np.isfinite(gap) & (gap >= NIGHT)
