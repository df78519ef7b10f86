"""Each submission beside its data: which agree and can be approved, and which need a person's eye.

Nothing here, or anywhere in Melil, rejects a submission.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import TextChoices
from django.template.defaultfilters import pluralize

from studies.models import Attendance, Participant, Study
from studies.platforms import PROLIFIC
from studies.prolific.acting import Agent, people_of
from studies.prolific.drafts import endings_at
from studies.prolific.models import GIVEN_UP, HANDED_IN, Posting, Submission
from studies.prolific.money import from_cents
from studies.prolific.reconciling import differences

Status = Submission.Status

_RETURN_REASONS = {
    Participant.Status.NO_CONSENT.value: "You did not consent to take part.",
    Participant.Status.FULL.value: "The study was full when you arrived.",
    Participant.Status.INELIGIBLE.value: "You took an earlier study that rules out this one.",
}


class Match(TextChoices):
    """How a submission stands to the data."""

    READY = "ready", "Ready to approve"
    NO_DATA = "no_data", "A code with no data"
    UNFINISHED = "unfinished", "Handed in before finishing"
    TURNED_AWAY = "turned_away", "Handed in without taking part"
    WRONG_CODE = "wrong_code", "Finished, with a wrong code"
    EXCLUDED = "excluded", "Finished, and excluded"
    UNPAID = "unpaid", "Finished, and not paid on Prolific"
    NO_SUBMISSION = "no_submission", "Data with no submission"
    BONUS = "bonus", "A bonus that differs"


class Case(NamedTuple):
    """A `person` or a `submission` or both, with a `note` on what was found."""

    person: Participant | None
    submission: Submission | None
    note: str

    @property
    def reference(self) -> str:
        return f"Submission {self.submission.reference}" if self.submission else ""


Cases = defaultdict[Match, list[Case]]


def cases(study: Study) -> Cases:
    """As of the last reading."""
    found: Cases = defaultdict(list)
    people = people_of(study).select_related("learner").in_bulk()
    postings = list(study.postings.exclude(read_at=None))
    for visit in dict.fromkeys(each.visit for each in postings):
        for match, case in _at_visit(study, [each for each in postings if each.visit == visit], people):
            found[match].append(case)
    for pk, (paid, sent) in differences(study).items():
        note = f"Prolific had paid {paid:,} when last asked, and Melil has sent or filed {sent:,}."
        found[Match.BONUS].append(Case(people.get(pk), None, note))
    return found


def _at_visit(
    study: Study, postings: list[Posting], people: dict[int, Participant]
) -> Iterator[tuple[Match, Case]]:
    visit = postings[0].visit
    rows = Attendance.objects.filter(participant__study=study, finished_at__isnull=False)
    rows = rows.filter(name=visit) if visit else rows.filter(number=1)
    finished = dict(rows.values_list("participant", "finished_at"))
    right = {code.casefold() for code, ending in endings_at(study, visit).items() if ending.is_paid}
    submissions = list(Submission.objects.filter(posting__in=postings).select_related("posting"))
    # Someone may have a submission in each of two studies for one visit, and is paid for one.
    paid = {each.participant_id for each in submissions if each.status in (Status.APPROVING, Status.APPROVED)}
    handed_in = {each.participant_id for each in submissions if each.status in HANDED_IN}
    for each in submissions:
        person, status = people.get(each.participant_id or 0), each.get_status_display()
        if person is None:
            yield Match.NO_DATA, Case(None, each, f"{status}, with {_code(each)}.")
        elif each.status == Status.IN_REVIEW:
            yield _in_review(each, person, person.pk in finished, person.pk in paid, right)
            paid.add(person.pk)
        elif each.status in HANDED_IN and person.pk not in finished:
            yield Match.UNFINISHED, Case(person, each, f"{status}, with {_code(each)}.")
        elif each.status in (*GIVEN_UP, Status.REJECTED) and person.pk in finished.keys() - handed_in:
            yield Match.UNPAID, Case(person, each, f"{status}.")
    listed = {each.participant_id for each in submissions}
    read_at = min(each.read_at for each in postings if each.read_at)
    for pk, at in finished.items():
        if pk in people and pk not in listed and at and at < read_at:
            yield (
                Match.NO_SUBMISSION,
                Case(people[pk], None, f"They finished the {str(postings[0]).lower()}."),
            )


def _in_review(
    submission: Submission, person: Participant, has_finished: bool, is_paid: bool, right: set[str]
) -> tuple[Match, Case]:
    match, note = Match.READY, ""
    if not has_finished:
        match = Match.TURNED_AWAY if person.status in _RETURN_REASONS else Match.UNFINISHED
        asked = " They were asked to return it." if submission.return_asked else ""
        note = f"{person.get_status_display()} in Melil, with {_code(submission)}.{asked}"
    elif is_paid:
        match, note = Match.NO_DATA, "They have another submission for this visit."
    elif person.excluded_at:
        match, note = Match.EXCLUDED, person.exclusion_reason
    elif submission.code.casefold() not in right:
        match, note = Match.WRONG_CODE, f"They gave {_code(submission)}."
    return match, Case(person, submission, note)


def _code(submission: Submission) -> str:
    return f"the code “{submission.code}”" if submission.code else "no code"


def approvable(found: Cases, *, wrong_codes: bool = False) -> list[Submission]:
    chosen = found[Match.READY] + (found[Match.WRONG_CODE] if wrong_codes else [])
    return [each.submission for each in chosen if each.submission]


def returnable(found: Cases) -> list[Submission]:
    asked = (each.submission for each in found[Match.TURNED_AWAY])
    return [each for each in asked if each and not each.return_asked]


def cost_of_approving(submissions: list[Submission]) -> str:
    rewards = [each.posting.reward_cents for each in submissions]
    total = f", {from_cents(sum(rewards)):,} in all" if all(rewards) else ""
    return f"This pays the reward for {len(rewards):,} submission{pluralize(len(rewards))}{total}."


def approve(agent: Agent, agreed: Iterable[int]) -> int:
    """Those of the `agreed` that the data still bear out. Prolific pays a submission's reward only once."""
    keys = set(agreed)
    chosen = [each for each in approvable(cases(agent.study), wrong_codes=True) if each.pk in keys]
    size = PROLIFIC.most_payees or len(chosen)
    for posting in {each.posting_id for each in chosen}:
        own = [each.reference for each in chosen if each.posting_id == posting]
        for part in (own[start : start + size] for start in range(0, len(own), size)):
            agent.api.approve(part)
            waiting = Submission.objects.filter(posting=posting, reference__in=part, status=Status.IN_REVIEW)
            waiting.update(status=Status.APPROVING)
            agent.audit("approve", submissions=len(part))
    return len(chosen)


def ask_for_returns(agent: Agent) -> int:
    """Of those who never took part. A return costs them nothing, and gives Prolific the place back."""
    chosen = returnable(cases(agent.study))
    for each in chosen:
        if each.participant:
            agent.api.ask_to_return(each.reference, _RETURN_REASONS[each.participant.status])
            Submission.objects.filter(pk=each.pk).update(return_asked=True)
    if chosen:
        agent.audit("returns", submissions=len(chosen))
    return len(chosen)
