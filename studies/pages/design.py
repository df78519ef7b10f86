"""The pages that show and change a design."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cards.errors import InputError
from cards.settings import SettingError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.design import corrections, files, revising
from studies.design.faults import faults
from studies.design.outline import Outline
from studies.models import Study
from studies.pages.lines import outline_lines
from studies.pages.replies import attachment, reporting
from studies.pages.sections import SECTIONS, Section


@staff_required
def show(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    context = {
        "study": study,
        "design": study.design,
        "outline": outline_lines(study, revising.outline_of(study)),
        "last_change": revising.last_change(study),
        # A draft's take a while to find, so the page asks for them afterwards.
        "faults": [] if study.is_draft else faults(study),
        "correctable": set() if study.is_draft else corrections.open_sections(study),
    }
    return render(request, "studies/design.html", context)


@staff_required
def edit(request: UserRequest, pk: int, key: str) -> HttpResponse:
    study = get_study(request.user, pk)
    if key not in SECTIONS:
        raise Http404("A design has no such part.")
    if not (study.is_draft or key in corrections.open_sections(study)):
        messages.error(request, corrections.FROZEN)
        return redirect("studies:design", pk)
    data = request.POST if request.method == "POST" else None
    return form_view(
        request, study, partial(SECTIONS[key], user=request.user, key=key, data=data), _after_saving
    )


def form_view(
    request: UserRequest,
    study: Study,
    make: Callable[[Study, Outline], Section],
    after_saving: Callable[[UserRequest, Section], HttpResponse],
) -> HttpResponse:
    """Show a section, or save what was posted to it."""
    if request.method != "POST":
        return _form_page(request, make(study, revising.outline_of(study)))
    with transaction.atomic():
        # Read under the lock, so that two people editing different parts keep each other's changes.
        study = Study.lock(study.pk)
        section = make(study, revising.outline_of(study))
        error = _save(section)
    if error:
        section.study = get_study(request.user, study.pk)  # without the change that was refused
        return _form_page(request, section, error)
    return after_saving(request, section)


def _save(section: Section) -> str:
    """Returns why not."""
    if not all(form.is_valid() for form in section.forms.values() if form.is_bound):
        return "Please look at the fields marked below."
    try:
        section.apply()
        revising.save(section.study, section.outline, section.summary, section.user)
    except InputError as refusal:
        return section.mark(refusal) if isinstance(refusal, SettingError) else str(refusal)
    return ""


def _form_page(request: UserRequest, section: Section, error: str = "") -> HttpResponse:
    context = {"study": section.study, "section": section, "error": error}
    return render(request, section.template, context, status=400 if error else 200)


def _after_saving(request: UserRequest, section: Section) -> HttpResponse:
    study = section.study
    if section.faults:
        messages.success(request, "Saved.")
        return redirect("studies:edit", study.pk, section.key)
    if study.is_draft:
        return redirect(f"{reverse('studies:design', args=[study.pk])}#{section.key}")
    messages.success(request, "Saved. It holds from now on, also for those who reopen their last page.")
    return redirect(study)


@staff_required
def download(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    return attachment(files.to_toml(study.design), study, "design.toml", "application/toml")


@staff_required
@require_POST
def upload(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    with reporting(request, "The design was replaced." if study.is_draft else "The design was corrected."):
        if "file" not in request.FILES:
            raise InputError("Choose a design file first.")
        file = request.FILES.getlist("file")[0]
        design = files.from_toml(file, str(file.name))
        with transaction.atomic():
            study = Study.lock(pk)
            outline = revising.outline_of(study, design)
            revising.save(study, outline, "Replaced the design from a file.", request.user)
    return redirect("studies:design", pk)
