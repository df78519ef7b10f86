"""Running Today, and saying what it may hold."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from practice.today import today_of
from practice.today.choices import set_left_out
from practice.today.forms import SettingsForm
from practice.views.learning import find_course, learner_page
from students.learners import browser_zone, find_learner, own_learner
from students.rates import limit_starts


@learner_page
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    limit_starts(request)
    learner = find_learner(request) and own_learner(request)  # which keeps a guest for another year
    session = today_of(learner, timezone.now()).start(more="more" in request.POST)
    return redirect(session or "practice:home")


@learner_page
@require_POST
def choose(request: HttpRequest, name: str) -> HttpResponse:
    course, is_out = find_course(request, name, request.POST.get("direction")), "out" in request.POST
    if course.learner:
        set_left_out(course.learner, course, is_out)
        named = course.stored.title + (f" ({course.skill})" if len(course.directions) > 1 else "")
        outcome = "is out of Today. Your progress on it is kept" if is_out else "is back in Today"
        messages.success(request, f"{named} {outcome}.")
    return redirect("practice:home")


@learner_page
def settings(request: HttpRequest) -> HttpResponse:
    today = today_of(find_learner(request), timezone.now())
    form = SettingsForm(request.POST if request.method == "POST" else None, today, browser_zone(request))
    if form.is_valid():
        limit_starts(request)  # it may store a new guest
        form.save(own_learner(request))
        messages.success(request, "Your settings are saved.")
        return redirect("practice:home")
    context = {"form": form, "today": today}
    return render(request, "practice/today/settings.html", context, status=400 if form.errors else 200)
