"""A learner's side of a class."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from practice import classes
from practice.forms import SignUpForm
from practice.joining import admit, under_way
from practice.models import Classroom, Membership
from practice.views.account import settle_guest, signed_up
from students.access import UserRequest
from students.learners import own_learner, unclaimed_guest


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    """The link is also an invitation to make an account, even where sign-up is otherwise closed."""
    classroom = Classroom.objects.select_related("cohort").filter(code=code).first()
    if classroom is None:
        return render(request, "practice/no_way_in.html", status=404)
    user = request.user
    if user.pk and classroom.memberships.filter(learner__user=user.pk).exists():
        messages.info(request, f"You are in {classroom}, as {user.get_username()}.")
        return redirect("practice:home")
    if not classroom.is_open:
        return render(request, "practice/no_way_in.html", {"is_closed": True}, status=403)
    classes.check_room(classroom)
    form = None if user.is_authenticated else SignUpForm(request.POST or None)
    # A school's browsers are shared, so a guest is taken for this pupil only in the middle of a sitting.
    guest = unclaimed_guest(request) if form else None
    brings_guest = bool(guest and under_way(guest, timezone.now()).exists())
    if request.method == "POST" and (form is None or signed_up(request, form)):
        if brings_guest:
            settle_guest(request, is_own="not_mine" not in request.POST)
        _welcome(request, admit(classroom, own_learner(request), made_account=form is not None))
        return redirect("practice:home")
    context = {"classroom": classroom, "form": form, "brings_guest": brings_guest}
    return render(request, "practice/join.html", context)


def _welcome(request: HttpRequest, seat: Membership) -> None:
    messages.success(request, f"You have joined {seat.classroom}.")
    if sitting := under_way(seat.learner, seat.joined_at).filter(step__gt=1).last():
        words = (
            '<a href="{}">Go on with your sitting</a>. You began it before joining, '
            "so this class sees none of its answers."
        )
        messages.info(request, format_html(words, sitting.get_absolute_url()))


@login_required
@require_POST
def leave(request: UserRequest, pk: int) -> HttpResponse:
    seat = get_object_or_404(Membership, classroom__pk=pk, learner__user=request.user)
    classes.leave(seat.classroom, seat.learner)
    messages.success(request, f"You have left {seat.classroom}. Its teacher no longer sees your answers.")
    return redirect("practice:home")
