"""The two requests behind `_job.html`."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from jobs.models import Job
from jobs.queue import retry
from jobs.worker import live_workers
from students.access import UserRequest

# By task: whether a user may see the page that shows this job. Any other job is its owner's alone.
audiences: dict[str, Callable[[User, Job], bool]] = {}
# The tasks whose owners need not be staff.
for_any_owner: set[str] = set()


def _job(request: UserRequest, job_id: int) -> Job:
    job, user = get_object_or_404(Job, pk=job_id), request.user
    if not (user.is_staff or job.task in for_any_owner):
        raise PermissionDenied
    may_see = audiences.get(job.task)
    if user.is_superuser or (may_see(user, job) if may_see else job.owner_id == user.pk):
        return job
    raise Http404("There is no such job.")


@login_required
def job_progress(request: UserRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    if not job.is_pending:
        return HttpResponseClientRefresh()
    return render(request, "_job.html", {"job": job, "no_worker": not live_workers().filter(queue=job.queue)})


@login_required
@require_POST
def retry_job(request: UserRequest, job_id: int) -> HttpResponse:
    retry(_job(request, job_id))
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "home")
