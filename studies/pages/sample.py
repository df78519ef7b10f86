"""Beside the outline: a sample participant's timeline and cards, and previews that have their past."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cards.errors import InputError
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.design import revising
from studies.design.previews import Stranger, start_preview
from studies.design.timeline import Stop, timeline_of
from studies.models import Study
from studies.pages.lines import line_address

SHARES = (100, 90, 70, 50, 30, 0)  # percent right
USUAL_SHARE = 70  # so that criteria and drop rules show; chosen by judgement
USUALLY_SAMPLED, MOST_SAMPLED = 2000, 20_000  # cards, which take about a second and about ten
CARDS_A_PAGE = 25
_MOST_CELLS = 200  # in a menu


class Drawn(NamedTuple):
    """A `stop`, its visit's `id` in the outline, and its `left` and `width` on the timeline in percent."""

    stop: Stop
    id: str
    left: float
    width: float


@staff_required
def show(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    context: dict[str, Any] = {"study": study, "shares": SHARES, "share": _share(request.GET)}
    context["condition"] = _condition(study, request.GET)
    try:
        context |= _sample(study, request.GET)
    except InputError:
        context["is_at_fault"] = True  # which the outline explains
    return render(request, "studies/outline/sample.html", context)


@staff_required
@require_POST
def preview(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    id, _, occasion = request.POST.get("preview", "").partition(" ")
    try:
        part = revising.outline_of(study).get(id)
        if part.key not in ("visits", "blocks"):
            raise InputError("Only a visit or a block has a preview.")
        visit, *path = (each.name for each in part.lineage)
        who = _stranger(study, request.POST)
        return redirect(start_preview(study, who, occasion or visit, path, line_address(study, part)))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("studies:design", pk)


def _share(asked: Mapping[str, Any]) -> int:
    return next((each for each in SHARES if str(each) == asked.get("right")), USUAL_SHARE)


def _condition(study: Study, asked: Mapping[str, Any]) -> str:
    names = [each.name for each in study.design.conditions]
    return next((name for name in names if name == asked.get("condition")), names[0])


def _cells(study: Study, condition: str) -> range:
    return range(min(study.itinerary(condition).cells, _MOST_CELLS))


def _stranger(study: Study, asked: Mapping[str, Any]) -> Stranger:
    """A choice that the design no longer has falls back on the first."""
    condition = _condition(study, asked)
    cell = next((each for each in _cells(study, condition) if str(each) == asked.get("cell")), 0)
    return Stranger(condition, cell, _share(asked) / 100)


def _sample(study: Study, asked: Mapping[str, Any]) -> dict[str, Any]:
    who, wants_all = _stranger(study, asked), bool(asked.get("all"))
    course = timeline_of(study, who, MOST_SAMPLED if wants_all else USUALLY_SAMPLED)
    context = {"who": who, "number": who.number(study), "cells": _cells(study, who.condition)}
    if not course.stops:
        return context
    chosen = next((each for each in course.stops if each.name == asked.get("visit")), course.stops[0])
    ids = {each.name: each.id for each in revising.outline_of(study).root.lists["visits"]}
    span = max(each.closes for each in course.stops) or 1
    return context | {
        "timeline": [
            Drawn(each, ids[each.visit], 100 * each.day / span, 100 * each.window / span)
            for each in course.stops
        ],
        "course": course,
        "wants_all": wants_all,
        "minutes": sum(round(each.minutes) for each in course.stops),
        "visit": chosen.name,
        "page": Paginator(chosen.listed, CARDS_A_PAGE).get_page(asked.get("page")),
    }
