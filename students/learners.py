"""Whose progress a request is: an account's, or that of a guest known only by a cookie."""

from datetime import timedelta
from typing import Any

from django.contrib import auth
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest

from students.days import is_zone
from students.history import rewritten
from students.models import Learner

GUEST_LIFETIME = timedelta(days=365)  # from the last sitting
CHOICES = ("daily_minutes", "daily_new", "target", "time_zone")
_GUEST, _DISOWNED = "guest_learner", "guest_disowned"


def find_learner(request: HttpRequest) -> Learner | None:
    """None until this visitor has practised or joined a class. Looking at pages stores nobody."""
    if request.user.is_authenticated:
        learner = Learner.objects.filter(user=request.user).first()
    else:
        learner = _guest(request)
    return learner and _with_zone(request, learner)


def own_learner(request: HttpRequest) -> Learner:
    if request.user.is_authenticated:
        return _with_zone(request, Learner.objects.get_or_create(user=request.user)[0])
    learner = _guest(request) or Learner.objects.create()
    _remember_guest(request, learner)
    return _with_zone(request, learner)


def browser_zone(request: HttpRequest) -> str:
    """As `static/practice/zone.js` has noted it. Empty where it has not, or where we know no such zone."""
    zone = request.COOKIES.get("zone", "")
    return zone if is_zone(zone) else ""


def _with_zone(request: HttpRequest, learner: Learner) -> Learner:
    """The first that a browser tells us stands, until the learner chooses another."""
    if not learner.time_zone and (zone := browser_zone(request)):
        Learner.objects.filter(pk=learner.pk, time_zone="").update(time_zone=zone)
        learner.time_zone = zone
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
    """Schedules come from the log, so a merge only moves the sessions. An account keeps its own choices."""
    guest = Learner.objects.select_for_update().filter(pk=request.session.pop(_GUEST, 0), user=None).first()
    if guest is None:
        return False
    if account := Learner.objects.filter(user=user).first():
        _take_choices(account, guest)
        guest.sessions.update(learner=account)
        guest.amendments.update(learner=account)
        guest.delete()
        rewritten.send(Learner, sessions=account.sessions.all())
    else:
        guest.user = user
        guest.save(update_fields=["user"])
    return True


def _take_choices(account: Learner, guest: Learner) -> None:
    """Those that the account has not made. A deck that it practises stays in its Today."""
    for name in CHOICES:
        if getattr(account, name) in (None, ""):
            setattr(account, name, getattr(guest, name))
    own = [*map(list, account.sessions.values_list("deck_version__deck", "direction").distinct())]
    own += (left_out := account.left_out or [])
    account.left_out = left_out + [pair for pair in guest.left_out or () if pair not in own]
    account.save(update_fields=[*CHOICES, "left_out"])


def _guest(request: HttpRequest) -> Learner | None:
    pk = request.session.get(_GUEST)
    return Learner.objects.filter(pk=pk, user=None).first() if pk else None


def _remember_guest(request: HttpRequest, guest: Learner) -> None:
    request.session[_GUEST] = guest.pk
    request.session.set_expiry(GUEST_LIFETIME)
