"""The addresses that a teacher gives out, and whether a pupil's phone can reach them."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse


class SiteAddress:
    def __init__(self, request: HttpRequest) -> None:
        self.root = settings.PUBLIC_URL or request.build_absolute_uri("/")[:-1]
        self._parts = urlsplit(self.root)
        self._host = self._parts.hostname or ""
        self._number = _as_number(self._host)

    @property
    def for_codes(self) -> str:
        """As short as it can be typed: browsers try https by themselves."""
        return self.root.removeprefix("https://") + reverse("code").rstrip("/")

    @property
    def is_this_computer(self) -> bool:
        if self._number:
            return self._number.is_loopback or self._number.is_unspecified
        return f".{self._host}".endswith(".localhost")

    @property
    def is_this_network(self) -> bool:
        if self._number:
            return not self._number.is_global
        return "." not in self._host or self._host.endswith((".local", ".lan", ".internal", ".home.arpa"))

    @property
    def on_the_network(self) -> list[str]:
        """Where `serve --host` also answers."""
        if settings.PUBLIC_URL:
            return []
        port = f":{self._parts.port}" if self._parts.port else ""
        hosts = dict.fromkeys(map(str, settings.ALLOWED_HOSTS))
        numbers = [number for host in hosts if (number := _as_number(host))]
        return [
            f"http://{each}{port}"
            for each in numbers
            if each.version == 4 and not (each.is_loopback or each.is_unspecified or each.is_link_local)
        ]


def _as_number(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None
