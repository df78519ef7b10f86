"""Receiving a request's body: whole or not at all, and within the limit, whether or not it states a length.

Django reads a chunked body as empty, takes a body that was cut short as whole, and spools any length to disk.
"""

from typing import BinaryIO

from django.http import HttpRequest

from cards.errors import InputError

LARGEST_ANONYMOUS_BODY_MB = 2
LARGEST_BODY_MB = 320  # above every upload's own limit, whose message says more
_PIECE_BYTES = 2**16
_NEEDS_LENGTH = "Nothing was saved, since the request may be incomplete. Send it with a Content-Length."


class BodyRefused(InputError):
    """A body that no view may see.

    Attributes:
        status: The HTTP status that says why.
    """

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def has_body(request: HttpRequest) -> bool:
    return bool(_stated_length(request)) or "HTTP_TRANSFER_ENCODING" in request.META


def receive(request: HttpRequest, spool: BinaryIO) -> None:
    """Copies the body to `spool`, from which the request then reads it."""
    stated = _stated_length(request)
    if not stated and not request.META.get("wsgi.input_terminated"):
        raise BodyRefused(411, _NEEDS_LENGTH)
    _check_size(request, stated)
    source = request._stream if stated else request.META["wsgi.input"]
    while piece := source.read(_PIECE_BYTES):
        spool.write(piece)
        _check_size(request, spool.tell())
    if spool.tell() < stated:
        raise BodyRefused(400, "Only part of the request arrived, so nothing was saved. Send it again.")
    if not stated and not _shows_its_end(request, spool):
        raise BodyRefused(411, _NEEDS_LENGTH)
    request.META["CONTENT_LENGTH"] = str(spool.tell())
    spool.seek(0)
    request._stream = spool


def _shows_its_end(request: HttpRequest, spool: BinaryIO) -> bool:
    """The server hands on a chunked body that was cut short like a whole one. Only its format can tell."""
    size = spool.tell()
    if request.content_type == "multipart/form-data":
        spool.seek(max(size - _PIECE_BYTES, 0))
        return f"--{(request.content_params or {}).get('boundary')}--".encode() in spool.read()
    # Part of a JSON object does not parse, but part of a form's `response=calm` is another answer.
    return request.content_type == "application/json" if size else not request.META.get("CONTENT_TYPE")


def _stated_length(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH") or "")
    return int(length) if length.isdecimal() else 0


def _check_size(request: HttpRequest, size: int) -> None:
    if size > LARGEST_ANONYMOUS_BODY_MB * 2**20:  # only then is the login worth a query
        most = LARGEST_BODY_MB if request.user.is_authenticated else LARGEST_ANONYMOUS_BODY_MB
        if size > most * 2**20:
            raise BodyRefused(413, f"You can send at most {most} MB at once.")
