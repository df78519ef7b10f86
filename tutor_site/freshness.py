"""Keeps a browser from showing one reply in place of another. `static/melil.js` is the other half."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url


class FreshPageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        is_fragment = "HTTP_HX_REQUEST" in request.META
        location = response.get("Location", "")
        if is_fragment and location and location.startswith(resolve_url(settings.LOGIN_URL)):
            response = HttpResponse(status=401)  # or htmx would swap the login page in
        # Back must show neither a fragment for its page, nor an account's page once it has logged out.
        # The session is left unread where the view left it so, since participants' pages use no cookie.
        if is_fragment or (request.session.accessed and SESSION_KEY in request.session):
            response.headers.setdefault("Cache-Control", "no-store")
        return response
