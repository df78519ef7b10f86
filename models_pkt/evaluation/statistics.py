"""Estimates with intervals from resampling learners, and McNemar's test."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 1000  # the usual number for a percentile interval
_CLIP = 1e-6  # of a chance, so that one confident miss cannot make the log loss infinite


class BootstrapEstimate(NamedTuple):
    """A statistic: its `value`, and the `low` and `high` ends of its 95% interval."""

    value: float
    low: float
    high: float


class Bootstrap:
    """Resamples of learners. Every statistic uses the same ones, so differences between models are paired."""

    def __init__(self, learner: np.ndarray, seed: int) -> None:
        """`learner` says whose each record is."""
        labels, self._learner = np.unique(learner, return_inverse=True)
        count = len(labels)
        draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        # How often each learner is drawn; the first row is the sample itself.
        self._draws = np.vstack([np.ones(count), draws])

    def mean(self, values: np.ndarray, counted: np.ndarray) -> BootstrapEstimate | None:
        sums, counts = (
            self._draws @ np.bincount(self._learner, part) for part in (values * counted, counted)
        )
        return _estimate(sums, counts)

    def auc(self, chance: np.ndarray, correct: np.ndarray) -> BootstrapEstimate | None:
        """The chance that a right answer was rated above a wrong one; ties count half."""
        rank = np.unique(chance.round(9), return_inverse=True)[1]
        sides = [(rank[side], self._learner[side]) for side in (correct, ~correct)]
        ordered, pairs = np.zeros((2, len(self._draws)))
        for index, draw in enumerate(self._draws):
            right, wrong = (np.bincount(ranks, draw[whose], rank.max() + 1) for ranks, whose in sides)
            ordered[index], pairs[index] = right @ (np.cumsum(wrong) - wrong / 2), right.sum() * wrong.sum()
        return _estimate(ordered, pairs)


def log_losses(chance: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """One for each record, to be resampled by learner. scikit-learn gives only their total."""
    return -np.log(np.clip(np.where(correct, chance, 1 - chance), _CLIP, 1))


def mcnemar(first: np.ndarray, second: np.ndarray) -> float:
    """The exact two-sided p-value, from two models' credit for the same responses. Ties' shares add up."""
    from scipy.stats import binomtest

    wins, losses = (round(np.maximum(gap, 0).sum()) for gap in (first - second, second - first))
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _estimate(sums: np.ndarray, counts: np.ndarray) -> BootstrapEstimate | None:
    if not counts[0]:
        return None
    values = sums[counts > 0] / counts[counts > 0]
    return BootstrapEstimate(float(values[0]), *np.quantile(values, [0.025, 0.975]).tolist())
