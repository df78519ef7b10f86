"""The pages that show and change a design."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cards import store
from cards.errors import InputError
from cards.protocol import PAPER, Protocol
from cards.settings import SettingError, fields_of
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.design import corrections, files, lifecycle
from studies.design.faults import faults
from studies.models import Condition, Study
from studies.pages.replies import attachment, reporting
from studies.pages.sections import SECTIONS, ListSection, Section
from studies.schema import Design


@staff_required
def show(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    conditions = [
        {"row": row, "design": design, "changes": _departures(row), "sample": _sample(row)}
        for row, design in zip(study.conditions.all(), study.design.conditions, strict=True)
    ]
    context = {
        "study": study,
        "design": study.design,
        "conditions": conditions,
        "faults": faults(study),
        "correctable": corrections.open_sections(study),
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
    entry = request.GET.get("name", "")
    if request.method != "POST":
        return _form_page(request, SECTIONS[key](study, request.user, key, entry, None))
    error = "Please look at the fields marked below."
    with transaction.atomic():
        # Read under the lock, so that two people editing different parts keep each other's changes.
        section = SECTIONS[key](Study.lock(pk), request.user, key, entry, request.POST)
        try:
            if _change(section, request.POST.get("action", "")):
                lifecycle.save_design(study, Design.parse(section.document), request.user)
                return _after_saving(request, study, section)
        except InputError as refusal:
            error = section.mark(refusal) if isinstance(refusal, SettingError) else str(refusal)
    return _form_page(request, section, error)


def _form_page(request: UserRequest, section: Section, error: str = "") -> HttpResponse:
    context = {"study": section.study, "section": section, "error": error}
    return render(request, section.template, context, status=400 if error else 200)


def _after_saving(request: UserRequest, study: Study, section: Section) -> HttpResponse:
    if not isinstance(section, ListSection) and any(each.section == section.key for each in faults(study)):
        messages.success(request, "Saved.")
        return redirect("studies:edit", study.pk, section.key)
    if study.is_draft:
        return redirect(f"{reverse('studies:design', args=[study.pk])}#{section.key}")
    messages.success(request, "Saved. It holds from now on, also for those who reopen their last page.")
    return redirect(study)


def _change(section: Section, action: str) -> bool:
    if isinstance(section, ListSection) and action == "remove":
        section.remove()
    elif isinstance(section, ListSection) and action == "up":
        section.move_up()
    elif all(form.is_valid() for form in section.forms.values() if form.is_bound):
        section.apply()
    else:
        return False
    return True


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
        lifecycle.save_design(study, files.from_toml(file, str(file.name)), request.user)
    return redirect("studies:design", pk)


def _departures(condition: Condition) -> list[tuple[str, object]]:
    """Where the protocol differs from the paper's."""
    paper, own = PAPER.to_json(), condition.protocol
    changed = [
        name for name in paper if name != "policy_settings" and own.get(name, paper[name]) != paper[name]
    ]
    plain = [(str(fields_of(Protocol)[name].title), own[name]) for name in changed]
    return plain + list(own["policy_settings"].items())


def _sample(condition: Condition) -> list[str]:
    return [item.prompt for item in store.load(condition.deck_version_id).items[:3]]
