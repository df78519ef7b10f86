"""Rehearsing a study from its front page."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect

from cards.errors import InputError
from students.access import UserRequest, staff_required
from students.job_views import audiences
from studies.access import get_study, visible_studies
from studies.design import lifecycle
from studies.enrolment import places
from studies.models import Study
from studies.pages.replies import reporting
from studies.rehearsals import crowds, tasks

audiences[tasks.NAME] = lambda user, job: visible_studies(user).filter(code=job.payload["study"]).exists()


class CrowdForm(forms.Form):
    bots = forms.IntegerField(min_value=1, max_value=crowds.MOST_BOTS)
    drop_out = forms.IntegerField(label="Percent who drop out", min_value=0, max_value=100, initial=0)


@staff_required
def rehearse(request: UserRequest, pk: int) -> HttpResponse:
    """A study gets a rehearsal with the usual crowd, and a rehearsal gets the crowd that is asked for."""
    study = get_study(request.user, pk)
    if request.method != "POST":
        return redirect(study)
    with reporting(request, "The bots are on their way."):
        if study.rehearsal:
            tasks.send(study, _asked_for(study, CrowdForm(request.POST)), request.user)
        else:
            with transaction.atomic():
                rehearsal = lifecycle.rehearse_study(study, user=request.user)
                tasks.send(rehearsal, crowds.new_crowd(rehearsal), request.user)
            study = rehearsal
    return redirect(study)


def panel(study: Study) -> dict[str, Any]:
    """What `_rehearsal.html` needs."""
    form = CrowdForm(initial={"bots": crowds.usual_size(study)}, label_suffix="")
    return {
        "job": tasks.latest_job(study),
        "crowd_form": form,
        "has_room": bool(places.draw_condition(study)),
    }


def _asked_for(study: Study, form: CrowdForm) -> crowds.Crowd:
    if not form.is_valid():
        raise InputError(f"Send from 1 to {crowds.MOST_BOTS:,} bots, of whom 0 to 100 percent drop out.")
    return crowds.new_crowd(study, form.cleaned_data["bots"], form.cleaned_data["drop_out"] / 100)
