"""A learner's side of a class."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from practice import classes
from practice.forms import SignUpForm
from practice.models import Classroom, Membership
from practice.views.account import signed_up
from students.access import UserRequest
from students.learners import own_learner


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    """The link is also an invitation to make an account, even where sign-up is otherwise closed."""
    classroom = get_object_or_404(Classroom.objects.select_related("cohort"), code=code)
    user = request.user
    if user.pk and classroom.memberships.filter(learner__user=user.pk).exists():
        return redirect("practice:course", classroom.listed_decks[0].name)
    classes.check_room(classroom)
    form = None if user.is_authenticated else SignUpForm(request.POST or None)
    if request.method == "POST" and (form is None or signed_up(request, form)):
        classes.join(classroom, own_learner(request))
        messages.success(request, f"You have joined {classroom}.")
        return redirect("practice:course", classroom.listed_decks[0].name)
    return render(request, "practice/join.html", {"classroom": classroom, "form": form})


@login_required
@require_POST
def leave(request: UserRequest, pk: int) -> HttpResponse:
    seat = get_object_or_404(Membership, classroom__pk=pk, learner__user=request.user)
    classes.leave(seat.classroom, seat.learner)
    messages.success(request, f"You have left {seat.classroom}. Its teacher no longer sees your answers.")
    return redirect("practice:home")
