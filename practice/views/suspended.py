"""A course's cards that are suspended or marked as known, and changing which are."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from cards.pages.common import ITEMS_PER_PAGE
from cards.rates import limit
from practice.suspensions import suspend
from practice.views.learning import find_course, learner_page
from students.asides import bring_back

_A_MINUTE = 120  # suspensions; chosen by judgement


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
    if course.learner and (item := course.deck.position_of.get(request.POST.get("suspend", ""))) is not None:
        limit(f"suspend:{course.learner.pk}", _A_MINUTE, "That is a great many cards. Wait a minute.")
        suspend(course.learner, course.stored, course.direction, item)
        return redirect(_back(request) or course)
    ticked = set(map(course.deck.position_of.get, request.POST.getlist("item")))
    chosen = set_aside if "all" in request.POST else set_aside.intersection(ticked)
    if course.learner and chosen:
        bring_back(course.learner, course.stored, course.direction, chosen)
    if back := _back(request):  # that page shows how the card stands
        return redirect(back)
    if chosen:
        messages.success(request, f"{len(chosen):,} {'card is' if len(chosen) == 1 else 'cards are'} back.")
    elif set_aside:
        messages.info(request, "Tick the cards to bring back.")
    return redirect(course if chosen == set_aside else request.get_full_path())


def _back(request: HttpRequest) -> str:
    address = request.POST.get("next", "")
    return address if address.startswith("/") and url_has_allowed_host_and_scheme(address, None) else ""
