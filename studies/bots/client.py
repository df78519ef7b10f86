"""A participant's browser, without the browser: real HTTP, no cookies, and retries like the pages' own."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import httpx
from selectolax.lexbor import LexborHTMLParser, LexborNode

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0
_PASSING = (429, 502, 503, 504)


class Unreachable(Exception):
    pass


class Page(NamedTuple):
    url: str
    status: int
    html: LexborHTMLParser
    seconds: float  # from the first try to the reply
    retries: int


class Browser:
    """A bot's HTTP client.

    Threads may share one. It never leaves the site, since the site's pages only link to recruiters.
    """

    def __init__(self, patience: float = 120, on_page: Callable[[Page], object] | None = None) -> None:
        self.patience, self.on_page = patience, on_page
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
        self.http = httpx.Client(follow_redirects=True, timeout=30, limits=limits, trust_env=False)

    def get(self, url: str) -> Page:
        return self._send("GET", url)

    def post(self, url: str, form: Mapping[str, object], fragment: bool = False) -> Page:
        """Every form names the step that it answers, so sending it again is safe."""
        return self._send("POST", url, form, {"HX-Request": "true"} if fragment else None)

    def close(self) -> None:
        self.http.close()

    def _send(
        self,
        method: str,
        url: str,
        form: Mapping[str, object] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Page:
        started, retries = time.monotonic(), 0
        while True:
            try:
                reply = self.http.request(method, url, data=form, headers=headers)
                if reply.status_code not in _PASSING:
                    break
                trouble = f"status {reply.status_code}"
            except httpx.RequestError as error:
                trouble = str(error) or type(error).__name__
            if time.monotonic() - started > self.patience:
                raise Unreachable(f"No reply from {httpx.URL(url).netloc.decode()}: {trouble}")
            time.sleep(min(FIRST_PAUSE * 2**retries, LONGEST_PAUSE))
            retries += 1
        seconds = time.monotonic() - started
        page = Page(str(reply.url), reply.status_code, LexborHTMLParser(reply.text), seconds, retries)
        if self.on_page:
            self.on_page(page)
        return page


def text_of(parent: LexborHTMLParser | LexborNode, selector: str) -> str:
    node = parent.css_first(selector)
    return node.text().strip() if node else ""


def attribute_of(parent: LexborHTMLParser | LexborNode, selector: str, name: str = "value") -> str:
    node = parent.css_first(selector)
    return (node.attributes.get(name) or "") if node else ""
