"""The list of studies, and a study's front page with its link and its switches."""

from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies.access import get_study, visible_studies
from studies.design import lifecycle
from studies.design.faults import faults
from studies.enrolment import places
from studies.links import recruiting_link
from studies.models import Participant
from studies.pages import rehearsing
from studies.pages.forms import NameForm
from studies.pages.handbacks import handbacks
from studies.pages.replies import reporting
from studies.pages.starting import NewStudyForm
from studies.results.progress import progress
from studies.results.samples import Sample, members
from studies.schema import MOST_PLACES

_SWITCHED = {
    "open": "The study is open, and its design is frozen.",
    "paused": "The study is paused. Those who have a place can still finish.",
    "closed": "The study is closed. Those who have a place can still finish.",
}


@staff_required
def index(request: UserRequest) -> HttpResponse:
    studies = visible_studies(request.user).order_by("-pk")
    people = members(Participant.objects.filter(study__in=studies), Sample.COUNTED)
    counted = dict(people.values_list("study").annotate(Count("pk")))
    rows = [(study, counted.get(study.pk, 0)) for study in studies]
    return render(request, "studies/list.html", {"studies": rows})


@staff_required
def new(request: UserRequest) -> HttpResponse:
    form = NewStudyForm(request.POST, request.FILES) if request.method == "POST" else NewStudyForm()
    if form.is_valid():
        try:
            return redirect(lifecycle.create_study(form.cleaned_data["name"], form.design(), request.user))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "studies/new.html", {"form": form}, status=400 if form.errors else 200)


@staff_required
def copy(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    form = NameForm(
        request.POST if request.method == "POST" else None, initial={"name": f"{study.name} copy"}
    )
    if form.is_valid():
        try:
            return redirect(lifecycle.copy_study(study, form.cleaned_data["name"], request.user))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"form": form, "source": study}
    return render(request, "studies/new.html", context, status=400 if form.errors else 200)


@staff_required
def detail(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    recruiter = study.design.recruiter
    context = {
        "study": study,
        "recruiter": recruiter,
        "bots_link": site + study.join_path,
        "link": recruiting_link(study, site),
        "is_local": urlsplit(site).hostname in ("localhost", "127.0.0.1", "::1"),
        "handbacks": handbacks(study),
        "id_parameter": recruiter.id_parameter or recruiter.preset.person,
        "tally": progress(study),
        "has_synonyms": study.conditions.filter(protocol__policy="synonyms").exists(),
        "faults": faults(study),
        "members": study.cohort.members.order_by("username"),
        **(rehearsing.panel(study) if study.rehearsal else {}),
    }
    return render(request, "studies/detail.html", context)


@staff_required
@require_POST
def switch(request: UserRequest, pk: int) -> HttpResponse:
    study, status = get_study(request.user, pk), request.POST.get("status", "")
    with reporting(request, _SWITCHED.get(status, "Nothing changed.")):
        lifecycle.change_status(study, status, request.user.username, request.user)
    return redirect(study)


@staff_required
@require_POST
def quotas(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    field = forms.IntegerField(min_value=0, max_value=MOST_PLACES, required=False)
    with reporting(request, "The places were changed."):
        try:
            wanted = {
                each.name: field.clean(request.POST.get(f"quota-{each.pk}")) or 0
                for each in study.conditions.all()
                # What is left alone stays as it is now, whatever an older tab shows.
                if request.POST.get(f"quota-{each.pk}", "") != request.POST.get(f"shown-{each.pk}")
            }
        except forms.ValidationError as error:
            raise InputError(error.messages[0]) from None
        places.set_quotas(study, wanted, request.user.username)
    return redirect(study)


@staff_required
@require_POST
def share(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    change = lifecycle.unshare if "remove" in request.POST else lifecycle.share
    username = request.POST.get("username", "").replace("\0", "").strip()[:150]
    with reporting(request, "The study's experimenters were changed."):
        change(study, username, request.user.username)
    return redirect(study if visible_studies(request.user).filter(pk=pk).exists() else "studies:list")


@staff_required
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    with reporting(request, f"The {'rehearsal' if study.rehearsal else 'draft'} was deleted."):
        lifecycle.delete_study(study)
    return redirect("studies:list")
