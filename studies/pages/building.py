"""Changing the outline: its parts' pages, its buttons, undo, and the faults that stand beside its lines."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cards.errors import InputError
from cards.settings import SettingError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.design import arranging, corrections, revising
from studies.design.faults import faults
from studies.design.outline import Outline
from studies.models import Study
from studies.pages import blocks, parts
from studies.pages.conditions import ConditionSection
from studies.pages.design import form_view
from studies.pages.lines import kind_of, line_address, part_address
from studies.pages.sections import Section

PARTS: dict[str, type[parts.PartSection]] = {
    "visits": parts.VisitSection,
    "cards": blocks.CardsSection,
    "group": blocks.GroupSection,
    "policy": blocks.PolicySection,
    "page": blocks.PageSection,
    "survey": parts.SurveySection,
    "also": blocks.SelectionSection,
    "questions": parts.QuestionSection,
    "trials": parts.TrialSection,
    "steps": parts.StepSection,
    "within": parts.FactorSection,
    "conditions": ConditionSection,
    "screening": parts.ScreeningSection,
    "closing": parts.ClosingSection,
}


@staff_required
def edit_part(request: UserRequest, pk: int, key: str) -> HttpResponse:
    study, data = get_study(request.user, pk), request.POST if request.method == "POST" else None
    if key not in PARTS:
        raise Http404("A design has no such part.")

    def make(study: Study, outline: Outline) -> Section:
        part = outline.find(request.GET.get("part", ""))
        if (kind := kind_of(part) if part else key) not in PARTS:
            raise Http404("A design has no such part.")
        return PARTS[kind](study, outline, request.user, kind, data, request.GET)

    return form_view(request, study, make, _to_its_line)


def _to_its_line(request: UserRequest, section: Section) -> HttpResponse:
    assert isinstance(section, parts.PartSection) and section.part
    return redirect(line_address(section.study, section.part))


@staff_required
@require_POST
def arrange(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    verb, part, target, *_ = [*request.POST.get("move", "").split(), "", "", ""]
    try:
        with transaction.atomic():
            outline = revising.outline_of(study := _locked_draft(pk))
            done = arranging.arrange(
                outline, verb, outline.get(part), outline.get(target) if target else None
            )
            revising.save(study, outline, done.summary, request.user)
    except InputError as error:
        messages.error(request, error.cause if isinstance(error, SettingError) else str(error))
        return redirect("studies:design", pk)
    return redirect((part_address if verb == "wrap" else line_address)(study, done.part))


@staff_required
@require_POST
def undo(request: UserRequest, pk: int) -> HttpResponse:
    get_study(request.user, pk)
    try:
        with transaction.atomic():
            summary = revising.undo(_locked_draft(pk), request.POST.get("revision", ""), request.user)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"Undone: {summary}")
    return redirect("studies:design", pk)


@staff_required
def show_faults(request: UserRequest, pk: int) -> HttpResponse:
    """All of them, or those of one part for its own page."""
    study = get_study(request.user, pk)
    outline = revising.outline_of(study)
    placed = [(fault, outline.at(fault.place)) for fault in faults(study)]
    if "part" in request.GET:
        own = [fault for fault, part in placed if part.id == request.GET["part"]]
        return render(request, "studies/_faults.html", {"study": study, "faults": own, "here": True})
    by_line: dict[str, list[str]] = {}
    for fault, part in placed:
        if part.parent:
            by_line.setdefault(part.id, []).append(fault.text)
    listed = [
        fault._asdict() | {"address": part_address(study, part) if part.parent else ""}
        for fault, part in placed
    ]
    return render(
        request, "studies/outline/faults.html", {"study": study, "faults": listed, "by_line": by_line}
    )


def _locked_draft(pk: int) -> Study:
    if not (study := Study.lock(pk)).is_draft:
        raise InputError(corrections.FROZEN)
    return study
