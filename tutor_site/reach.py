"""Who can reach the site. One that was set up for this computer alone is open to guests, so it serves nobody
else; and when a request fails because of the address, the page says so."""

import socket
from ipaddress import ip_address

import psutil
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.request import HttpHeaders
from django.middleware.csrf import REASON_BAD_ORIGIN, REASON_NO_CSRF_COOKIE
from django.shortcuts import render

_PROXY_HEADERS = [
    HttpHeaders.to_wsgi_name(name)
    for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")
]
# nginx, left to itself, adds no header but speaks a version that no browser does. Granian names it HTTP/1.
_PROXY_PROTOCOLS = ("HTTP/1", "HTTP/1.0")
_REMEDY = (
    "If you run this site, set MELIL_PUBLIC_URL to the address that people use, "
    "such as https://melil.example.org, and start Melil again."
)


def own_hosts() -> list[str]:
    """What others on the network may call this machine, as in a Host header: addresses, then names."""
    found = [entry for entries in psutil.net_if_addrs().values() for entry in entries]
    version_4 = [entry.address for entry in found if entry.family == socket.AF_INET]
    version_6 = [f"[{entry.address.partition('%')[0]}]" for entry in found if entry.family == socket.AF_INET6]
    name = socket.gethostname().lower()
    return [*version_4, *version_6, name, f"{name.partition('.')[0]}.local"]


def address_fault(request: HttpRequest) -> str | None:
    try:
        request.get_host()
    except DisallowedHost:
        return f"This site is not set up for the address that you used. {_REMEDY}"
    if settings.THIS_COMPUTER_ONLY and request.path != "/healthz" and _comes_from_elsewhere(request):
        return f"This site is set up for one computer, but was reached through a proxy or network. {_REMEDY}"
    return None


def _comes_from_elsewhere(request: HttpRequest) -> bool:
    if request.META.get("SERVER_PROTOCOL") in _PROXY_PROTOCOLS:
        return True
    sender = request.META.get("REMOTE_ADDR")  # none on a Unix socket, which only a proxy uses
    return any(name in request.META for name in _PROXY_HEADERS) or not (
        sender and ip_address(sender).is_loopback
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    origin = request.headers.get("Origin", "null")
    if origin != "null" and reason == REASON_BAD_ORIGIN % origin:
        own = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
        title = "This form came from another address"
        message = f"It was sent from {origin}, but this site takes itself to be at {own}. {_REMEDY}"
    elif reason == REASON_NO_CSRF_COOKIE:
        title = "This form needs cookies"
        message = "Allow cookies for this site, then reload the form and send it again."
    else:
        title, message = "This form has expired", "Reload the form and send it again."
    return render(request, "problem.html", {"title": title, "message": message}, status=403)
