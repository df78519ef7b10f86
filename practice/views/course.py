"""A course's page, its parts, and starting a sitting."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from cards.errors import InputError
from cards.text import normalise, without_accents
from practice.courses import Course
from practice.forms import StyleForm
from practice.parts import Part, offered
from practice.parts.choosing import MISTAKES, choice_of, choices_of, label_of, narrowed, why_empty
from practice.parts.offers import IN_ORDER, all_offered
from practice.starting import start_sitting
from practice.styles import Style
from practice.views.learning import find_course, learner_page, set_target, target_form
from students.learners import own_learner
from students.rates import limit_starts

# Both were chosen by judgement.
MOST_SHOWN = 24  # parts of one group, on the course's page
PARTS_PER_PAGE = 60


class RangeForm(forms.Form):
    first = forms.IntegerField(min_value=1, max_value=10**6)
    last = forms.IntegerField(min_value=1, max_value=10**6)


@learner_page
def course(request: HttpRequest, name: str) -> HttpResponse:
    found = find_course(request, name, request.GET.get("direction"))
    left = found.resumable
    left_part = left.setup.plan.part if left else ""
    context = {
        "course": found,
        "form": StyleForm(initial=found.style._asdict()),
        "mistakes": choice_of(found, MISTAKES),
        "groups": [(group, choices_of(found, group.offers)) for group in offered(found.deck, MOST_SHOWN)],
        "in_order": IN_ORDER,
        "unfinished_part": left_part and label_of(left_part),
    }
    return render(request, "practice/course.html", context)


@learner_page
@require_GET
def parts(request: HttpRequest, name: str) -> HttpResponse:
    """All of one group, for a deck that has too many for its own page."""
    found = find_course(request, name, request.GET.get("direction"))
    group = next((each for each in all_offered(found.deck) if each.name == request.GET.get("group")), None)
    sought = _plain(request.GET.get("q", "")[:200])
    offers = [offer for offer in group.offers if sought in _plain(offer.label)] if group else []
    page = Paginator(offers, PARTS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"course": found, "group": group, "page": page, "choices": choices_of(found, page)}
    return render(request, "practice/parts/group.html", context)


def _plain(text: str) -> str:
    return without_accents(normalise(text.replace("_", " ")))


@learner_page
@require_POST
def start(request: HttpRequest, name: str) -> HttpResponse:
    limit_starts(request)
    whole = find_course(request, name, request.POST.get("direction"))
    style = _style(request, whole)
    wanted = target_form(request) if "target" in request.POST else None
    found = narrowed(whole, _part(request, whole))
    if found.part and not found.unfinished and (why := why_empty(found)):
        messages.info(request, why)
        return redirect(whole)
    found.learner = own_learner(request)
    if wanted and wanted.has_changed():
        set_target(found.learner, wanted)
    return redirect(start_sitting(found, style))


def _style(request: HttpRequest, course: Course) -> Style:
    if "policy" not in request.POST:
        return course.style
    form = StyleForm(request.POST)
    if not form.is_valid():
        raise InputError("That way of picking cards is not offered here.")
    return Style(**form.cleaned_data)


def _part(request: HttpRequest, course: Course) -> str:
    if "first" not in request.POST:
        return request.POST.get("part", "")
    form = RangeForm(request.POST)
    if not form.is_valid():
        raise InputError("A range is two whole numbers, such as 21 and 40.")
    first, last = sorted(form.cleaned_data.values())
    end = len(course.deck.position_of)  # so that the label names no item that the deck lacks
    return Part.of_range(first, last if first > end else min(last, end)).value
