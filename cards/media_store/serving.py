"""Sending a stored file to someone who may see it."""

import re

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from cards.media import formats
from cards.media_store import storing
from cards.models import DeckMedia

_HEADERS = {
    "Accept-Ranges": "bytes",
    "Cache-Control": "private, max-age=31536000, immutable",  # its name is its hash
    # A drawing that is opened by itself is a document. This leaves it no script, no request and no origin.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_ONE_RANGE = re.compile(r"bytes=([0-9]{1,15})-([0-9]{0,15})|bytes=-([0-9]{1,15})")


def send(request: HttpRequest, name: str, allowed: QuerySet[DeckMedia]) -> HttpResponse:
    """A file that is not among those allowed is refused just as one that does not exist."""
    if not (formats.STORED_NAME.fullmatch(name) and allowed.filter(file=name).exists()):
        raise Http404("There is no such picture or sound.")
    etag = f'"{name}"'
    response = get_conditional_response(request, etag) or _content(request.headers.get("Range", ""), name)
    for header, value in (_HEADERS | {"ETag": etag}).items():
        response[header] = value
    return response


def _content(wanted: str, name: str) -> HttpResponse:
    """Safari plays no sound from a server without ranges. HTTP lets any other form of range be ignored."""
    data, kind = storing.read(name), formats.content_type(name)
    if not (found := _ONE_RANGE.fullmatch(wanted)):
        return HttpResponse(data, content_type=kind)
    first, last, final = found.groups()
    start = max(len(data) - int(final), 0) if final else int(first)
    if not (part := data[start : int(last) + 1 if last else None]):
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{len(data)}"})
    place = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
    return HttpResponse(part, content_type=kind, status=206, headers={"Content-Range": place})
