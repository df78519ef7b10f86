from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from students.access import UserRequest, staff_required
from students.counting import counted_sessions
from synonyms import curves
from synonyms.views.scope import Scope


@staff_required
def show(request: UserRequest) -> HttpResponse:
    scope, word = Scope.of(request), request.GET.get("word", "")
    sessions = counted_sessions(scope.sessions).filter(pk__in=scope.responses.values("session"))
    points = [point for point in curves.points(sessions) if word in ("", point.word)]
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
