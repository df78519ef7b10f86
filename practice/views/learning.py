"""The learner's home, and what their pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cards.deck import RECOGNITION
from cards.errors import InputError
from practice.courses import Course
from practice.forms import TargetForm
from practice.reach import practisable_decks
from practice.today import today_of
from students.learners import find_learner, own_learner
from students.models import TARGETS, Learner
from students.rates import limit_starts


def learner_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For accounts, and for guests where they may practise. Back must not show what was due before."""

    @wraps(view)
    def page(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (request.user.is_authenticated or settings.GUEST_PRACTICE):
            return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
        if request.method == "POST" and request.user.is_authenticated and not request.user.is_staff:
            request.session.modified = True  # which renews the login, or a daily learner's would run out
        return view(request, *args, **kwargs)

    return never_cache(page)


@learner_page
def home(request: HttpRequest) -> HttpResponse:
    learner, decks = find_learner(request), practisable_decks(request.user)
    today = today_of(learner, timezone.now())
    courses = today.courses
    context = {
        "today": today,
        "courses": courses,
        "featured": next((course for course in today.included if course.latest_answered), None),
        "other_decks": decks.exclude(pk__in=[course.stored.pk for course in courses]),
        "seats": learner.memberships.select_related("classroom__cohort").prefetch_related(
            "classroom__class_decks__deck"
        )
        if learner
        else [],
    }
    return render(request, "practice/home.html", context)


@learner_page
@require_POST
def target(request: HttpRequest, name: str) -> HttpResponse:
    limit_starts(request)  # it too may store a new guest
    found, wanted = find_course(request, name, request.POST.get("direction")), target_form(request)
    set_target(own_learner(request), wanted)
    messages.success(request, f"Your target is now {wanted.cleaned_data['target']}%.")
    return redirect(found)


def target_form(request: HttpRequest) -> TargetForm:
    form = TargetForm(request.POST)
    if not form.is_valid():
        raise InputError(f"A target is one of {', '.join(map(str, TARGETS))} percent.")
    return form


def set_target(learner: Learner, form: TargetForm) -> None:
    learner.target = form.cleaned_data["target"]
    learner.save(update_fields=["target"])


def find_course(request: HttpRequest, name: str, direction: str | None) -> Course:
    stored = get_object_or_404(practisable_decks(request.user), name=name)
    found = Course(find_learner(request), stored, direction or RECOGNITION, timezone.now())
    if found.direction not in found.directions:
        raise InputError(f"This deck is practised as {' or '.join(found.directions)}.")
    return found
