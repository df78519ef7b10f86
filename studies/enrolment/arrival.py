"""Reading a recruiter's link, and letting each person in once."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from cards.errors import InputError
from students.models import Learner, new_token
from studies.enrolment import finishing, places, visits
from studies.enrolment.hashing import person_hash
from studies.models import Attendance, Participant, Study, Withdrawal
from studies.platforms import CONNECT, LINK, MTURK, PROLIFIC, SIMULATED, SONA
from studies.schema import Recruiter

Stage, Status = Participant.Stage, Participant.Status

# No comma, quote or leading sign, so an id is harmless in a payment file.
_ID = re.compile(r"\w[\w.@+:-]{0,199}")
_PLACEHOLDER = re.compile(r".*[{}%$\[\]<>].*|X{3,}", re.DOTALL)
_SURVEY_CODE = re.compile(r"[0-9]{2,7}")
_DOUBLE_CLICK = timedelta(seconds=5)  # both halves of one get the same address
_MISREAD = str.maketrans("018", "oib", " -")  # a return key has none of these digits


class Arrival(NamedTuple):
    """What someone brings: the platform's ids, whether they are `simulated`, and a return `key` if asked."""

    person: str = ""
    assignment: str = ""
    project: str = ""
    submit_to: str = ""
    simulated: bool = False
    key: str = ""


class TurnedAway(Exception):
    """A visitor who may not join.

    No record is made. `reason` is a study's status, "withdrawn" or "repeat".
    """

    def __init__(self, reason: str) -> None:
        self.reason = reason


class KeyNeeded(Exception):
    """The link names `participant`, and does not show that this is they."""

    def __init__(self, participant: Participant) -> None:
        self.participant = participant


def read_link(study: Study, parameters: Mapping[str, str]) -> Arrival:
    recruiter = study.design.recruiter
    preset = recruiter.preset
    name = recruiter.id_parameter or preset.person
    if preset is LINK and name not in parameters:
        # A plain link that was posted on a platform still admits each of its people once.
        preset = next((each for each in (PROLIFIC, CONNECT, MTURK) if each.person in parameters), LINK)
        name = name if preset is LINK else preset.person
    person, assignment, project = (
        _id(parameters, each) for each in (name, preset.assignment, preset.project)
    )
    arrival = Arrival(person, assignment, project, simulated=SIMULATED in parameters)
    if not arrival.person and recruiter.knows_everyone:
        raise _misconfigured(f"it has no {name}")
    if preset is SONA and not _SURVEY_CODE.fullmatch(arrival.person):
        raise _misconfigured(f"its {name} is not a number of 2 to 7 digits")
    if recruiter.preset is MTURK and not study.rehearsal:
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
    """This person's one record in the study, old or new. `address` says how much of it they may see."""
    study = Study.lock(study.pk)
    is_stray_bot = arrival.simulated and not study.rehearsal
    # No id has a space, so a bot never uses up a person's entry.
    person = person_hash(f"bot {arrival.person}" if is_stray_bot and arrival.person else arrival.person)
    participant = None
    if person:
        if study.withdrawals.filter(person_hash=person).exists():
            raise TurnedAway("withdrawn")
        participant = _entries_of(person).filter(study=study).first()
    is_open, is_known = study.status == Study.Status.OPEN, participant and _proves(participant, arrival)
    if participant and not _may_start_again(participant):
        if finishing.unsettled(study.participants.filter(pk=participant.pk)):
            finishing.settle(participant)
            participant.save()
        return participant if is_known else _admit_to_visit(participant, arrival)
    if not is_open:
        if participant and is_known:
            return participant
        raise TurnedAway(study.status)

    if participant is None:
        participant = Participant(study=study, learner=Learner.objects.create(), person_hash=person)
        participant.simulated, participant.preview = arrival.simulated or study.rehearsal, is_stray_bot
    elif not is_known:
        _start_again(participant, arrival)
    participant.recruiter_id, participant.assignment_id = arrival.person, arrival.assignment
    participant.project_id, participant.submit_to = arrival.project, arrival.submit_to
    if person and _took_an_excluded_study(study, person):
        participant.end(Status.INELIGIBLE)
    elif not (participant.preview or places.draw_condition(study)):  # said before they read the consent form
        participant.end(Status.FULL)
    else:
        participant.status, participant.ended_at = Status.ARRIVED, None
    participant.save()
    return participant


def address(participant: Participant, arrival: Arrival) -> str:
    """Whoever was let in for a later visit, without showing who they are, reaches only that."""
    if participant.assigned_at and not _proves(participant, arrival):
        return _visit_for(participant, arrival).get_absolute_url()
    return participant.get_absolute_url()


def is_return_key(participant: Participant, typed: str) -> bool:
    key, given = (each.strip().lower().translate(_MISREAD) for each in (participant.return_key, typed))
    return bool(key) and constant_time_compare(given, key)


def _proves(participant: Participant, arrival: Arrival) -> bool:
    """Others know or can guess a person's id, so it takes their submission's id too, or their return key."""
    if participant.assignment_id:
        return constant_time_compare(arrival.assignment, participant.assignment_id)
    return is_return_key(participant, arrival.key)


def _may_start_again(participant: Participant) -> bool:
    only_looked = participant.status == Status.ARRIVED and not participant.consented_at
    return only_looked or participant.status == Status.FULL


def _start_again(participant: Participant, arrival: Arrival) -> None:
    """At a new address and from the consent form, since this may not be who came before."""
    is_double_click = (
        arrival.assignment == participant.assignment_id
        and not participant.consented_at
        and timezone.now() - participant.active_at < _DOUBLE_CLICK
    )
    if not is_double_click:
        participant.token, participant.active_at = new_token(), timezone.now()
        participant.stage, participant.consented_at = Stage.CONSENT, None
        participant.answers, participant.attention_failures = {}, 0


def _admit_to_visit(participant: Participant, arrival: Arrival) -> Participant:
    row = _visit_for(participant, arrival)
    if arrival.assignment != row.assignment_id or not row.token:
        row.assignment_id, row.token = arrival.assignment, new_token()
        row.save(update_fields=["assignment_id", "token"])
    return participant


def _visit_for(participant: Participant, arrival: Arrival) -> Attendance:
    """A platform runs each later visit as a study of its own, whose submission ids are new and prove nothing.

    Once begun, a visit stays with its submission. One begun from the person's own page has none yet.
    """
    standings = visits.standings(participant)
    current, later = visits.open_now(participant, standings), [row for row, _ in standings[1:]]
    choices = [row for row in later if row is current and not (row.session and row.assignment_id)]
    if arrival.assignment:
        claimed = [row for row in later if row.assignment_id == arrival.assignment]
        unclaimed = [row for row in reversed(later) if row.session and not row.assignment_id]
        choices = [*claimed, *choices, *unclaimed]
    else:
        choices = [row for row in choices if participant.return_key and not row.assignment_id]
    if not choices:
        raise KeyNeeded(participant) if participant.return_key else TurnedAway("repeat")
    return choices[0]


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
