"""How many participants a comparison of two groups' means needs, by the two-sided t test."""

from bisect import bisect_left

import numpy as np
from scipy import stats

MOST_IN_GROUP = 100_000  # far more than any study recruits


def power_at(size: int, difference: float, deviations: tuple[float, float], alpha: float) -> float:
    """With `size` in each group, and Welch's degrees of freedom."""
    variances = np.square(deviations)
    freedom = (size - 1) * variances.sum() ** 2 / np.square(variances).sum()
    shift = abs(difference) / np.sqrt(variances.sum() / size)
    return float(stats.nct.sf(stats.t.isf(alpha / 2, freedom), freedom, shift))


def group_size(difference: float, deviations: tuple[float, float], alpha: float, power: float) -> int | None:
    """None when more than `MOST_IN_GROUP` would be needed, or when scores have no spread to go by."""
    if not any(deviations):
        return None
    sizes = range(2, MOST_IN_GROUP + 1)
    found = bisect_left(sizes, True, key=lambda size: power_at(size, difference, deviations, alpha) >= power)
    return sizes[found] if found < len(sizes) else None
