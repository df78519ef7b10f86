from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from cards.attempt import SYN
from students.access import UserRequest, staff_required
from students.counting import counted_sessions
from students.models import Event
from synonyms import curves
from synonyms.views.scope import Scope


@staff_required
def show(request: UserRequest) -> HttpResponse:
    scope, word = Scope.of(request), request.GET.get("word", "")
    events = Event.objects.filter(kind=SYN, session__in=counted_sessions(scope.sessions))
    points = list(curves.points(events.filter(prompt=word) if word else events))
    context = {
        "word": word,
        "responses": len(points),
        "learners": len({point.learner for point in points}),
        "levels": curves.levels_by_constraint(points),
        "states": curves.shares_by_state(points),
        "quiz": curves.quiz_by_constraint(points),
        "page": Paginator(curves.by_word(points), 100).get_page(request.GET.get("page")),
    }
    return render(request, "synonyms/curves.html", scope.context("curves") | context)
