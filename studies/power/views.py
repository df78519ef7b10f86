import math
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cards.errors import InputError
from jobs.models import Job
from jobs.queue import enqueue
from students.access import UserRequest, staff_required
from students.job_views import audiences
from studies.access import get_study, visible_studies
from studies.models import Study
from studies.power import tasks
from studies.power.needs import ASSUMPTIONS, Aims, AimsForm, needs
from studies.power.simulating import Pilot, Simulated, fingerprint, plan_to_simulate

audiences[tasks.NAME] = lambda user, job: visible_studies(user).filter(pk=job.payload["study"]).exists()


@staff_required
def power(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    try:
        plan_to_simulate(study)
    except InputError as refusal:
        return render(request, "power/study.html", {"study": study, "refusal": refusal})
    if request.method == "POST":
        with transaction.atomic():
            if not _job_of(Study.lock(pk)):  # under the lock, so that a double click queues one
                enqueue(tasks.NAME, {"study": pk, "conditions": fingerprint(study)}, owner=request.user)
        return redirect("power:study", pk)

    job, form = _job_of(study), AimsForm(Aims()._asdict() | request.GET.dict())
    context: dict[str, Any] = {"study": study, "job": job, "form": form, "assumptions": ASSUMPTIONS}
    if job and job.status == Job.Status.DONE and job.result:
        conditions = [Simulated(*row) for row in job.result[0]]
        pilots = context["pilots"] = [Pilot(*row) for row in job.result[1]]
        context["conditions"] = [
            (each, 1.96 * each.deviation / math.sqrt(each.learners)) for each in conditions
        ]
        context["needs"] = needs(pilots, Aims(**form.cleaned_data)) if form.is_valid() else []
    return render(request, "power/study.html", context)


def _job_of(study: Study) -> Job | None:
    """The latest simulation, unless the design has changed since."""
    job = Job.objects.filter(task=tasks.NAME, payload__study=study.pk).order_by("pk").last()
    return job if job and job.payload["conditions"] == fingerprint(study) else None
