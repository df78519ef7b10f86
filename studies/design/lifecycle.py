"""Creating, changing, opening and sharing studies. `user` is None for a command, which may do anything."""

from itertools import chain, count

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from cards import bundled, store
from cards.errors import InputError
from cards.orphans import delete_orphaned_decks
from cards.protocol import Protocol
from knowledge.fits import visible_fits
from knowledge.planning.policy import Planner
from students.models import AuditRecord, Cohort, Learner
from studies.access import visible_studies
from studies.design import corrections
from studies.design.endings import with_codes
from studies.design.faults import faults
from studies.design.files import without_secrets
from studies.design.materials import no_such_deck, prepare_conditions
from studies.models import Study
from studies.schema import Design

Status = Study.Status

LONGEST_NAME = 100
COMMAND_LINE = "command line"  # as an actor in the audit trail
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
    _store(study, with_codes(design), user, source)
    return study


def copy_study(study: Study, name: str, user: User | None = None) -> Study:
    """The copy gets new codes, since participants know the old ones."""
    _recheck_fits(study, user)
    return create_study(name, without_secrets(study.design), user, source=study)


@transaction.atomic
def rehearse_study(study: Study, name: str = "", user: User | None = None) -> Study:
    """An open copy for bots, which count in it. It has the models that the study opened with."""
    rehearsal = copy_study(study, name or _rehearsal_name(study), user)
    rehearsal.rehearsal = True
    rehearsal.save(update_fields=["rehearsal"])
    change_status(rehearsal, Status.OPEN, user.username if user else COMMAND_LINE)
    for condition in () if study.is_draft else study.conditions.all():
        rehearsal.conditions.filter(name=condition.name).update(model=condition.model)
    return rehearsal


@transaction.atomic
def save_design(study: Study, design: Design, user: User | None = None) -> None:
    """Replace a draft's design, or correct that of a study which has been opened."""
    before = Study.lock(study.pk)
    design = with_codes(design, before.design)
    if before.is_draft:
        _store(study, design, user, before)
        _delete_previews(study)  # they were answers to another design
    else:
        corrections.correct(before, design, user.username if user else COMMAND_LINE)
        study.document, study.design = before.document, before.design


@transaction.atomic
def delete_study(study: Study) -> None:
    if not (Study.lock(study.pk).is_draft or study.rehearsal):
        raise InputError("Only a draft or a rehearsal can be deleted. Close this study instead.")
    if later := Study.objects.filter(excluded_studies=study).first():
        raise InputError(f"The study {later.name} refers to this one, so it cannot be deleted.")
    _delete_previews(study)
    Learner.objects.filter(participant__study=study).delete()
    study.delete()
    study.cohort.delete()
    delete_orphaned_decks()


@transaction.atomic
def change_status(study: Study, status: str, actor: str, user: User | None = None) -> None:
    current = Study.lock(study.pk)
    if status != current.status:
        if status not in _NEXT[current.status]:
            raise InputError(f"This study is {current.status}, and cannot become {status[:20]}.")
        if current.is_draft:
            _recheck_fits(current, user)
            prepare_conditions(current)
            current.opened_at = timezone.now()
            current.revisions.all().delete()
        if status == Status.OPEN and (found := faults(current)):
            raise InputError(" ".join(each.text for each in found))
        current.status = status
        current.closed_at = timezone.now() if status == Status.CLOSED else None
        current.save()
        AuditRecord.objects.create(actor=actor, action=status, cohort=current.cohort)
    study.refresh_from_db()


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


def _rehearsal_name(study: Study) -> str:
    stem = f"{study.name[: LONGEST_NAME - 15].strip()} rehearsal"
    taken = set(Study.objects.filter(name__startswith=stem).values_list("name", flat=True))
    return next(name for name in chain([stem], (f"{stem} {n}" for n in count(2))) if name not in taken)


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
        _check_fits(design, [user], trusted.design if trusted else None)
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


def _recheck_fits(study: Study, user: User | None) -> None:
    """Whoever chose a fit may since have left the study that it was made from."""
    if user:
        _check_fits(study.design, [user, *study.cohort.members.filter(is_active=True)])


def _check_fits(design: Design, users: list[User], trusted: Design | None = None) -> None:
    for number in _fits_named(design) - (_fits_named(trusted) if trusted else set()):
        if not any(visible_fits(user).filter(pk=number).exists() for user in users):
            raise InputError(f"There is no finished fit {number} for the planner to use.")


def _fits_named(design: Design) -> set[int]:
    protocols = (Protocol.parse(each.protocol) for each in design.conditions)
    return {Planner.read_settings(each).fit for each in protocols if each.policy == "planner"} - {0}


def _delete_previews(study: Study) -> None:
    Learner.objects.filter(participant__study=study, participant__preview=True).delete()
    Learner.objects.filter(sessions__cohort=study.cohort, sessions__preview=True).delete()  # of single blocks
