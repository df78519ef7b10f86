"""Who may see what. Admins are superusers, experimenters are staff, and everyone else is a learner."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from students.models import Cohort, Session

View = Callable[..., HttpResponseBase]

# Each is given cohorts, and matches sessions that count for one of them though another cohort holds them.
shared_with: list[Callable[[Iterable[Cohort]], Q]] = []


class UserRequest(HttpRequest):
    """For annotating views that only a logged-in user reaches."""

    user: User


def _requiring(role: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not getattr(request.user, role):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return login_required(guarded)

    return decorate


staff_required = _requiring("is_staff")
admin_required = _requiring("is_superuser")


def participant_page(view: View) -> View:
    """A page whose secret address is its only credential.

    It uses no cookie, so it works in a recruiter's frame with cookies blocked, and needs no CSRF token.
    """

    @wraps(view)
    def page(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = view(request, *args, **kwargs)
        response["Cache-Control"] = "no-store"
        response["Referrer-Policy"] = "no-referrer"
        return response

    return csrf_exempt(xframe_options_exempt(page))


def visible_cohorts(user: User | AnonymousUser) -> QuerySet[Cohort]:
    if user.is_superuser:
        return Cohort.objects.all()
    return Cohort.objects.filter(members=user.pk) if user.pk else Cohort.objects.none()


def visible_sessions(user: User | AnonymousUser) -> QuerySet[Session]:
    """Previews included. Sessions in no cohort (guests, private practice) are for admins only."""
    if user.is_superuser:
        return Session.objects.all()
    return sessions_in(visible_cohorts(user))


def sessions_in(cohorts: Iterable[Cohort]) -> QuerySet[Session]:
    """Previews included. Unlike `cohort.sessions`, it has a sitting that counts for two classes in both."""
    return Session.objects.filter(
        Q(Q(cohort__in=cohorts), *(shared(cohorts) for shared in shared_with), _connector=Q.OR)
    )
