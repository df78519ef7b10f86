"""A teacher's side of a class. Any account may teach."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cards.deck import PRODUCTION, RECOGNITION
from cards.store import readable_decks
from practice.classes import close_class, leave, open_class, taught_by
from practice.courses import directions_of
from practice.forms import ClassForm
from practice.models import Classroom
from practice.roster import PupilCourse, class_sessions, seats_by_name, standings
from students.access import UserRequest

_PER_PAGE = 50  # learners, more than a school class has


@login_required
def classes(request: UserRequest) -> HttpResponse:
    form = ClassForm(request.user, request.POST or None, initial={"deck": request.GET.get("deck")})
    if form.is_valid():
        return redirect(open_class(request.user, form.cleaned_data["deck"], form.cleaned_data["name"]))
    context = {
        "form": form if readable_decks(request.user).exists() else None,
        "classrooms": taught_by(request.user).annotate(size=Count("memberships")).order_by("-pk"),
    }
    return render(request, "practice/classes.html", context)


@login_required
def classroom(request: UserRequest, pk: int) -> HttpResponse:
    found = _taught(request, pk)
    context = _facing(request, found)
    context["page"] = page = Paginator(seats_by_name(found), _PER_PAGE).get_page(request.GET.get("page"))
    context["standings"] = standings(
        found, context["stored"], list(page), context["direction"], timezone.now()
    )
    return render(request, "practice/class.html", context)


@login_required
def pupil(request: UserRequest, pk: int, seat: int) -> HttpResponse:
    found = _taught(request, pk)
    membership = get_object_or_404(found.memberships.select_related("learner__user"), pk=seat)
    context = _facing(request, found) | {"seat": membership}
    context["sessions"] = sessions = context["sessions"].filter(learner=membership.learner)
    context["course"] = PupilCourse(
        membership.learner, context["stored"], context["direction"], timezone.now(), sessions
    )
    context["sittings"] = sessions.defer("state", "plan", "protocol").order_by("-active_at")[:30]
    return render(request, "practice/pupil.html", context)


@login_required
@require_POST
def remove(request: UserRequest, pk: int, seat: int) -> HttpResponse:
    found = _taught(request, pk)
    leave(found, get_object_or_404(found.memberships, pk=seat).learner)
    messages.success(request, "The learner was removed. To keep them from joining again, replace the link.")
    return redirect(found)


@login_required
@require_POST
def close(request: UserRequest, pk: int) -> HttpResponse:
    close_class(_taught(request, pk))
    messages.success(request, "The class is closed. Its learners keep their own records.")
    return redirect("practice:classes")


def _taught(request: UserRequest, pk: int) -> Classroom:
    return get_object_or_404(taught_by(request.user), pk=pk)


def _facing(request: UserRequest, found: Classroom) -> dict[str, Any]:
    """The two directions are different skills, so a page shows one: by default, one that was practised."""
    direction, stored = request.GET.get("direction"), found.listed_decks[0]
    if direction not in (RECOGNITION, PRODUCTION):
        practised = set(found.sessions.values_list("direction", flat=True).distinct())
        direction = PRODUCTION if practised == {PRODUCTION} else RECOGNITION
    return {
        "classroom": found,
        "direction": direction,
        "stored": stored,
        "directions": directions_of(stored),
        "sessions": class_sessions(found, stored, direction).filter(step__gt=1),
    }
