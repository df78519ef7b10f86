"""Learning curves and test scores by condition, and each condition's difference from the first."""

from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Count

from cards.steps import TRAIN
from studies.models import Study
from studies.results import blocks, intervals, samples
from studies.results.blocks import Marks
from studies.results.intervals import Interval
from studies.results.samples import Sample
from studies.upgrading import DELAYED


class Scale(NamedTuple):
    """What a score is given in: its `unit`, its `lowest` and `highest` values, and the `digits` to show."""

    unit: str
    lowest: float
    highest: float
    digits: int


PERCENT = Scale("% correct", 0, 100, 1)
LEVEL = Scale("mean level, 1 to 4", 1, 4, 2)


class Group(NamedTuple):
    """A condition's scores: how many (`size`), their `mean` and `interval`, and `difference` from control."""

    name: str
    size: int
    mean: float | None
    interval: Interval | None
    difference: Interval | None


class ConditionResult(NamedTuple):
    """A test (`title`) on one `scale`, with `groups` of which the first is the control."""

    title: str
    scale: Scale
    groups: list[Group]


def learning_curves(study: Study, session_ids: list[int]) -> list[dict[str, Any]]:
    """The share of first attempts that were right, at each training card."""
    asked = blocks.judged(session_ids).filter(phase=TRAIN).values_list("session__condition", "card")
    points = defaultdict(list)
    counts = asked.annotate(accepted=Count("pk", filter=blocks.RIGHT), total=Count("pk"))
    for name, card, right, total in sorted(counts):
        points[name].append((card, *intervals.share(right, total)))
    return [
        {"name": name, "points": points[name]} for name in study.conditions.values_list("name", flat=True)
    ]


def quiz_outcomes(study: Study) -> list[ConditionResult]:
    """Of the counted sample. Conditions are compared only where they are scored on one scale."""
    names = list(study.conditions.values_list("name", flat=True))
    counted = samples.members(study.participants.all(), Sample.COUNTED)
    people = list(counted.values_list("learner", "condition"))
    retested = counted.filter(attendances__name=DELAYED, attendances__session__finished_at__isnull=False)
    table = blocks.blocks_of(counted)
    returned = retested.values_list("learner", "condition")
    tests = {
        "Quiz": [(name, table[learner].quiz) for learner, name in people],
        "Delayed test": [(name, table[learner].delayed) for learner, name in returned],
    }
    outcomes = []
    for title, taken in tests.items():
        scores = [(name, *score) for name, marks in taken if (score := _score(marks))]
        for scale in (PERCENT, LEVEL):
            by_condition: dict[str, list[float]] = {name: [] for name in names}
            for name, its_scale, value in scores:
                if its_scale == scale:
                    by_condition[name].append(value)
            if any(by_condition.values()):
                outcomes.append(ConditionResult(title, scale, _compared(by_condition, scale)))
    return outcomes


def _score(marks: Marks) -> tuple[Scale, float] | None:
    if not marks.answered or marks.right is None:
        return None
    return (LEVEL, marks.level) if marks.level else (PERCENT, 100 * marks.right / marks.answered)


def _compared(by_condition: dict[str, list[float]], scale: Scale) -> list[Group]:
    control_name, control = next(iter(by_condition.items()))
    span = scale.highest - scale.lowest
    return [
        Group(
            name,
            len(values),
            fmean(values) if values else None,
            intervals.mean(values, scale.lowest, scale.highest),
            None if name == control_name else intervals.difference(values, control, span),
        )
        for name, values in by_condition.items()
    ]
