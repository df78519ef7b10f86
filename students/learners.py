"""Whose progress a request is: an account's, or that of a guest known only by a cookie."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from students.models import Learner

GUEST_LIFETIME = timedelta(days=365)  # from the last sitting
_GUEST = "guest_learner"


def find_learner(request: HttpRequest) -> Learner | None:
    """None until this visitor has practised or joined a class. Looking at pages stores nothing."""
    if request.user.is_authenticated:
        return Learner.objects.filter(user=request.user).first()
    pk = request.session.get(_GUEST)
    return Learner.objects.filter(pk=pk, user=None).first() if pk else None


def own_learner(request: HttpRequest) -> Learner:
    if request.user.is_authenticated:
        return Learner.objects.get_or_create(user=request.user)[0]
    learner = find_learner(request) or Learner.objects.create()
    request.session[_GUEST] = learner.pk
    request.session.set_expiry(GUEST_LIFETIME)
    return learner


def keep_guest_progress(request: HttpRequest, user: User, **signal: Any) -> None:
    """On any login, what this browser did as a guest becomes the account's."""
    if pk := request.session.pop(_GUEST, None):
        request.session.set_expiry(None)  # a login must not last as long as a guest does
        if merge_guest(pk, user):
            messages.success(
                request, "Your progress as a guest is now part of this account.", fail_silently=True
            )


@transaction.atomic
def merge_guest(guest_pk: int, user: User) -> bool:
    """Schedules come from the log, so moving the sessions is all that a merge takes."""
    guest = Learner.objects.select_for_update().filter(pk=guest_pk, user=None).first()
    if guest is None:
        return False
    if account := Learner.objects.filter(user=user).first():
        guest.sessions.update(learner=account)
        guest.delete()
    else:
        guest.user = user
        guest.save(update_fields=["user"])
    return True
