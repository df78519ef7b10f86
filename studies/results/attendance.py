"""Who is due, done and missed at each visit, and how the counterbalancing cells fill."""

from collections import defaultdict
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from cards.errors import InputError
from cards.text import shield
from students.models import AuditRecord
from studies.design.endings import itineraries
from studies.enrolment import cells, places, visits
from studies.enrolment.visits import State
from studies.models import Attendance, Condition, Participant, Study
from studies.results.samples import Sample, members

Register = dict[str, defaultdict[str, list[Participant]]]


class CellCount(NamedTuple):
    """A cell's `number` from 0, and its people who are `counted` and who hold a place `in_progress`."""

    number: int
    counted: int
    in_progress: int


def register(study: Study) -> Register:
    """The kept sample, by visit and then by state."""
    places.release_abandoned(study)
    kept = members(study.participants.all(), Sample.KEPT)
    people = kept.defer("answers").in_bulk()
    found: Register = {
        each.name: defaultdict(list) for _, own in itineraries(study.design) for each in own.occasions
    }
    rows = visits.with_sessions(Attendance.objects.filter(participant__in=kept))
    for pk, own in groupby(rows.order_by("participant", "number").iterator(), attrgetter("participant_id")):
        if person := people.get(pk):  # or they arrived between the two queries
            for row, state in visits.standings(person, list(own)):
                found[row.name][state].append(person)
    return found


def people_at(study: Study, visit: str, state: str) -> list[Participant]:
    found = register(study)
    if visit not in found:
        raise InputError(f"There is no visit named {visit[:50]!r}. This study has: {', '.join(found)}.")
    if state not in State.values:
        raise InputError(f"A visit's state is one of: {', '.join(State.values)}.")
    return found[visit][state]


def ids_file(study: Study, visit: str, state: str, actor: str) -> str:
    """Recruiter ids, one a line, as a platform's allow-list takes them. Each reading is audited."""
    ids = [shield(each.recruiter_id) for each in people_at(study, visit, state) if each.recruiter_id]
    if not ids:
        raise InputError(f"At the visit {visit}, nobody who has an id is {State(state).label.lower()}.")
    detail = {"visit": visit, "state": state, "people": len(ids)}
    AuditRecord.objects.create(actor=actor, action="visit-ids", cohort=study.cohort, detail=detail)
    return "".join(f"{each}\n" for each in ids)


def cell_counts(study: Study) -> list[tuple[Condition, list[CellCount]]]:
    """Of the conditions that are counterbalanced."""
    places.release_abandoned(study)
    counted = cells.by_cell(members(study.participants.all(), Sample.COUNTED))
    holding = study.participants.real().filter(excluded_at=None, over_quota=False)
    active = cells.by_cell(holding.filter(status=Participant.Status.ACTIVE))
    sizes = {name: own.cells for name, own in itineraries(study.design)}
    return [
        (each, [CellCount(cell, counted[each.name][cell], active[each.name][cell]) for cell in range(size)])
        for each in study.conditions.all()
        if (size := sizes.get(each.name, 1)) > 1
    ]


def summary(study: Study) -> list[str]:
    """A line for each visit of several, and for each condition that is counterbalanced."""
    lines = []
    for name, own in register(study).items() if study.design.later_visits else ():
        states = ", ".join(f"{len(own[each])} {each.label.lower()}" for each in State)
        lines.append(f"Visit {name}: {states}")
    for condition, counts in cell_counts(study):
        counted = ", ".join(str(each.counted) for each in counts)
        lines.append(f"Counted in the cells of {condition.name}: {counted}")
    return lines
