"""An import that a worker is doing, and what came of it."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from cards.store import usable_decks
from jobs.models import Job
from practice.courses import courses_of
from practice.imports.job import TASK, discard_upload, imports_of
from students import job_views
from students.access import UserRequest
from students.learners import find_learner

job_views.for_any_owner.add(TASK)


@login_required
@never_cache
def import_job(request: UserRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(imports_of(request.user), pk=job_id)
    context: dict[str, object] = {"job": job}
    if job.status == Job.Status.DONE and job.result:
        discard_upload(job)
        decks = usable_decks(request.user).filter(name=job.result["deck"])
        context |= {
            "stored": decks.first(),
            "courses": courses_of(find_learner(request), decks, timezone.now()),
        }
    return render(request, "practice/import.html", context)
