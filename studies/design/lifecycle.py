"""Creating, changing, opening and sharing studies. `user` is None for a command, which may do anything."""

import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from cards import bundled, store
from cards.errors import InputError
from cards.protocol import Protocol
from knowledge.fits import visible_fits
from knowledge.planning.options import Options as PlannerOptions
from students.models import AuditRecord, Cohort, Learner
from studies.access import visible_studies
from studies.design.files import without_secrets
from studies.design.materials import no_such_deck, prepare_conditions
from studies.design.schema import ENDINGS, MOST_PLACES, Design, Endings
from studies.enrolment import places
from studies.models import Study
from studies.platforms import CONNECT, LINK, MTURK, PROLIFIC, SONA

Status = Study.Status

LONGEST_NAME = 100
FROZEN = "This study has been opened, so its design is frozen. Copy it to make changes."
_MIXED_QUOTAS = "Give every condition a quota, or none of them."
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # none that is mistaken for another
_NEXT: dict[str, tuple[str, ...]] = {
    Status.DRAFT: (Status.OPEN,),
    Status.OPEN: (Status.PAUSED, Status.CLOSED),
    Status.PAUSED: (Status.OPEN, Status.CLOSED),
    Status.CLOSED: (),
}


@transaction.atomic
def create_study(name: str, design: Design, user: User | None = None, source: Study | None = None) -> Study:
    """A draft. It may use the decks and earlier studies of its `source`, even if `user` cannot see them."""
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A study needs a name of up to {LONGEST_NAME} printable characters.")
    cohort = Cohort.objects.create(name=name, kind=Cohort.Kind.STUDY)
    if user:
        cohort.members.add(user)
    try:
        study = Study.objects.create(name=name, cohort=cohort, document={})
    except IntegrityError:
        raise InputError(f"There is already a study named {name!r}. Choose another name.") from None
    _store(study, _with_codes(design, Endings()), user, source)
    return study


def copy_study(study: Study, name: str, user: User | None = None) -> Study:
    """The copy gets new codes, since participants know the old ones."""
    return create_study(name, without_secrets(study.design), user, source=study)


@transaction.atomic
def save_design(study: Study, design: Design, user: User | None = None) -> None:
    before = Study.lock(study.pk)
    if not before.is_draft:
        raise InputError(FROZEN)
    _store(study, _with_codes(design, before.design.recruiter.codes), user, before)
    _delete_previews(study)  # they were answers to another design


@transaction.atomic
def delete_draft(study: Study) -> None:
    if not Study.lock(study.pk).is_draft:
        raise InputError("Only a draft can be deleted. Close this study instead.")
    if later := Study.objects.filter(excluded_studies=study).first():
        raise InputError(f"The study {later.name} refers to this one, so it cannot be deleted.")
    _delete_previews(study)
    study.delete()
    study.cohort.delete()


@transaction.atomic
def change_status(study: Study, status: str, actor: str) -> None:
    current = Study.lock(study.pk)
    if status != current.status:
        if status not in _NEXT[current.status]:
            raise InputError(f"This study is {current.status}, and cannot become {status[:20]}.")
        if current.is_draft:
            for problem in problems(current.design):
                raise InputError(problem)
            prepare_conditions(current)
            current.opened_at = timezone.now()
        current.status = status
        current.closed_at = timezone.now() if status == Status.CLOSED else None
        current.save()
        AuditRecord.objects.create(actor=actor, action=status, cohort=current.cohort)
    study.refresh_from_db()


@transaction.atomic
def set_quotas(study: Study, quotas: Mapping[str, int], actor: str) -> None:
    """All that may change after opening. The design keeps the first figures; the audit has the rest."""
    if Study.lock(study.pk).status not in (Status.OPEN, Status.PAUSED):
        raise InputError("Places can be changed only while a study is open or paused.")
    wanted = {each.name: quotas.get(each.name, each.quota or 0) for each in study.conditions.all()}
    if not all(0 <= quota <= MOST_PLACES for quota in wanted.values()):
        raise InputError(f"A quota is a number from 0 to {MOST_PLACES:,}.")
    if any(wanted.values()) and not all(wanted.values()):
        raise InputError(_MIXED_QUOTAS)
    for name, quota in wanted.items():
        study.conditions.filter(name=name).update(quota=quota or None)
    places.release_abandoned(study)
    AuditRecord.objects.create(actor=actor, action="places", cohort=study.cohort, detail=wanted)


@transaction.atomic
def share(study: Study, username: str, actor: str) -> None:
    colleague = User.objects.filter(is_staff=True, is_active=True).filter(username__iexact=username).first()
    if colleague is None:
        raise InputError("No experimenter has that user name. An admin can invite them.")
    study.cohort.members.add(colleague)
    AuditRecord.objects.create(
        actor=actor, action="share", cohort=study.cohort, detail={"with": colleague.username}
    )


@transaction.atomic
def unshare(study: Study, username: str, actor: str) -> None:
    members = Study.lock(study.pk).cohort.members
    if colleague := members.filter(username=username).first():
        if members.count() == 1:
            raise InputError("A study keeps at least one experimenter. Share it with another first.")
        members.remove(colleague)
        AuditRecord.objects.create(
            actor=actor, action="unshare", cohort=study.cohort, detail={"with": username}
        )


def problems(design: Design) -> Iterator[str]:
    """What a draft may leave unfinished, and an open study may not."""
    recruiter, quotas = design.recruiter, [each.quota for each in design.conditions]
    if any(quotas) and not all(quotas):
        yield _MIXED_QUOTAS
    if recruiter.preset is SONA and not recruiter.redirects.completed:
        yield "Paste SONA's client-side completion URL as the return address for Completed."
    if recruiter.preset is CONNECT and not (recruiter.redirects.completed or recruiter.codes.completed):
        yield "Enter Connect's completion code or its redirect URL for Completed."
    if recruiter.preset is MTURK and not recruiter.submit_hosts:
        yield "List the site that receives the work (submit_hosts)."
    if design.exclude_studies and recruiter.preset is LINK and not recruiter.require_id:
        yield "To turn away those who took earlier studies, a plain link must require an id."
    if design.bonus.delayed_test and not design.delayed_test.after_days:
        yield "There is a bonus for the delayed test, but no delayed test."


def _store(study: Study, design: Design, user: User | None, trusted: Study | None) -> None:
    if user:
        known = (
            {*bundled.NAMES, *(each.deck for each in trusted.design.conditions)}
            if trusted
            else set(bundled.NAMES)
        )
        for name in {each.deck for each in design.conditions} - known:
            if not store.usable_decks(user).filter(name=name).exists():
                raise no_such_deck(name)
        for number in _fits_named(design) - (_fits_named(trusted.design) if trusted else set()):
            if not visible_fits(user).filter(pk=number).exists():
                raise InputError(f"There is no finished fit {number} for the planner to use.")
    reachable = visible_studies(user) if user else Study.objects.all()
    earlier = {each.name: each for each in reachable.filter(name__in=design.exclude_studies)}
    earlier |= {each.name: each for each in trusted.excluded_studies.all()} if trusted else {}
    for name in design.exclude_studies:
        if name not in earlier or name == study.name:
            raise InputError(
                f"There is no earlier study named {name!r} whose participants could be turned away."
            )
    study.document, study.design = design.to_document(), design
    study.save(update_fields=["document"])
    study.excluded_studies.set(earlier[name] for name in design.exclude_studies)
    prepare_conditions(study)


def _fits_named(design: Design) -> set[int]:
    protocols = (Protocol.parse(each.protocol) for each in design.conditions)
    return {
        PlannerOptions.parse(each.policy_settings).fit for each in protocols if each.policy == "planner"
    } - {0}


def _with_codes(design: Design, before: Endings) -> Design:
    """Invent the codes that the platform needs and the design leaves empty."""
    recruiter = design.recruiter
    needed = {"completed", "delayed"} if recruiter.preset is LINK else set()
    needed |= set(ENDINGS) if recruiter.preset is PROLIFIC else set()
    if not design.delayed_test.after_days:
        needed.discard("delayed")
    codes = {each: recruiter.codes.get(each) or before.get(each) or _new_code() for each in needed}
    return replace(design, recruiter=replace(recruiter, codes=replace(recruiter.codes, **codes)))


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))


def _delete_previews(study: Study) -> None:
    Learner.objects.filter(participant__study=study, participant__preview=True).delete()
