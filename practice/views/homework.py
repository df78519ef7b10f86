"""A pupil's homework."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from practice.assignments.sittings import go_on, homework_after, homework_of, still_owed
from practice.courses import course_of
from practice.models import Assignment
from practice.views.ending import render_ending
from students.access import UserRequest
from students.learners import find_learner
from students.models import Session
from students.rates import limit_starts


@login_required
@never_cache
@require_safe
def listing(request: UserRequest) -> HttpResponse:
    found = homework_of(find_learner(request), timezone.now())
    context = {
        "groups": {
            "To do": still_owed(found),
            "From before you joined": [each for each in found if each.is_excused and not each.finished_at],
            "Finished": [each for each in reversed(found) if each.finished_at],
        },
        "has_any": bool(found),
    }
    return render(request, "practice/homework/listing.html", context)


@login_required
@require_POST
def start(request: UserRequest, number: int) -> HttpResponse:
    limit_starts(request)
    learner = find_learner(request)
    assignment = Assignment.objects.filter(pk=number).first()
    seat = learner and assignment and learner.memberships.filter(classroom=assignment.classroom_id).first()
    if not (seat and assignment):
        context = {"title": "No such homework", "message": "That homework is no longer set for you."}
        return render(request, "problem.html", context, status=404)
    if session := go_on(assignment, seat, timezone.now()):
        return redirect(session)
    messages.info(request, f"You have already finished “{assignment}”.")
    return redirect("practice:homework")


def ending(request: HttpRequest, session: Session) -> HttpResponse | None:
    """Outside a study, only homework has a script. It may have been deleted since."""
    if not (session.is_scripted and course_of(session)):
        return None
    context = homework_after(session, timezone.now())
    return render_ending(request, session, "practice/homework/ending.html", context)
