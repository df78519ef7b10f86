"""Means and contrasts with 95% intervals, by SciPy and statsmodels. The unit is always the person."""

import math
import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from studies.analysis.measures import PersonMeans
from studies.analysis.plans import Weighing
from studies.analysis_schema import Scale

_NO_SPREAD = 1e-9  # scores closer than this differ only by rounding


class GroupMean(NamedTuple):
    """Of so many `people`: their `mean`, standard `deviation` and interval, each None where there is none."""

    people: int
    mean: float | None = None
    deviation: float | None = None
    low: float | None = None
    high: float | None = None


class ContrastEstimate(NamedTuple):
    """A contrast's result. What cannot be worked out is None, and `note` says why.

    Attributes:
        people: How many it rests on.
        estimate, low, high: In the outcome's units.
        effect_size: The estimate, in pooled standard deviations of people's scores.
        t, df, p: Of the two-sided test.
    """

    people: int
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    effect_size: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None
    note: str = ""

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def mean_of(values: Sequence[float], scale: Scale) -> GroupMean:
    """Student's interval. The true mean lies on the scale, so cutting it there loses no coverage."""
    from scipy import stats

    if not _varies(values):
        return GroupMean(len(values), fmean(values) if values else None, 0.0 if len(values) > 1 else None)
    mean, deviation = fmean(values), deviation_of(values)
    low, high = stats.t.interval(0.95, len(values) - 1, mean, deviation / math.sqrt(len(values)))
    return GroupMean(
        len(values), mean, deviation, max(float(low), scale.lowest), min(float(high), scale.highest)
    )


def deviation_of(values: Sequence[float]) -> float:
    import numpy as np

    return float(np.std(values, ddof=1)) if _varies(values) else 0.0


def grouped(contrast: Weighing, scored: Sequence[PersonMeans]) -> list[list[float]]:
    """Each person's score, in the order of its groups."""
    return [
        [
            math.fsum(map(math.prod, zip(contrast.within, means, strict=True)))
            for own, means in scored
            if own in group
        ]
        for group in contrast.groups
    ]


def estimate(contrast: Weighing, scored: Sequence[PersonMeans]) -> ContrastEstimate:
    groups, weights = grouped(contrast, scored), list(contrast.groups.values())
    people = sum(map(len, groups))
    if not people:
        return ContrastEstimate(0, note="Nobody has a score yet.")
    if empty := [names[0] for names, own in zip(contrast.groups, groups, strict=True) if not own]:
        return ContrastEstimate(people, note=f"Nobody in {' or '.join(empty)} has a score yet.")
    value = math.fsum(by * fmean(own) for by, own in zip(weights, groups, strict=True)) - contrast.against
    if min(map(len, groups)) < 2:
        where = " in each condition" * (len(groups) > 1)
        return ContrastEstimate(people, value, note=f"An interval needs at least two people{where}.")
    if not any(map(_varies, groups)):
        return ContrastEstimate(people, value, note="People’s scores do not vary, so there is no interval.")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of a group with no spread
        low, high, *test = map(float, _tested(groups, weights, contrast.against))
    pooled = math.sqrt(fmean([deviation_of(own) ** 2 for own in groups], [len(own) - 1 for own in groups]))
    lowest, highest = contrast.bounds
    t, df, p = test
    return ContrastEstimate(people, value, max(low, lowest), min(high, highest), value / pooled, t, df, p)


def name_of_test(contrast: Weighing) -> str:
    is_within = len(contrast.portions) > 1
    if len(contrast.groups) == 1:
        return "paired t test" if is_within else "one-sample t test"
    name = "Welch t test" if len(contrast.groups) == 2 else "t test with HC3 standard errors"
    return name + " on each person’s difference" * is_within


def _varies(values: Sequence[float]) -> bool:
    return len(values) > 1 and max(values) - min(values) > _NO_SPREAD


def _tested(groups: Sequence[Sequence[float]], weights: Sequence[float], against: float) -> Sequence[Any]:
    """The interval's ends, t, its degrees of freedom and p. No test assumes that spreads are equal."""
    import numpy as np
    from scipy import stats

    if len(groups) > 2:
        from statsmodels.regression.linear_model import OLS

        members = np.repeat(np.eye(len(groups)), list(map(len, groups)), axis=0)
        fit = OLS(np.concatenate(groups), members).fit(cov_type="HC3", use_t=True)
        test = fit.t_test(np.array(weights))
        t = (test.effect.item() - against) / test.sd.item()
        return *(test.conf_int()[0] - against), t, fit.df_resid, 2 * stats.t.sf(abs(t), fit.df_resid)
    first = weights[0] * np.array(groups[0]) - against
    if len(groups) == 1:
        test = stats.ttest_1samp(first, 0)
    else:
        test = stats.ttest_ind(first, -weights[1] * np.array(groups[1]), equal_var=False)
    return *test.confidence_interval(), test.statistic, test.df, test.pvalue
