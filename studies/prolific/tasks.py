"""What workers do. A job names a study and an account, and never holds a token."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cards.errors import InputError
from jobs.models import Job
from jobs.queue import LONG, Run, enqueue, hourly, task
from studies.access import visible_studies
from studies.models import Study
from studies.prolific import paying
from studies.prolific.acting import Agent, acting
from studies.prolific.following import follow, follow_and_invite
from studies.prolific.models import RECRUITING, Posting
from studies.prolific.reconciling import PATIENCE, under_way
from studies.prolific.tokens import stored_token

WATCH, CHECK, PAY = "prolific.watch", "prolific.check", "prolific.pay"
WATCH_SECONDS = 60  # while people are coming, or money is on its way. Otherwise hourly
AGREEMENT_LASTS = timedelta(hours=1)  # so that a job from a backup, or one that found no worker, pays nothing
_FOLLOWED_FOR = timedelta(days=30)  # after a study closes; Prolific approves what is left after three weeks


def watch_all() -> None:
    over = Q(status=Posting.Status.COMPLETED, study__closed_at__lt=timezone.now() - _FOLLOWED_FOR)
    for pk in set(Posting.objects.exclude(follower=None).exclude(over).values_list("study", flat=True)):
        watch_soon(pk)


hourly(watch_all)


@transaction.atomic
def watch_soon(study: int, delay: float = 0) -> None:
    Study.lock(study)
    waiting = Job.objects.filter(task=WATCH, status=Job.Status.QUEUED, payload__study=study)
    if not waiting.exists():
        enqueue(WATCH, {"study": study}, delay=delay)


@task(WATCH, queue=LONG)
def watch(run: Run) -> None:
    """Reads each posting with its follower's token. A fault is kept on the posting, for its page."""
    study = Study.objects.get(pk=run.payload["study"])
    is_followed = False
    for user, own in groupby(study.postings.order_by("follower", "pk"), lambda each: each.follower):
        if can_follow(user, study):
            is_followed = True
            with suppress(InputError), acting(study, user) as agent:
                follow_and_invite(agent, list(own))
    is_paying = under_way(study).filter(created_at__gt=timezone.now() - PATIENCE).exists()
    postings = study.postings.all()
    is_busy = any(each.status in RECRUITING or each.counts.get("ACTIVE") for each in postings)
    if is_followed and (is_paying or is_busy):
        watch_soon(study.pk, WATCH_SECONDS)


def can_follow(user: User | None, study: Study) -> bool:
    return bool(user and stored_token(user) and visible_studies(user).filter(pk=study.pk).exists())


def errands(study: Study) -> QuerySet[Job]:
    return Job.objects.filter(task__in=(CHECK, PAY), payload__study=study.pk).order_by("pk")


@transaction.atomic
def start(name: str, study: Study, user: User, **payload: Any) -> None:
    """A second press, while the first still waits, adds nothing."""
    Study.lock(study.pk)
    payload["study"] = study.pk
    waiting = errands(study).filter(task=name, owner=user, status=Job.Status.QUEUED)
    if all(each.payload != payload for each in waiting):
        enqueue(name, payload, owner=user)


@task(CHECK, queue=LONG)
def check(run: Run) -> dict[str, Any]:
    return _errand(run, _check)


@task(PAY, queue=LONG)
def pay(run: Run) -> dict[str, Any]:
    """Run again, it finds in the ledger whatever it had sent."""
    return _errand(run, _pay)


def _errand(run: Run, work: Callable[[Agent, Job], Iterable[str]]) -> dict[str, Any]:
    """With the token of whoever asked. A refusal is a result and no failure, so nobody else can retry it."""
    job, lines, fault = Job.objects.get(pk=run.job_id), [], ""
    study = Study.objects.get(pk=run.payload["study"])
    try:
        if not can_follow(job.owner, study):
            raise InputError("Whoever asked for this no longer has a token, or no longer shares the study.")
        with acting(study, job.owner) as agent:
            for line in work(agent, job):
                lines.append(line)
                run.report(0.5, line)
    except InputError as error:
        fault = str(error)
    watch_soon(study.pk, WATCH_SECONDS)
    return {"lines": lines, "fault": fault}


def _check(agent: Agent, job: Job) -> list[str]:
    follow_and_invite(agent, thorough=True)
    for posting in agent.study.postings.all():
        if not can_follow(posting.follower, agent.study):
            agent.study.postings.filter(pk=posting.pk).update(follower=agent.user)
    return []


def _pay(agent: Agent, job: Job) -> Iterator[str]:
    if timezone.now() - job.created_at > AGREEMENT_LASTS:
        raise InputError("This payment was asked for over an hour ago, so it was stopped. Ask again.")
    follow(agent, thorough=True)
    lines = paying.pay(agent, job.payload["agreed"], without_idle=job.payload["without_idle"])
    yield next(lines, "None of those bonuses was still due.")
    yield from lines
