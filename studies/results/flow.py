"""From arrivals to the analysed sample, and drop-out by condition."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from studies.models import Participant, Study
from studies.results.samples import Standing, with_standing

Status = Participant.Status
# The stages that a person passes, each with the reasons for not reaching it.
_STAGES: dict[str, dict[str, str]] = {
    "Given a condition": {
        Status.ARRIVED: "got no further than the first pages",
        Status.NO_CONSENT: "did not consent",
        Status.SCREENED_OUT: "did not pass screening",
        Status.FAILED_ATTENTION: "failed attention checks in screening",
        Status.INELIGIBLE: "had taken an earlier study",
        Status.FULL: "found the study full",
    },
    "Completed": {
        Status.ACTIVE: "had not yet finished",
        Status.ABANDONED: "left without finishing",
        Status.MISSED_VISIT: "missed a required visit",
        Status.STOPPED: "did not meet a learning criterion",
        Status.FAILED_ATTENTION: "failed attention checks",
    },
    "Counted": {
        Standing.EXCLUDED: "excluded by hand",
        Standing.POLICY_FAILED: "had cards from a stand-in policy",
        Standing.OVER_QUOTA: "finished after their place was given away",
    },
}


class FlowStage(NamedTuple):
    """So many `people` reached this stage (`label`). `lost` counts the others, by reason."""

    label: str
    people: int
    lost: list[tuple[int, str]]


class Attrition(NamedTuple):
    """Of those `placed` in a `condition`: how many are `active`, `dropped` out, `completed` and `counted`."""

    condition: str
    placed: int
    active: int
    dropped: int
    completed: int
    counted: int

    @property
    def percent(self) -> float | None:
        """Those still at work may yet go either way."""
        ended = self.dropped + self.completed
        return 100 * self.dropped / ended if ended else None


class Flow:
    """`stages` begin with arrivals. Each person is in the last, or is lost at just one."""

    def __init__(self, study: Study) -> None:
        people = with_standing(study.participants.real())
        groups = people.values_list("condition", "status", "standing", "ruled_out").annotate(Count("pk"))
        lost: dict[str, Counter[str]] = {label: Counter() for label in _STAGES}
        statuses: Counter[tuple[str, str]] = Counter()
        for condition, status, standing, rule, count in groups:
            statuses[condition, standing if standing == Standing.COUNTED else status] += count
            if not condition or status != Status.COMPLETED:
                label = "Completed" if condition else "Given a condition"
                lost[label][_STAGES[label].get(status, "got no further than the first pages")] += count
            elif standing != Standing.COUNTED:
                lost["Counted"][_STAGES["Counted"].get(standing, f"excluded by the rule “{rule}”")] += count
        withdrawn, left = study.withdrawals.count(), statuses.total()
        self.stages = [FlowStage("Arrived", left + withdrawn, [])]
        if withdrawn:
            self.stages.append(
                FlowStage("Left their data", left, [(withdrawn, "withdrew, and had their data erased")])
            )
        for label, reasons in lost.items():
            left -= reasons.total()
            self.stages.append(FlowStage(label, left, [(n, why) for why, n in sorted(reasons.items())]))
        self.conditions = [_attrition(each.name, statuses) for each in study.design.conditions]

    @property
    def counted(self) -> int:
        return self.stages[-1].people


def _attrition(name: str, statuses: Counter[tuple[str, str]]) -> Attrition:
    placed = sum(count for (condition, _), count in statuses.items() if condition == name)
    active, counted = statuses[name, Status.ACTIVE], statuses[name, Standing.COUNTED]
    completed = counted + statuses[name, Status.COMPLETED]
    return Attrition(name, placed, active, placed - active - completed, completed, counted)
