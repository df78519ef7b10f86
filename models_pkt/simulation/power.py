"""How many participants a weighted sum of groups' means needs, by the two-sided t test."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from scipy import stats

MOST_IN_GROUP = 100_000  # far more than any study recruits


def power_at(size: int, difference: float, deviations: Sequence[float], alpha: float) -> float:
    """With `size` in each group, whose `deviations` are each multiplied by its weight.

    One group has Student's test, two have Welch's, and more have HC3 errors, which divide by `size` - 1.
    """
    variances = np.square(deviations)
    freedom = (size - 1) * variances.sum() ** 2 / np.square(variances).sum()
    critical = stats.t.isf(alpha / 2, freedom)
    if len(variances) > 2:
        critical = stats.t.isf(alpha / 2, len(variances) * (size - 1)) * np.sqrt(size / (size - 1))
    return float(stats.nct.sf(critical, freedom, abs(difference) / np.sqrt(variances.sum() / size)))


def group_size(difference: float, deviations: Sequence[float], alpha: float, power: float) -> int | None:
    """None when more than `MOST_IN_GROUP` would be needed, or when scores have no spread to go by."""
    if not any(deviations):
        return None
    sizes = range(2, MOST_IN_GROUP + 1)
    found = bisect_left(sizes, True, key=lambda size: power_at(size, difference, deviations, alpha) >= power)
    return sizes[found] if found < len(sizes) else None
