"""A participant's way from the consent form to the last completion code.

Each step names the stage or the visit that it answers, so a repeated or stale request changes nothing.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from cards.errors import InputError
from students.models import Session
from studies.enrolment import cells, clock, finishing, places, visits
from studies.enrolment.starting import start_visit
from studies.models import Participant, Study

Stage, Status = Participant.Stage, Participant.Status

_A_MOMENT = timedelta(milliseconds=1)


def give_consent(participant: Participant, agreed: bool) -> None:
    with _changing(participant) as person:
        if not _is_at(person, Stage.CONSENT):
            return
        if agreed:
            person.consented_at = timezone.now()
            person.stage = Stage.SCREENING if person.study.design.screening else Stage.INSTRUCTIONS
        else:
            person.end(Status.NO_CONSENT)


def answer_questions(participant: Participant, stage: str, answers: Mapping[str, Any]) -> None:
    with _changing(participant) as person:
        if not _is_at(person, stage):
            return
        design = person.study.design
        person.answers |= answers
        failed = [each for each in design.questions_at(stage) if not each.passes(answers.get(each.name, ""))]
        person.attention_failures += sum(each.attention for each in failed)
        if any(not each.attention for each in failed):
            person.end(Status.SCREENED_OUT)
        elif person.attention_failures > design.attention_failures_allowed:
            person.end(Status.FAILED_ATTENTION)
            person.over_quota = False
        elif stage == Stage.SCREENING:
            person.stage = Stage.INSTRUCTIONS
        else:
            finishing.complete(person, visits.attendances(person))


def begin_cards(participant: Participant) -> Session | None:
    """The first visit's session, if it is the time for that."""
    with _changing(participant) as person:
        if person.assigned_at and _is_at(person, Stage.INSTRUCTIONS):
            person.session, person.stage = start_visit(person, person.attendances.get(number=1)), Stage.CARDS
        return person.session if person.stage == Stage.CARDS else None


def begin_visit(participant: Participant, name: str, *, by_its_address: bool = False) -> Session | None:
    """A later visit's session, if that visit is open."""
    with _changing(participant) as person:
        row = visits.open_now(person, visits.standings(person))
        if row is None or row.is_first or row.name != name:
            return None
        session = row.session or start_visit(person, row)
        if by_its_address:  # the cards must not lead this visitor on to the person's own address
            Session.objects.filter(pk=session.pk).update(exit_path=row.get_absolute_url())
        return session


@transaction.atomic
def hurry(participant: Participant, name: str, *, miss: bool = False) -> None:
    """Bring a bot or a preview to the opening of the visit that they wait for, or past its close."""
    Study.lock(participant.study_id)
    person = get_object_or_404(Participant, pk=participant.pk)
    standings = visits.standings(person)
    row = visits.awaited(standings) or visits.open_now(person, standings)
    if person.may_hurry and row and row.name == name and (then := row.closes_at if miss else row.opens_at):
        clock.pass_time(person, max(then - timezone.now() + _A_MOMENT, timedelta()))
        Participant.objects.filter(pk=person.pk).update(active_at=timezone.now())


def skip_cards(participant: Participant) -> None:
    """So that a preview can reach the last pages of a visit quickly."""
    begin_cards(participant)
    with _changing(participant) as person:
        standings = visits.standings(person)
        if person.may_skip and (row := visits.open_now(person, standings)):
            row.session = row.session or start_visit(person, row)
            finishing.leave_cards(person, row, [each.attendance for each in standings])


def skip_to(participant: Participant, name: str) -> None:
    """Bring a new preview to the first page of a visit, past all that comes before."""
    with _changing(participant) as person:
        if person.may_skip and person.status == Status.ARRIVED:
            person.stage, person.consented_at = Stage.INSTRUCTIONS, timezone.now()
    names = list(person.attendances.values_list("name", flat=True))
    if not person.may_skip or name not in names:
        raise InputError("This condition has no such visit.")
    for following in names[1 : names.index(name) + 1]:
        skip_cards(person)
        with _changing(person) as person:
            if _is_at(person, Stage.CLOSING):
                finishing.complete(person, visits.attendances(person))
        hurry(person, following)


def caught_up(participant: Participant) -> Participant:
    """Take the steps that need no answer. Mostly there are none, and nothing is locked or written."""
    if (
        participant.status == Status.ABANDONED
        or _lacks_place(participant)
        or (participant.session_id and finishing.unsettled(Participant.objects.filter(pk=participant.pk)))
    ):
        with _changing(participant) as participant:
            pass
    return participant


def must_wait(participant: Participant) -> bool:
    """Only those who already have a place go on while a study is paused or closed."""
    is_open = participant.preview or participant.study.status == Study.Status.OPEN
    return participant.status == Status.ARRIVED and not is_open


@contextmanager
def _changing(participant: Participant) -> Iterator[Participant]:
    with transaction.atomic():
        study = Study.lock(participant.study_id)
        person = get_object_or_404(study.participants.select_for_update(no_key=True), pk=participant.pk)
        person.come_back()
        yield person
        if _lacks_place(person):
            _take_place(person)
        finishing.settle(person)
        person.active_at = timezone.now()
        person.save()
        if person.over_quota or person.was_cut_short:
            places.release_abandoned(study)
            person.refresh_from_db(fields=["over_quota"])


def _is_at(person: Participant, stage: str) -> bool:
    return person.stage == stage and not person.has_ended and not must_wait(person)


def _lacks_place(person: Participant) -> bool:
    return person.status == Status.ARRIVED and _is_at(person, Stage.INSTRUCTIONS)


def _take_place(person: Participant) -> None:
    study = person.study
    if person.preview:
        person.condition = person.condition or study.conditions.order_by("?")[0].name
    elif condition := places.draw_condition(study):
        person.condition = condition.name
    else:
        person.end(Status.FULL)
        return
    itinerary = study.itinerary(person.condition)
    if itinerary.cells > 1:
        person.cell = cells.draw_cell(places.held(study)[person.condition], itinerary.cells)
    person.status, person.assigned_at = Status.ACTIVE, timezone.now()
    visits.list_visits(person, itinerary)
