"""Estimates with 95% confidence intervals. The unit is always the participant."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean, variance
from typing import Any, NamedTuple


class Interval(NamedTuple):
    """An estimate (`value`), with the `low` and `high` ends of its interval."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@lru_cache(maxsize=4096)  # a page that polls asks for the same few again and again
def share(successes: int, trials: int) -> Interval:
    """Wilson's interval, which stays sensible for few trials and for shares near 0 or 1."""
    from scipy import stats

    ends = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return _within(successes / trials, ends, 0, 1)


def mean(values: Sequence[float], lowest: float, highest: float) -> Interval | None:
    """Student's interval, for values on this scale. None while there is no spread to base one on."""
    from scipy import stats

    if len(set(values)) < 2:
        return None
    return _within(fmean(values), stats.ttest_1samp(values, 0).confidence_interval(), lowest, highest)


def difference(values: Sequence[float], control: Sequence[float], span: float) -> Interval | None:
    """Welch's interval, since a condition may change the spread too. `span` is the scale's length."""
    from scipy import stats

    if min(len(values), len(control)) < 2 or not variance(values) + variance(control):
        return None
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of a group with no spread
        ends = stats.ttest_ind(values, control, equal_var=False).confidence_interval()
    return _within(fmean(values) - fmean(control), ends, -span, span)


def _within(value: float, ends: Any, lowest: float, highest: float) -> Interval:
    """The true value lies on the scale, so cutting an interval there loses none of its coverage."""
    return Interval(value, max(float(ends.low), lowest), min(float(ends.high), highest))
