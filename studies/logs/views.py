from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cards.errors import InputError
from knowledge.models import Fit
from students.access import UserRequest, sessions_in, staff_required, visible_cohorts, visible_sessions
from students.logs.cells import LONGEST_LABEL
from students.logs.forms import ImportForm
from students.models import Cohort
from studies.logs.forms import TableForm
from studies.logs.imports import delete_import, extent, rename_import, studies_planning_with

COHORTS_PER_PAGE = 25


class RenameImportForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_LABEL)


@staff_required
def logs(request: UserRequest) -> HttpResponse:
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = ImportForm(request.user, *posted)
    if form.is_valid():
        try:
            outcome = form.save()
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, str(outcome))
            for warning in outcome.warnings:
                messages.warning(request, warning)
            return redirect("logs:list")

    cohorts = Paginator(visible_cohorts(request.user).order_by("-pk"), COHORTS_PER_PAGE)
    page = cohorts.get_page(request.GET.get("page"))
    context = {
        "form": form,
        "cohorts": page,
        "rows": [(cohort, extent(sessions_in([cohort]))) for cohort in page],
        "guests": extent(visible_sessions(request.user).filter(cohort=None)),
    }
    return render(request, "logs/list.html", context, status=400 if form.errors else 200)


@staff_required
def table(request: UserRequest) -> HttpResponse:
    """With htmx only the preview is replaced, so the files stay chosen."""
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form, is_part = TableForm(request.user, *posted), "HX-Request" in request.headers
    context: dict[str, object] = {"form": form}
    try:
        if form.is_valid() and "save" in request.POST:
            outcome = form.save()
            messages.success(request, str(outcome))
            for warning in outcome.warnings:
                messages.warning(request, warning)
            listing = reverse("logs:list")
            return HttpResponse(headers={"HX-Redirect": listing}) if is_part else redirect(listing)
        if form.is_valid():
            context["table"] = form.read()
    except InputError as error:
        form.add_error(None, str(error))
    if is_part:
        return render(request, "logs/_table.html", context)
    return render(request, "logs/table.html", context, status=400 if form.errors else 200)


@staff_required
def imported(request: UserRequest, pk: int) -> HttpResponse:
    cohort = _own_import(request, pk)
    form = RenameImportForm(request.POST if request.method == "POST" else None, initial={"name": cohort.name})
    if form.is_valid():
        rename_import(cohort, form.cleaned_data["name"], request.user.get_username())
        messages.success(request, f"The log is named “{form.cleaned_data['name']}”.")
        return redirect("logs:list")
    context = {
        "cohort": cohort,
        "form": form,
        "fits": Fit.objects.filter(cohorts=cohort).count(),
        "is_in_use": studies_planning_with(cohort).exists(),
        **extent(cohort.sessions.all()),
    }
    return render(request, "logs/imported.html", context, status=400 if form.errors else 200)


@staff_required
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    cohort = _own_import(request, pk)
    delete_import(cohort, request.user.get_username())
    messages.success(request, f"“{cohort.name}” is deleted.")
    return redirect("logs:list")


def _own_import(request: UserRequest, pk: int) -> Cohort:
    return get_object_or_404(visible_cohorts(request.user), pk=pk, kind=Cohort.Kind.IMPORT)
