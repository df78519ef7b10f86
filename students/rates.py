"""Rate limits by address. Counts live in the web process's memory, so no address is ever stored."""

from django.conf import settings
from django.http import HttpRequest

from cards.rates import limit


def client_address(request: HttpRequest) -> str:
    # Only the last entry is the proxy's own word; a client can write the others.
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_TLS_PROXY else ""
    return forwarded.rpartition(",")[2].strip()[:64] or request.META.get("REMOTE_ADDR", "")


def limit_starts(request: HttpRequest) -> None:
    message = "Too many sessions were started from your network just now. Please try again in a minute."
    limit(f"start:{client_address(request)}", settings.STARTS_PER_MINUTE, message)
