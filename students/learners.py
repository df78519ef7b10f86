"""Whose progress a request is: an account's, or that of a guest known only by a cookie."""

from datetime import timedelta
from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from students.history import rewritten
from students.models import Learner

GUEST_LIFETIME = timedelta(days=365)  # from the last sitting
_GUEST, _DISOWNED = "guest_learner", "guest_disowned"


def find_learner(request: HttpRequest) -> Learner | None:
    """None until this visitor has practised or joined a class. Looking at pages stores nothing."""
    if request.user.is_authenticated:
        return Learner.objects.filter(user=request.user).first()
    return _guest(request)


def own_learner(request: HttpRequest) -> Learner:
    if request.user.is_authenticated:
        return Learner.objects.get_or_create(user=request.user)[0]
    learner = _guest(request) or Learner.objects.create()
    _remember_guest(request, learner)
    return learner


def keep_guest_progress(request: HttpRequest, **signal: Any) -> None:
    """On a login it stays the guest's, since browsers are shared, until the account claims it."""
    request.session.set_expiry(None)  # a login must not last as long as a guest does


def log_out(request: HttpRequest) -> None:
    """The browser is its guest's again."""
    guest = _guest(request)
    auth.logout(request)
    if guest:
        _remember_guest(request, guest)


def unclaimed_guest(request: HttpRequest) -> Learner | None:
    """This browser's guest, unless whoever is logged in has said that it was somebody else."""
    return None if request.session.get(_DISOWNED) else _guest(request)


def disown_guest(request: HttpRequest) -> None:
    request.session[_DISOWNED] = True


@transaction.atomic
def claim_guest(request: HttpRequest, user: User) -> bool:
    """Schedules come from the log, so a merge only moves the sessions. An account keeps its own target."""
    guest = Learner.objects.select_for_update().filter(pk=request.session.pop(_GUEST, 0), user=None).first()
    if guest is None:
        return False
    if account := Learner.objects.filter(user=user).first():
        guest.sessions.update(learner=account)
        Learner.objects.filter(pk=account.pk, target=None).update(target=guest.target)
        guest.delete()
        rewritten.send(Learner, sessions=account.sessions.all())
    else:
        guest.user = user
        guest.save(update_fields=["user"])
    return True


def _guest(request: HttpRequest) -> Learner | None:
    pk = request.session.get(_GUEST)
    return Learner.objects.filter(pk=pk, user=None).first() if pk else None


def _remember_guest(request: HttpRequest, guest: Learner) -> None:
    request.session[_GUEST] = guest.pk
    request.session.set_expiry(GUEST_LIFETIME)
