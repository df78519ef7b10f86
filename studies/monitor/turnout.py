"""How far people got. The database counts it from one row per participant."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import Count, F
from django.db.models.lookups import IsNull

from studies.enrolment.places import release_abandoned
from studies.models import Participant, Study
from studies.results import samples
from studies.results.rulings import apply_rules
from studies.results.samples import CUT_SHORT, LEFT_OUT, Sample, Standing

Status = Participant.Status
_TURNED_AWAY = (
    Status.NO_CONSENT,
    Status.SCREENED_OUT,
    Status.FAILED_ATTENTION,
    Status.INELIGIBLE,
    Status.FULL,
)
# Everyone who was given a condition has exactly one of these standings, or was cut short.
_COLUMNS = (Standing.COUNTED, Standing.ACTIVE, Standing.ABANDONED, *LEFT_OUT)
_RARE = (Standing.RULED_OUT, *CUT_SHORT)  # most designs cannot have them


class Alike(NamedTuple):
    """The participants who stand at the same point."""

    status: str
    condition: str
    standing: str
    cards_done: int | None  # None before the cards begin
    consented: bool
    finished_cards: bool
    people: int

    @property
    def left_the_cards(self) -> bool:
        return self.standing == Standing.ABANDONED and self.cards_done is not None and not self.finished_cards


def turnout(study: Study) -> dict[str, Any]:
    release_abandoned(study)
    apply_rules(study)
    everyone = _everyone(study)
    statuses = _tally(everyone, lambda each: each.status)
    groups = {
        condition: [each for each in everyone if each.condition == condition.name]
        for condition in study.conditions.all()
    }
    placed = _tally([each for each in everyone if each.condition], lambda each: each.standing)
    columns = [each for each in (*_COLUMNS, *CUT_SHORT) if placed[each] or each not in _RARE]
    return {
        "arrived": statuses.total(),
        "counted": placed[Standing.COUNTED],
        "active": placed[Standing.ACTIVE],
        "abandoned": placed[Standing.ABANDONED],
        "left_out": sum(placed[standing] for standing in (*LEFT_OUT, *CUT_SHORT)),
        "totals": [(standing, placed[standing]) for standing in columns],
        "withdrawn": study.withdrawals.count(),
        "median_minutes": _median_minutes(study, placed[Standing.COUNTED]),
        "funnel": _funnel(everyone, "the first visit" if study.design.later_visits else "the cards"),
        "turned_away": [(status, statuses[status]) for status in _TURNED_AWAY if statuses[status]],
        "conditions": [(condition, _counts(group, columns)) for condition, group in groups.items()],
        "staying": [{"name": each.name, "points": _staying(group)} for each, group in groups.items()],
        "left_most_at": [(done + 1, people) for done, people in _left_after(everyone).most_common(3)],
    }


def _everyone(study: Study) -> list[Alike]:
    moments = ("consented_at", "session__finished_at")
    reached = (IsNull(F(moment), False) for moment in moments)
    people = samples.with_standing(study.participants.real())
    rows = people.values_list("status", "condition", "standing", "session__cards_done", *reached)
    return list(map(Alike._make, rows.annotate(Count("pk")).order_by("session__cards_done")))


def _tally(group: list[Alike], key: Callable[[Alike], Any]) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for each in group:
        counts[key(each)] += each.people
    return counts


def _median_minutes(study: Study, counted: int) -> float | None:
    """Of the first visit."""
    people = samples.members(study.participants.filter(attendances__number=1), Sample.COUNTED)
    taken = people.annotate(taken=F("attendances__finished_at") - F("arrived_at")).order_by("taken")
    middle = taken.values_list("taken", flat=True)[max(counted - 1, 0) // 2 : counted // 2 + 1]
    return fmean(each.total_seconds() / 60 for each in middle) if middle else None


def _funnel(everyone: list[Alike], first: str) -> list[dict[str, Any]]:
    steps: dict[str, Callable[[Alike], bool]] = {
        "Arrived": lambda each: True,
        "Consented": lambda each: each.consented,
        "Got a place": lambda each: bool(each.condition),
        f"Began {first}": lambda each: each.cards_done is not None,
        f"Finished {first}": lambda each: each.finished_cards,
        "Completed": lambda each: each.status == Status.COMPLETED,
        "Counted": lambda each: each.standing == Standing.COUNTED,
    }
    return [{"label": label, "value": _tally(everyone, reached)[True]} for label, reached in steps.items()]


def _counts(group: list[Alike], columns: list[Standing]) -> list[int]:
    standings = _tally(group, lambda each: each.standing)
    return [standings[each] for each in columns]


def _left_after(group: list[Alike]) -> Counter[int]:
    return _tally([each for each in group if each.left_the_cards], lambda each: each.cards_done)


def _staying(group: list[Alike]) -> list[tuple[int, float]]:
    """Kaplan–Meier, so that someone still at work counts for as far as they got, and not as a drop-out."""
    began = [each for each in group if each.cards_done is not None and each.standing != Standing.EXCLUDED]
    stopped = _tally(began, lambda each: each.cards_done)
    left = _left_after(group)
    remaining, staying = stopped.total(), 1.0
    points = [(0, staying)] if remaining else []
    for done in range(max((last + (last in left) for last in stopped), default=0)):
        staying *= 1 - left[done] / remaining
        remaining -= stopped[done]
        points.append((done + 1, staying))
    return points
