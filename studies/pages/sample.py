"""Beside the outline: a sample participant's timeline and cards, and previews that have their past."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cards.cells import Cell
from cards.errors import InputError
from cards.steps import NO_ITEM
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.design import revising
from studies.design.previews import Stranger, start_preview
from studies.design.sampling import SampleCard, SampleVisit
from studies.models import Study
from studies.pages.lines import line_address

SHARES = (100, 90, 70, 50, 30, 0)  # percent right
USUAL_SHARE = 70  # so that criteria and drop rules show; chosen by judgement
MOST_SAMPLED = 20_000  # cards, which take some seconds
CARDS_A_PAGE = 40
_MOST_CELLS = 200  # in a menu
_EXCERPT = 60  # characters of a page's text


class Stop(NamedTuple):
    """One occasion on the timeline.

    Attributes:
        name, visit: Its own name, and its visit's id in the outline.
        day, window: When it opens, and for how many days.
        cards, minutes: How long it is.
        left, width: Where it is drawn, in percent.
    """

    name: str
    visit: str
    day: float
    window: float
    cards: int
    minutes: float
    left: float
    width: float

    @property
    def closes(self) -> float:
        return round(self.day + self.window, 1)


class Listed(NamedTuple):
    """A card: its `number`, its block's `heading`, its two sides, its `kind`, and whether it was `right`."""

    number: int
    heading: str
    prompt: Cell
    answer: Cell
    kind: str
    right: bool | None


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
    who, visits, left = _stranger(study, asked), [], MOST_SAMPLED
    for visit in who.visits(study):
        visits.append(visit)
        if (left := left - len(visit.cards)) < 0:
            break
    context = {"who": who, "number": who.number(study), "cells": _cells(study, who.condition)}
    if not visits:
        return context
    chosen = next((each for each in visits if each.occasion.name == asked.get("visit")), visits[0])
    page = Paginator(_first_attempts(chosen), CARDS_A_PAGE).get_page(asked.get("page"))
    ids = {each.name: each.id for each in revising.outline_of(study).root.lists["visits"]}
    timeline = list(_timeline(visits, ids))
    return context | {
        "timeline": timeline,
        "minutes": sum(round(each.minutes) for each in timeline),
        "unplayed": len(study.itinerary(who.condition).occasions) - len(visits),
        "has_stopped": visits[-1].play.run.stopped,
        "visit": chosen.occasion.name,
        "page": page,
        "cards": list(map(_listed, page)),
    }


def _first_attempts(visit: SampleVisit) -> list[SampleCard]:
    return [each for each in visit.cards if each.card.attempt == 1]


def _timeline(visits: list[SampleVisit], ids: Mapping[str, str]) -> Iterator[Stop]:
    span = max(each.day + each.occasion.visit.window_days for each in visits) or 1
    for each in visits:
        visit, cards = each.occasion.visit, sum(card.card.item != NO_ITEM for card in _first_attempts(each))
        minutes = sum(card.seconds for card in each.cards) / 60
        place = 100 * each.day / span, 100 * visit.window_days / span
        yield Stop(
            each.occasion.name, ids[visit.name], round(each.day, 1), visit.window_days, cards, minutes, *place
        )


def _listed(sample: SampleCard) -> Listed:
    card, scene, turn, _ = sample
    slot, is_page = scene.slot, card.item == NO_ITEM
    heading = slot.path + {0: ", filler", 1: ""}.get(slot.round, f", round {slot.round}")
    prompt = (
        Cell((scene.shown.prompt or slot.block.text)[:_EXCERPT]) if is_page else scene.shown.cell("prompt")
    )
    right = turn.outcome.is_right if turn.outcome.is_judged else None
    return Listed(card.number, heading, prompt, scene.shown.cell("answer"), card.kind.action, right)
