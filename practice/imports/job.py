"""Saving what the import page previewed, in a worker."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.datastructures import MultiValueDict

from cards import store, uploads
from cards.content import checksum, to_content
from cards.errors import InputError
from cards.importing import Report
from cards.models import StoredDeck
from cards.pages.forms import BringForm
from cards.pages.proposing import Proposal, propose
from jobs.models import PENDING, Job
from jobs.pruning import KEPT_FOR
from jobs.queue import Run, enqueue
from practice.imports.reviews import bring_reviews, check_progress, prepare_courses
from students.models import Learner

TASK = "practice.import"
FORMAT = 1  # of its payload
_MOST_WAITING = 3  # for one account, since each holds a file; chosen by judgement
# Where each stage begins on the progress bar: about its share of the time in `dev.py bench anki`.
_STORING, _REVIEWS, _MODELLING = 0.2, 0.3, 0.55
_UPLOAD_KEPT = timedelta(days=1)


def imports_of(user: User) -> QuerySet[Job]:
    return Job.objects.filter(task=TASK, owner=user)


def start_import(user: User, form: BringForm, token: str, stored: StoredDeck | None) -> str:
    """`token` names the form's file among the uploads. Returns the address of the page that shows the job."""
    if imports_of(user).filter(status__in=PENDING).count() >= _MOST_WAITING:
        raise InputError(f"You have {_MOST_WAITING} imports under way. Save this one when one has ended.")
    payload = {
        "format": FORMAT,
        "upload": uploads.give_to_job(user.pk, token),
        "file": form.cleaned_data["file"].name,
        "form": {
            name: form.data[name].replace("\0", "") for name in form.data if name != "csrfmiddlewaretoken"
        },
        "deck": stored and stored.name,
    }
    job = enqueue(TASK, payload, owner=user)
    uploads.discard(user.pk, token)
    return reverse("practice:import", args=[job.pk])


def run_import(run: Run) -> dict[str, Any]:
    """Each step finds what an interrupted run had done of it."""
    job, payload = Job.objects.get(pk=run.job_id), run.payload
    if not (user := job.owner):
        raise InputError("The account was deleted.")
    run.report(0, "Reading the file")
    with uploads.open_kept(user.pk, payload["upload"]) as stream:
        form = BringForm(
            payload["form"], MultiValueDict({"file": [uploads.as_uploaded(stream, payload["file"])]})
        )
        if not form.is_valid():
            raise InputError("The site has changed since the preview. Bring the file again.")
        report = Report(payload["file"])
        proposal = propose(form, user, _deck_to_update(user, payload["deck"]), report)
    progress = check_progress(report.progress) if form.cleaned_data["history"] else None
    run.report(_STORING, "Storing the cards, pictures and sounds")
    stored = _made_earlier(job, proposal) or proposal.save(user, report)
    told = [proposal.summary]
    if progress:
        learner = Learner.objects.get_or_create(user=user)[0]
        step = (_MODELLING - _REVIEWS) / max(progress.answers, 1)
        run.report(_REVIEWS, "Storing your reviews")
        told.append(
            str(
                bring_reviews(
                    learner,
                    stored,
                    progress,
                    lambda done: run.report(run.progress + done * step, run.message),
                )
            )
        )
        run.report(_MODELLING, "Working out what you know")
        prepare_courses(learner, stored)
    return {"deck": stored.name, "told": told, "warnings": report.warnings}


def tidy_imports() -> None:
    """Not in the job itself, which may run again until it is marked as done."""
    done = Job.objects.filter(task=TASK, status=Job.Status.DONE)
    for job in done.filter(finished_at__gte=timezone.now() - _UPLOAD_KEPT):
        discard_upload(job)
    done.filter(finished_at__lt=timezone.now() - KEPT_FOR[Job.Status.DONE]).delete()
    uploads.sweep()


def discard_upload(job: Job) -> None:
    if job.owner_id:
        uploads.discard(job.owner_id, job.payload["upload"])


def _deck_to_update(user: User, name: str | None) -> StoredDeck | None:
    stored = StoredDeck.objects.filter(name=name).first() if name else None
    if name and not (stored and store.may_edit(user, stored)):
        raise InputError("The deck was deleted, or is no longer yours to change.")
    return stored


def _made_earlier(job: Job, proposal: Proposal) -> StoredDeck | None:
    """A new deck takes a free name, so a second run would make another."""
    if proposal.stored or job.runs < 2:
        return None
    same = checksum(to_content(proposal.deck))
    own = StoredDeck.objects.filter(owner=job.owner)
    return own.filter(versions__checksum=same, versions__created_at__gte=job.created_at).first()
