"""A form that is sent twice acts once, and both sendings get the same reply.

Django masks the CSRF token anew for each page. So that token, with what was filled in, names one sending of
one form, and neither views nor templates need do anything.
"""

import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac

from jobs.running import DATABASE_DOWN
from tutor_site.accounts.models import FormReceipt, digest

LONGEST_WAIT_SECONDS = 20  # for the first sending to end; under the minute after which proxies give up
DOUBLE_CLICK_SECONDS = 5  # generous, for a slow network. A later repeat is told that it is one
GUEST_RECEIPT_SECONDS = 600  # short, since anybody can cause one. An account's lasts as long as a login can
_POLL_SECONDS = 0.05
_BUSY = "This form was sent before, and has not been answered yet. If this lasts, check whether it worked."
_DOWN = "We cannot reach our records just now. Everything you did so far is safe."


class Sending:
    """One POST of a form.

    Attributes:
        key: Made from the request and never stored. It seals the reply, which may hold a secret.
        claimed: Whether this request, and no twin of it, runs the view.
        wrote: Whether the view changed the database. If not, a repeat may as well run it again.
    """

    def __init__(self) -> None:
        self.key, self.claimed, self.wrote = "", False, False

    def watch(self, execute: Callable[..., Any], sql: str, *details: Any) -> Any:
        self.wrote |= self.claimed and sql.lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *details)

    def claim(self, request: HttpRequest) -> HttpResponse | None:
        """None if the view is to run. Otherwise what its first run replied."""
        self.key, now = _key(request), timezone.now()
        seconds = settings.SESSION_COOKIE_AGE if request.user.is_authenticated else GUEST_RECEIPT_SECONDS
        lasting = {"expires_at": now + timedelta(seconds=seconds)}
        FormReceipt.objects.filter(expires_at__lte=now).delete()
        give_up = time.monotonic() + LONGEST_WAIT_SECONDS
        while True:
            # Of parallel requests, in whichever process, the primary key lets only one create the row.
            receipt, self.claimed = FormReceipt.objects.get_or_create(pk=digest(self.key), defaults=lasting)
            if self.claimed:
                return None
            if receipt.reply:
                return self._replay(request, bytes(receipt.reply))
            if time.monotonic() > give_up:
                return _try_later(_BUSY)
            time.sleep(_POLL_SECONDS)

    def settle(self, request: HttpRequest, response: HttpResponse) -> None:
        receipt = FormReceipt.objects.filter(pk=digest(self.key))
        if not (self.wrote and _ends_the_form(request, response)):
            receipt.delete()
            return
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        head = json.dumps([time.time(), response.status_code, dict(response.headers), cookies])
        receipt.update(reply=self._cipher(zlib.compress(head.encode() + b"\n" + response.content)))

    def _replay(self, request: HttpRequest, sealed: bytes) -> HttpResponse:
        head, _, content = zlib.decompress(self._cipher(sealed)).partition(b"\n")
        answered_at, status, headers, cookies = json.loads(head)
        if "Location" in headers and time.time() - answered_at > DOUBLE_CLICK_SECONDS:
            messages.info(request, "You had already sent that form, so nothing was done a second time.")
            return HttpResponseRedirect(headers["Location"])
        # A second click makes the browser drop the first reply, and with it any login that it brought.
        response = HttpResponse(content, status=status, headers=headers)
        for cookie in cookies:
            response.cookies.load(cookie)
        return response

    def _cipher(self, data: bytes) -> bytes:
        """Seals and unseals, with SHAKE-256 as the key stream. Each key seals one reply."""
        stream = hashlib.shake_256(self.key.encode()).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


class RepeatedFormMiddleware:
    """Answers a form that is sent twice with its first reply.

    It stands above the session middleware, so that the reply which it keeps has its cookies.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or settings.CSRF_COOKIE_NAME not in request.COOKIES:
            return self.get_response(request)
        sending = request.META["melil.sending"] = Sending()
        with connection.execute_wrapper(sending.watch):
            response = self.get_response(request)
        if sending.claimed:
            with suppress(*DATABASE_DOWN):  # the claim then stands, which errs on the side of once
                sending.settle(request, response)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        sending: Sending | None = request.META.get("melil.sending")
        # Participants' pages and the API carry no such token. Their steps are numbered instead.
        if not sending or getattr(view, "csrf_exempt", False) or "csrfmiddlewaretoken" not in request.POST:
            return None
        try:
            return sending.claim(request)
        except DATABASE_DOWN:
            return _try_later(_DOWN)


def _key(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            files.append([field, upload.name, content.hexdigest()])
            upload.seek(0)
    sender = [request.user.pk, request.COOKIES[settings.CSRF_COOKIE_NAME]]
    sent = json.dumps([sender, request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("repeated form", sent, algorithm="sha256").hexdigest()


def _ends_the_form(request: HttpRequest, response: HttpResponse) -> bool:
    """After a download or a fragment the form is still there, and sending it again may well be meant."""
    if response.status_code >= 400 or response.streaming or "Content-Disposition" in response:
        return False
    return "HX-Request" not in request.headers or "HX-Redirect" in response


def _try_later(message: str) -> HttpResponse:
    context = {"title": "One moment, please", "message": message, "retry_after": True}
    headers = {"Retry-After": "3", "Cache-Control": "no-store"}
    return HttpResponse(render_to_string("problem.html", context), status=503, headers=headers)
