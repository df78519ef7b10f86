"""A course's suspended cards, and bringing them back."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from cards.pages.common import ITEMS_PER_PAGE
from practice.views.learning import find_course, learner_page
from students.asides import bring_back


@learner_page
def suspended(request: HttpRequest, name: str) -> HttpResponse:
    course = find_course(request, name, request.GET.get("direction"))
    if request.method != "POST":
        items = [course.deck.items[position] for position in sorted(course.suspended)]
        page = Paginator(items, ITEMS_PER_PAGE).get_page(request.GET.get("page"))
        return render(request, "practice/suspended.html", {"course": course, "page": page})
    ticked = set(map(course.deck.position_of.get, request.POST.getlist("item")))
    chosen = course.suspended if "all" in request.POST else course.suspended.intersection(ticked)
    if course.learner and chosen:
        bring_back(course.learner, course.stored, course.direction, chosen)
        messages.success(request, f"{len(chosen):,} {'card is' if len(chosen) == 1 else 'cards are'} back.")
    elif course.suspended:
        messages.info(request, "Tick the cards to bring back.")
    return redirect(course if chosen == course.suspended else request.get_full_path())
