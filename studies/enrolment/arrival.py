"""Reading a recruiter's link, and letting each person in once."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from cards.errors import InputError
from students.models import Learner, new_token
from studies.design.schema import Recruiter
from studies.enrolment import delayed, places
from studies.enrolment.hashing import person_hash
from studies.models import Participant, Study, Withdrawal
from studies.platforms import CONNECT, LINK, MTURK, PROLIFIC, SONA

Status = Participant.Status

# No comma, quote or leading sign, so an id is harmless in a payment file.
_ID = re.compile(r"\w[\w.@+:-]{0,199}")
_PLACEHOLDER = re.compile(r".*[{}%$\[\]<>].*|X{3,}", re.DOTALL)
_SURVEY_CODE = re.compile(r"[0-9]{2,7}")


class Arrival(NamedTuple):
    person: str = ""
    assignment: str = ""
    project: str = ""
    submit_to: str = ""


class TurnedAway(Exception):
    """No record is made. `reason` is a study's status, "withdrawn" or "repeat"."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def read_link(recruiter: Recruiter, parameters: Mapping[str, str]) -> Arrival:
    preset = recruiter.preset
    name = recruiter.id_parameter or preset.person
    if preset is LINK and name not in parameters:
        # A plain link that was posted on a platform still admits each of its people once.
        preset = next((each for each in (PROLIFIC, CONNECT, MTURK) if each.person in parameters), LINK)
        name = name if preset is LINK else preset.person
    arrival = Arrival(*(_id(parameters, each) for each in (name, preset.assignment, preset.project)))
    if not arrival.person and (recruiter.preset is not LINK or recruiter.require_id):
        raise _misconfigured(f"it has no {name}")
    if preset is SONA and not _SURVEY_CODE.fullmatch(arrival.person):
        raise _misconfigured(f"its {name} is not a number of 2 to 7 digits")
    if recruiter.preset is MTURK:
        if not arrival.assignment:
            raise _misconfigured(f"it has no {MTURK.assignment}")
        return arrival._replace(submit_to=_listed_host(recruiter, parameters.get("turkSubmitTo", "")))
    return arrival


def arrive_for_preview(study: Study, condition: str = "") -> Participant:
    if condition and not study.conditions.filter(name=condition).exists():
        raise InputError("This study has no such condition.")
    with transaction.atomic():
        return study.participants.create(learner=Learner.objects.create(), preview=True, condition=condition)


@transaction.atomic
def arrive(study: Study, arrival: Arrival) -> Participant:
    """This person's one record in the study: the one they have, or a new one."""
    study = Study.lock(study.pk)
    person = person_hash(arrival.person)
    participant = None
    if person:
        if study.withdrawals.filter(person_hash=person).exists():
            raise TurnedAway("withdrawn")
        participant = _entries_of(person).filter(study=study).first()
    if participant and participant.status not in (Status.ARRIVED, Status.FULL):
        return _resume(participant, arrival)
    if study.status != Study.Status.OPEN:
        raise TurnedAway(study.status)

    participant = participant or Participant(
        study=study, learner=Learner.objects.create(), person_hash=person
    )
    if participant.assignment_id != arrival.assignment:
        participant.token = new_token()  # whoever held the old address has not shown this submission's id
    participant.recruiter_id, participant.assignment_id, participant.project_id, participant.submit_to = (
        arrival
    )
    if person and _took_an_excluded_study(study, person):
        participant.end(Status.INELIGIBLE)
    elif not places.draw_condition(study):  # said now, before they spend time on the consent form
        participant.end(Status.FULL)
    else:
        participant.status, participant.ended_at = Status.ARRIVED, None
    participant.save()
    return participant


def _resume(participant: Participant, arrival: Arrival) -> Participant:
    """Other researchers know a person's id too, so only the id of their submission reopens their record."""
    known = (participant.assignment_id, participant.delayed_assignment_id or participant.assignment_id)
    if arrival.assignment in known:
        return participant
    # A platform runs the delayed test as a second study, with submissions of its own.
    if arrival.assignment and delayed.state(participant) in (delayed.DUE, delayed.BEGUN):
        participant.delayed_assignment_id = arrival.assignment
        participant.save(update_fields=["delayed_assignment_id"])
        return participant
    raise TurnedAway("repeat")


def _entries_of(person: str) -> QuerySet[Participant]:
    # Repeating the unique index's condition lets SQLite use that index.
    return Participant.objects.filter(person_hash=person).exclude(person_hash="")


def _took_an_excluded_study(study: Study, person: str) -> bool:
    if not study.design.exclude_studies:
        return False
    earlier = study.excluded_studies.all()
    return (
        _entries_of(person).filter(study__in=earlier, assigned_at__isnull=False).exists()
        or Withdrawal.objects.filter(study__in=earlier, person_hash=person).exists()
    )


def _id(parameters: Mapping[str, str], name: str) -> str:
    value = parameters.get(name, "").strip() if name else ""
    if _PLACEHOLDER.fullmatch(value):
        raise _misconfigured(f"its {name} is a placeholder that was never filled in")
    if value and not _ID.fullmatch(value):
        raise _misconfigured(f"its {name} is not an id (up to 200 letters, digits and . @ + : - _)")
    return value


def _listed_host(recruiter: Recruiter, given: str) -> str:
    """The address bar names where the work goes, so only the study's own list is believed."""
    for host in recruiter.submit_hosts:
        if not given or given.rstrip("/").lower() == host.rstrip("/").lower():
            return host.rstrip("/")
    raise _misconfigured("its turkSubmitTo is not a site that this study lists")


def _misconfigured(cause: str) -> InputError:
    return InputError(
        f"This link is not set up properly: {cause}. "
        "Please open the study from the site where you found it, or tell the researcher."
    )
