"""Limits on wrong passwords and codes. Right ones are not counted, so a class behind one address gets in."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

from cards.errors import TooOften
from students.rates import client_address
from tutor_site.accounts.models import LoginCounter

WINDOW = timedelta(minutes=15)
PER_NAME_AND_NETWORK = 10
PER_NAME = 50
PER_NETWORK = 1000
_COOKIE = "known_browser"

# A class of 40 in which everyone mistypes four times stays under these. The limit on a browser keeps one
# pupil who guesses for fun from using up the school's.
WRONG_CODES_PER_BROWSER = 10  # in a minute
WRONG_CODES_PER_MINUTE, WRONG_CODES_PER_HOUR = 200, 1000  # from one network


class _Allowance(NamedTuple):
    counter: str
    most: int
    window: timedelta = WINDOW


def password_attempt(request: HttpRequest, username: str) -> AbstractContextManager[None]:
    name = username.casefold()
    if browser := request.get_signed_cookie(_COOKIE, None, salt=name):
        allowances = [_Allowance(f"browser {browser}", PER_NAME_AND_NETWORK)]
    else:
        network = _network(request)
        allowances = [
            _Allowance(f"name at {network} {name}", PER_NAME_AND_NETWORK),
            _Allowance(f"name: {name}", PER_NAME),
            _Allowance(f"network {network}", PER_NETWORK),
        ]
    return _attempt(allowances, "There were too many wrong passwords.")


def code_attempt(request: HttpRequest) -> AbstractContextManager[None]:
    network, minute = _network(request), timedelta(minutes=1)
    allowances = [
        _Allowance(f"codes by the hour {network}", WRONG_CODES_PER_HOUR, timedelta(hours=1)),
        _Allowance(f"codes by the minute {network}", WRONG_CODES_PER_MINUTE, minute),
    ]
    if browser := request.COOKIES.get(settings.CSRF_COOKIE_NAME):
        allowances.append(_Allowance(f"codes in browser {browser}", WRONG_CODES_PER_BROWSER, minute))
    return _attempt(allowances, "There were too many wrong codes, so only links and QR codes work for now.")


def remember_browser(response: HttpResponse, username: str) -> None:
    """Its attempts at this name are counted apart from then on, so that nobody can lock its owner out."""
    response.set_signed_cookie(
        _COOKIE,
        get_random_string(16),
        salt=username.casefold(),
        max_age=timedelta(days=365),
        path="/accounts/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


@contextmanager
def _attempt(allowances: list[_Allowance], refusal: str) -> Iterator[None]:
    """Raises TooOften past a limit. The attempt stays counted if the block raises.

    It is counted before the secret is checked, so parallel guesses cannot all slip under the limit.
    """
    _count(allowances, refusal)
    yield
    for each in allowances:
        counter = LoginCounter.objects.filter(key=_hashed(each.counter), attempts__gt=0)
        counter.update(attempts=F("attempts") - 1)


def _network(request: HttpRequest) -> str:
    """Only 16 bits are used: 65,536 IPv4 addresses share each value, so not even the key recovers one."""
    address = client_address(request)
    with suppress(ValueError):
        number = IPv6Address(address)  # of which one machine may have a whole block
        address = str(number.ipv4_mapped or IPv6Network((int(number), 64), strict=False))
    return _hashed(address)[:4]


def _hashed(text: str) -> str:
    return salted_hmac("accounts.attempts", text, algorithm="sha256").hexdigest()


def _count(allowances: list[_Allowance], refusal: str) -> None:
    now = timezone.now()
    LoginCounter.objects.filter(expires_at__lte=now).delete()
    # A refusal rolls back the other counts, so one person hammering one name costs their network nothing.
    with transaction.atomic():
        for name, most, window in allowances:
            counters = LoginCounter.objects.select_for_update()
            counter, _ = counters.get_or_create(key=_hashed(name), defaults={"expires_at": now + window})
            if counter.attempts >= most:
                minutes = math.ceil((counter.expires_at - now) / timedelta(minutes=1))
                wait = f"{minutes} minutes" if minutes > 1 else "a minute"
                raise TooOften(f"{refusal} Try again in {wait}.")
            counter.attempts += 1
            counter.save(update_fields=["attempts"])
