"""A course's cards that are suspended or marked as known, and bringing them back."""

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
    set_aside = frozenset(course.set_aside)
    if request.method != "POST":
        page = Paginator(sorted(set_aside), ITEMS_PER_PAGE).get_page(request.GET.get("page"))
        ends = {item: end for item, end in course.schedule.resting.items() if item not in course.suspended}
        rows = [
            (course.deck.items[item], item in ends and course.calendar.days_between(course.now, ends[item]))
            for item in page
        ]
        return render(request, "practice/suspended.html", {"course": course, "page": page, "rows": rows})
    ticked = set(map(course.deck.position_of.get, request.POST.getlist("item")))
    chosen = set_aside if "all" in request.POST else set_aside.intersection(ticked)
    if course.learner and chosen:
        bring_back(course.learner, course.stored, course.direction, chosen)
        messages.success(request, f"{len(chosen):,} {'card is' if len(chosen) == 1 else 'cards are'} back.")
    elif set_aside:
        messages.info(request, "Tick the cards to bring back.")
    return redirect(course if chosen == set_aside else request.get_full_path())
