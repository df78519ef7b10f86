"""Reading a study's submissions. It spends nothing, and is safe to repeat."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from studies.enrolment import places
from studies.enrolment.hashing import person_hash
from studies.models import Attendance, Study
from studies.prolific import reconciling
from studies.prolific.acting import Agent, people_of
from studies.prolific.client import RemoteSubmission
from studies.prolific.drafts import update
from studies.prolific.inviting import invite
from studies.prolific.models import GIVEN_UP, HANDED_IN, Posting, Submission
from studies.prolific.transport import ProlificError, ProlificRefusal

MOST_LINKED = 20  # a link can name any study, so only those that most people named are looked up


def follow(agent: Agent, postings: Sequence[Posting] | None = None, *, thorough: bool = False) -> None:
    """A `thorough` reading also finds studies that were made by hand, and reads every bonus again."""
    if thorough:
        _link_named_studies(agent)
    faults = []
    for posting in agent.study.postings.all() if postings is None else postings:
        row = Posting.objects.filter(pk=posting.pk)
        try:
            _read(agent, posting, thorough)
        except ProlificError as error:
            faults.append(error)
            # That a colleague's account cannot see it says nothing of the study.
            if agent.user is None or posting.follower in (None, agent.user):
                row.update(fault=str(error))
        else:
            row.update(fault="", read_at=timezone.now())
    reconciling.reconcile(agent.study)
    if faults:
        raise faults[0]


def _read(agent: Agent, posting: Posting, thorough: bool) -> None:
    update(posting, agent.api.study(posting.reference))
    try:
        rows = agent.api.submissions(posting.reference)
    except ProlificRefusal as refusal:
        if posting.is_draft and refusal.status == 404:  # deleted on Prolific, which must not hold up the rest
            return
        raise
    _store(posting, rows)
    reconciling.read_bonuses(agent, posting, thorough=thorough)


def follow_and_invite(
    agent: Agent, postings: Sequence[Posting] | None = None, *, thorough: bool = False
) -> None:
    follow(agent, postings, thorough=thorough)
    for posting in agent.study.postings.all() if postings is None else postings:
        if posting.group and posting.is_live:
            try:
                invite(agent, posting)
            except ProlificError as error:
                Posting.objects.filter(pk=posting.pk).update(fault=f"Nobody could be invited. {error}")
                raise


def _link_named_studies(agent: Agent) -> None:
    """Those that people's links named, where Prolific does not say that they lead somewhere else."""
    study = agent.study
    known = list(study.postings.values_list("reference", flat=True))
    named = people_of(study).exclude(project_id__in=["", *known]).values_list("project_id")
    for reference, _ in named.annotate(people=Count("pk")).order_by("-people")[:MOST_LINKED]:
        try:
            remote = agent.api.study(reference)
            link = remote.external_study_url
            is_ours = study.code in link if link else not known
            if not is_ours:
                continue
            agent.api.submissions(reference)
        except ProlificRefusal as refusal:
            if refusal.status not in (400, 403, 404):
                raise
        else:
            found = {"follower": agent.user, "status": Posting.Status.UNKNOWN}
            study.postings.get_or_create(reference=reference, defaults=found)


@transaction.atomic
def _store(posting: Posting, rows: list[RemoteSubmission]) -> None:
    """Under the study's lock, so that nothing is written back of someone who withdraws meanwhile."""
    study = Study.lock(posting.study_id)
    if not study.postings.filter(pk=posting.pk).exists():
        return
    people = {person.casefold(): pk for pk, person in people_of(study).values_list("pk", "recruiter_id")}
    gone = set(study.withdrawals.values_list("person_hash", flat=True)) - {""}
    before = {each.reference: each for each in posting.submissions.all()}
    changed, given_up, counts, withdrawn = [], [], Counter[str](), 0
    for row in rows:
        status, person = _plain(row.status, 40).replace("_", " "), row.participant_id or ""
        pk, code = people.get(person.casefold()), _plain(row.study_code or "", 200)
        counts[status] += 1
        if pk is None and gone and person_hash(person) in gone:
            withdrawn += status == Submission.Status.IN_REVIEW
        elif pk or status in HANDED_IN:
            old = before.pop(row.id, None)
            if not old or (old.participant_id, old.status, old.code) != (pk, status, code):
                changed.append(
                    Submission(posting=posting, reference=row.id, participant_id=pk, status=status, code=code)
                )
                given_up += [pk] if pk and status in GIVEN_UP else []
    Submission.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["posting", "reference"],
        update_fields=["participant", "status", "code"],
    )
    posting.submissions.filter(reference__in=list(before), participant=None).delete()
    Posting.objects.filter(pk=posting.pk).update(counts=counts, withdrawn=withdrawn)
    if rows and posting.is_draft:  # published on Prolific's own site
        study.postings.filter(pk=posting.pk).update(status=Posting.Status.UNKNOWN)
    _free_places(study, posting, given_up)


def _free_places(study: Study, posting: Posting, people: Iterable[int]) -> None:
    """Not of those who finished the visit all the same, or who can do without it."""
    rows = Attendance.objects.filter(participant__in=people, required=True, finished_at=None)
    rows = rows.filter(name=posting.visit) if posting.visit else rows.filter(number=1)
    places.release(study, study.participants.filter(pk__in=rows.values("participant")))


def _plain(text: str, longest: int) -> str:
    return "".join(filter(str.isprintable, text.strip()[:longest]))
