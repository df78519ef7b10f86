"""A participant's way from the consent form to the completion code.

Each step names the stage that it answers, so a repeated, parallel or stale request changes nothing.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from cards import store
from cards.blocks.script import Script
from cards.policies.base import Plan
from cards.protocol import Protocol
from students.models import Session
from students.sessions.start import new_seed, start_session
from studies.enrolment import delayed, places
from studies.models import Participant, Study

Stage, Status = Participant.Stage, Participant.Status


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
            _complete(person)


def begin_cards(participant: Participant) -> Session | None:
    """The session to go to, if it is the time for one."""
    with _changing(participant) as person:
        if person.assigned_at and _is_at(person, Stage.INSTRUCTIONS):
            person.session, person.stage = _start(person), Stage.CARDS
        return person.session if person.stage == Stage.CARDS else None


def begin_delayed_test(participant: Participant, by_delayed_address: bool = False) -> Session | None:
    with _changing(participant) as person:
        waits = (delayed.DUE, delayed.WAITING) if person.may_skip else (delayed.DUE,)
        if person.session and delayed.state(person) in waits:
            person.delayed_session = _start(person, delayed.script_after(person.session))
        if by_delayed_address:  # the cards must not lead this visitor on to the person's own address
            Session.objects.filter(pk=person.delayed_session_id or 0).update(exit_path=person.delayed_path)
        return person.delayed_session


def skip_cards(participant: Participant) -> None:
    """So that a preview can reach the last pages quickly."""
    begin_cards(participant)
    with _changing(participant) as person:
        if person.may_skip and _is_at(person, Stage.CARDS):
            person.stage = Stage.CLOSING


def caught_up(participant: Participant) -> Participant:
    """Take the steps that need no answer. Mostly there are none, and nothing is locked or written."""
    if participant.status == Status.ABANDONED or _lacks_place(participant) or _left_cards(participant):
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
        if person.status == Status.ABANDONED:
            person.status, person.over_quota = Status.ACTIVE, True  # until a place is found below
        yield person
        if _lacks_place(person):
            _take_place(person)
        if _left_cards(person):
            person.stage = Stage.CLOSING
        if _is_at(person, Stage.CLOSING) and not study.design.closing:
            _complete(person)
        person.active_at = timezone.now()
        person.save()
        if person.over_quota or person.status == Status.FAILED_ATTENTION:
            places.release_abandoned(study)
            person.refresh_from_db(fields=["over_quota"])


def _is_at(person: Participant, stage: str) -> bool:
    return person.stage == stage and not person.has_ended and not must_wait(person)


def _lacks_place(person: Participant) -> bool:
    return person.status == Status.ARRIVED and _is_at(person, Stage.INSTRUCTIONS)


def _left_cards(person: Participant) -> bool:
    return person.stage == Stage.CARDS and bool(person.session and person.session.finished_at)


def _take_place(person: Participant) -> None:
    if person.preview:
        person.condition = person.condition or person.study.conditions.order_by("?")[0].name
    elif condition := places.draw_condition(person.study):
        person.condition = condition.name
    else:
        person.end(Status.FULL)
        return
    person.status, person.assigned_at = Status.ACTIVE, timezone.now()


def _complete(person: Participant) -> None:
    quota = person.study.conditions.get(name=person.condition).quota
    if quota and not person.preview:  # the quota may have been lowered since they took their place
        person.over_quota |= (
            person.study.participants.counted().filter(condition=person.condition).count() >= quota
        )
    person.stage = Stage.DONE
    person.end(Status.COMPLETED)


def _start(person: Participant, script: Script | None = None) -> Session:
    """Without a script, the first visit."""
    conditions = person.study.conditions.select_related("deck_version").defer("deck_version__content")
    condition = conditions.get(name=person.condition)
    protocol, seed = Protocol.parse(condition.protocol), new_seed()
    if script is None:
        deck = store.load(condition.deck_version_id).facing(protocol.direction)
        script = person.study.itinerary(person.condition).first_script(deck, person.cell, seed)
    session = start_session(
        condition.deck_version,
        protocol,
        learner=person.learner,
        cohort=person.study.cohort,
        condition=person.condition,
        preview=person.preview,
        plan=Plan(model=condition.model),
        script=script,
        seed=seed,
        exit_path=person.get_absolute_url(),
    )
    session.label = script.visit
    session.save(update_fields=["label"])
    return session
