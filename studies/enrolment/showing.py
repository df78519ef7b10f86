"""Which page a participant is at, and what it says."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from studies.design import endings
from studies.enrolment import visits
from studies.enrolment.endings import way_back
from studies.enrolment.forms import QuestionsForm
from studies.enrolment.visits import State, VisitStanding
from studies.models import Attendance, Participant

Stage, Status = Participant.Stage, Participant.Status

# For so long a visit's last page comes before the next visit, or its code would go unseen.
_JUST_NOW = timedelta(minutes=10)
_AHEAD = (State.WAITING, State.NOT_REACHED)


class JoinPage(NamedTuple):
    """A `template` of studies/join, and its `context`."""

    template: str
    context: dict[str, Any]


def own_page(person: Participant, asked: str) -> JoinPage:
    """`asked` is the number of a visit that is done or open, or else is ignored."""
    standings = visits.standings(person) if person.assigned_at else []
    current = visits.open_now(person, standings)
    done = [row for row, state in standings if state == State.DONE]
    wanted = (row for row in (*done, current) if row and str(row.number) == asked.replace("first", "1"))
    row = next(wanted, None) or _usual(person, standings, current)
    page = _of_visit(person, row, standings) if row else _of_stage(person)
    return page._replace(context=page.context | {"others": [each for each in done if each is not row]})


def visit_page(person: Participant, number: int) -> JoinPage:
    """At a later visit's own address."""
    standings = visits.standings(person)
    row, state = standings[number - 1]
    if state in (State.DONE, State.MISSED) or row is visits.open_now(person, standings):
        return _of_visit(person, row, standings)
    return _of_stage(person) if row.session else JoinPage("notice", {"reason": "repeat"})


def _usual(
    person: Participant, standings: Sequence[VisitStanding], current: Attendance | None
) -> Attendance | None:
    if person.status == Status.FAILED_ATTENTION:
        return None
    past = [row for row, state in standings if state in (State.DONE, State.MISSED)]
    if person.status == Status.MISSED_VISIT:
        return next((row for row in past if row.required and not row.finished_at), None)
    last = past[-1] if past else None
    is_fresh = last and last.finished_at and timezone.now() - last.finished_at < _JUST_NOW
    return current if current and (current.session or not is_fresh) else last


def _of_visit(person: Participant, row: Attendance, standings: Sequence[VisitStanding]) -> JoinPage:
    current, design = visits.open_now(person, standings), person.study.design
    occasions = person.study.itinerary(person.condition).occasions
    occasion = occasions[row.number - 1]
    context = {"visit": row, "settings": occasion.visit, "visit_count": len(standings)}
    if row is current and (row.is_first or person.stage == Stage.CLOSING):
        page = _of_stage(person)
        return page._replace(context=context | page.context)
    if row is current:
        return JoinPage("visit", context)
    next_visit = visits.awaited(standings)
    debriefed = (
        each.visit.debrief and own.finished_at for each, (own, _) in zip(occasions, standings, strict=True)
    )
    context |= {
        "open_visit": current,
        "next_visit": next_visit,
        "debrief": not (current or next_visit) or any(debriefed),
    }
    if not row.finished_at:
        return JoinPage("missed", context)
    ending = endings.of_status(design, "completed") if row.is_first else endings.of_visit(occasion)
    assignment = person.assignment_id if row.is_first else row.assignment_id
    return JoinPage(
        "ending",
        context
        | {
            "ending": Status.STOPPED if row.stopped else ending.name,
            "succeeded": True,
            "back": way_back(person, ending, assignment),
            "is_past": any(own.number > row.number and state not in _AHEAD for own, state in standings),
            "had_no_cards": row.cards_are_done and row.session and not row.session.cards_done,
        },
    )


def _of_stage(person: Participant) -> JoinPage:
    design = person.study.design
    if person.has_ended:
        ending = endings.of_status(design, person.status)
        back = way_back(person, ending, person.assignment_id)
        context = {"ending": person.status, "succeeded": ending.is_paid, "debrief": bool(person.session_id)}
        return JoinPage("ending", context | {"back": back})
    if questions := design.questions_at(person.stage):
        return JoinPage("questions", {"form": QuestionsForm(questions)})
    own = next((each.instructions for each in design.conditions if each.name == person.condition), "")
    return JoinPage(person.stage, {"own_instructions": own})
