import logging
from collections.abc import Callable
from tempfile import SpooledTemporaryFile

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from cards.errors import InputError, TooOften
from tutor_site import bodies
from tutor_site.reach import address_fault

logger = logging.getLogger(__name__)

# Inline styles are allowed because charts and grids colour themselves from data. Inline script never is.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "media-src 'self' data:; object-src 'none'; base-uri 'none'"
)


class SiteMiddleware:
    """What holds for every page: the content policy, and a plain reply to bad input or a lost database."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Postgres cannot even compare text with a NUL in it.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            response = _problem(request, 400, "That did not work", "The address holds a NUL character.")
        elif fault := address_fault(request):
            response = _problem(request, 400, "Not open at this address", fault)
        else:
            with SpooledTemporaryFile(bodies.LARGEST_ANONYMOUS_BODY_MB * 2**20) as spool:
                request.META["melil.spool"] = spool
                response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        """By now the sender is known, and nothing has yet read the body."""
        try:
            if bodies.has_body(request):
                bodies.receive(request, request.META["melil.spool"])
        except bodies.BodyRefused as refusal:
            title = "That is too large" if refusal.status == 413 else "That did not work"
            return _problem(request, refusal.status, title, str(refusal))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, TooOften):
            return _problem(request, 429, "Too many at once", str(error), retry_after=30)
        if isinstance(error, InputError):
            return _problem(request, 400, "That did not work", str(error))
        if isinstance(error, OperationalError | InterfaceError):
            logger.warning("The database is not available: %s", " ".join(str(error).split()))
            message = "We cannot reach our records just now. Everything you did so far is safe."
            return _problem(request, 503, "One moment, please", message, retry_after=3)
        return None


def _problem(
    request: HttpRequest, status: int, title: str, message: str, retry_after: int = 0
) -> HttpResponse:
    response: HttpResponse
    if request.path.startswith("/api/"):
        response = JsonResponse({"detail": message}, status=status)
    else:
        reloads = retry_after if request.method == "GET" else 0
        context = {"title": title, "message": message, "retry_after": retry_after, "reloads": reloads}
        response = HttpResponse(render_to_string("problem.html", context), status=status)
        response.xframe_options_exempt = True  # participants may be in a frame
    response["Cache-Control"] = "no-store"
    if retry_after:
        response["Retry-After"] = str(retry_after)
    return response
