"""A study's Prolific tab. It shows the last reading, and calls nothing."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from jobs.worker import live_workers
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.enrolment.visits import State
from studies.models import Study
from studies.prolific import drafts, following, paying, reconciling, review, tasks
from studies.prolific.acting import Agent, why_not
from studies.prolific.tokens import stored_token
from studies.prolific.views.base import with_own_token
from studies.results.attendance import register

SHOWN = 100  # of each kind of disagreement
_OUTCOME_SHOWN_FOR = timedelta(days=1)


@staff_required
@never_cache
def show(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    context: dict[str, Any] = {"study": study, "refusal": why_not(study)}
    if not context["refusal"]:
        lately = timezone.now() - _OUTCOME_SHOWN_FOR
        job = tasks.errands(study).filter(owner=request.user, created_at__gt=lately).last()
        context |= _postings(study) | _submissions(study) | _bonuses(study)
        context |= {
            "has_token": bool(stored_token(request.user)),
            "job": job,
            "no_worker": job and job.is_pending and not live_workers().filter(queue=job.queue).exists(),
        }
    return render(request, "prolific/study.html", context)


@require_POST
@with_own_token
def check(request: UserRequest, agent: Agent) -> str:
    tasks.start(tasks.CHECK, agent.study, request.user)
    return ""


@require_POST
@with_own_token
def ask_for_returns(request: UserRequest, agent: Agent) -> str:
    following.follow(agent)
    return f"Asked to return the study: {review.ask_for_returns(agent):,}."


def _postings(study: Study) -> dict[str, Any]:
    postings = list(study.postings.select_related("follower"))
    taken = {each.visit for each in postings if each.is_live or each.is_draft}
    later = [name for name in drafts.later_visits(study) if name not in taken]
    people = register(study) if later else {}
    return {
        "postings": [
            (each, drafts.warnings(each), tasks.can_follow(each.follower, study)) for each in postings
        ],
        "may_recruit": "" not in taken and study.status != Study.Status.CLOSED,
        "visits": [(name, len(people[name][State.DUE])) for name in later],
    }


def _submissions(study: Study) -> dict[str, Any]:
    found = review.cases(study)
    return {
        "ready": len(found[review.Match.READY]),
        "wrong_codes": len(found[review.Match.WRONG_CODE]),
        "returnable": len(review.returnable(found)),
        "disagreements": [
            (match, len(found[match]), found[match][:SHOWN])
            for match in review.Match
            if found[match] and match != review.Match.READY
        ],
        "was_read": study.postings.exclude(counts={}).exists() or any(found.values()),
    }


def _bonuses(study: Study) -> dict[str, Any]:
    if not study.design.offers_bonus:
        return {}
    transfers = study.payment_batches.exclude(transfer="")
    return {
        "plan": paying.plan(study),
        "transfers": [(each, reconciling.may_release(each)) for each in transfers],
    }
