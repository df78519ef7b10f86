"""Which session a request may open."""

from django.contrib.auth import get_user
from django.http import Http404, HttpRequest

from students.models import Session
from students.sessions.answers import find_session


class SomebodyElsesSession(Http404):
    """The refusal of a session whose account this browser is not logged in to."""


def open_session(request: HttpRequest, token: str) -> Session:
    """The session at this address. An account's also takes its login, since Back remembers addresses."""
    session = find_session(token)
    # Not `request.user`, which the API blanks on the routes that need no login.
    if session.account_id and session.account_id != get_user(request).pk:
        raise SomebodyElsesSession("There is no such session.")
    return session
