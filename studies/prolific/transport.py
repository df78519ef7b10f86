"""One request to Prolific, and what is known when it fails."""

import json
import re
from contextlib import suppress
from typing import Any

import tenacity
from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from cards.errors import InputError

TRIES = 6
FIRST_WAIT_SECONDS = 0.5  # doubled each time, as Prolific asks
LONGEST_WAIT_SECONDS = 30
TIMEOUT_SECONDS = 30
_TOKEN = re.compile(r"[!-~]{1,500}")
_REFUSALS = (400, 401, 403, 404, 405, 422, 429)  # after any other failure, the request may have been done
_LONGEST_REASON = 300


class ProlificError(InputError):
    """A call that failed. Unless it is a `ProlificRefusal`, Prolific may have done what was asked."""


class ProlificRefusal(ProlificError):
    """Prolific did nothing.

    Attributes:
        status: Its HTTP status, or 0 if no connection was made.
        body: All that it said.
        wait: The seconds for which it asks to be left alone.
    """

    def __init__(self, message: str, status: int = 0, body: str = "", wait: int = 0) -> None:
        super().__init__(message)
        self.status, self.body, self.wait = status, body, wait


class ProlificLine:
    """A connection with one token, to the address in the settings and to no other."""

    @sensitive_variables()
    def __init__(self, token: str) -> None:
        import httpx  # late, since few processes ever call Prolific

        if not settings.PROLIFIC_URL:
            raise InputError("This site has no address for Prolific.")
        if not _TOKEN.fullmatch(token):
            raise InputError("That is not a Prolific token, which is one word of plain letters and signs.")
        self._token = token
        self._http = httpx.Client(
            base_url=settings.PROLIFIC_URL,
            headers={"Authorization": f"Token {token}"},
            timeout=TIMEOUT_SECONDS,
            trust_env=not settings.PROLIFIC_IS_LOCAL,  # a proxy cannot reach this computer's own mock
        )

    def close(self) -> None:
        self._http.close()

    def once(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """The reply's JSON, or None if it has none."""
        import httpx

        try:
            reply = self._http.request(method, path, json=body, params=query)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise ProlificRefusal("Prolific could not be reached.") from None
        except httpx.HTTPError:
            raise ProlificError("Prolific's reply was lost.") from None
        content = None
        with suppress(ValueError, RecursionError):
            content = reply.json()
        if reply.is_success:
            return content
        status, said = reply.status_code, self._masked(_reason(content))[:_LONGEST_REASON].rstrip(". ")
        detail = f"({status}: {said})" if said else f"({status})"
        if status not in _REFUSALS:
            raise ProlificError(f"Prolific had a fault {detail}.")
        cause = {401: "does not accept the token", 429: "is busy"}.get(status, "refused")
        wait = reply.headers.get("Retry-After", "")[:6]
        raise ProlificRefusal(
            f"Prolific {cause} {detail}.",
            status,
            self._masked(reply.text),
            int(wait) if wait.isdecimal() else 0,
        )

    def unless_busy(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """For a call that should not be done twice: it is sent again only after a 429."""
        return _retrying(_is_busy)(self.once, method, path, body, **query)

    def repeatable(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """For a call that does no harm twice."""
        return _retrying(_may_pass)(self.once, method, path, body, **query)

    def _masked(self, text: str) -> str:
        return text.replace(self._token, "…")


def _retrying(when: Any) -> tenacity.Retrying:
    stop = tenacity.stop_after_attempt(TRIES)
    return tenacity.Retrying(retry=tenacity.retry_if_exception(when), stop=stop, wait=_wait, reraise=True)


def _wait(state: tenacity.RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait", 0)
    return min(max(asked, FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)), LONGEST_WAIT_SECONDS)


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, ProlificRefusal) and error.status == 429


def _may_pass(error: BaseException) -> bool:
    return _is_busy(error) or type(error) is ProlificError


def _reason(content: Any) -> str:
    """Prolific's errors have several shapes, and their `detail` any type."""
    if isinstance(content, dict):
        inner = content.get("error", content)
        known = ("title", "message", "detail") if isinstance(inner, dict) else ()
        parts = [inner[name] for name in known if inner.get(name)] or [inner]
    else:
        parts = [content] if content else []
    text = " ".join(each if isinstance(each, str) else json.dumps(each) for each in parts)
    return "".join(each if each.isprintable() else " " for each in text)
