"""A participant on the card page, light enough that a crowd of them leaves the cores to the server."""

import html
import re
from random import Random

from aiohttp import ClientSession, ClientTimeout, CookieJar, TCPConnector

from cards.bundled import bundled_deck

_KIND = re.compile(r'data-kind="(\w+)"')
_PROMPT = re.compile(r'<h1 class="phrase[^>]*>([^<]*)')
_OPEN_OPTION = re.compile(r'data-key="\d"\s*>\s*<kbd[^>]*>\d</kbd>\s*<bdi[^>]*>([^<]+)')
_STEP = re.compile(r'name="step" value="(\d+)"')
_ANSWERS = {item.prompt: item.answer for item in bundled_deck("verbs").items}
_GUESSES = list(_ANSWERS.values())
_WORDS = [word for item in bundled_deck("rare-words").items for word in item.answers]
# With guesses, about as often right as the paper's participants.
KNOWS = {"MC": 0.5, "TP": 0.25}


def browser(base_url: str, timeout: float = 120) -> ClientSession:
    """One keep-alive connection, as a browser would hold."""
    return ClientSession(
        base_url,
        connector=TCPConnector(limit=1),
        cookie_jar=CookieJar(unsafe=True),
        timeout=ClientTimeout(timeout),
    )


class Learner:
    def __init__(self, http: ClientSession, path: str, rng: Random) -> None:
        self.http, self.path, self.rng = http, path, rng
        self.step, self.stage = 0, ""

    @property
    def done(self) -> bool:
        return self.stage.startswith(" finished")

    async def open(self) -> None:
        async with self.http.get(self.path, raise_for_status=True) as reply:
            self._read(await reply.text())

    def choose(self) -> str:
        kind = _found(_KIND, self.stage)
        if kind == "EX":
            return ""
        if kind == "SYN":
            return self.rng.choice(_WORDS)
        if self.rng.random() < KNOWS[kind]:
            return _ANSWERS[html.unescape(_found(_PROMPT, self.stage))]
        return html.unescape(self.rng.choice(_OPEN_OPTION.findall(self.stage) or _GUESSES))

    async def send(self, response: str, client_ms: int = 5000) -> str:
        form = {
            "step": self.step,
            "response": response,
            "client_ms": client_ms,
            "client_at": 1_800_000_000_000,
        }
        form |= {"pasted": 0, "tabbed_away": 0}
        async with self.http.post(
            self.path, data=form, headers={"HX-Request": "true"}, raise_for_status=True
        ) as reply:
            return await reply.text()

    async def answer(self, response: str, client_ms: int = 5000) -> None:
        """Returns only once the server has acknowledged the answer."""
        step = self.step
        self._read(await self.send(response, client_ms))
        if self.step != step + 1:
            raise RuntimeError(f"The answer to step {step} was followed by step {self.step}.")

    def _read(self, page: str) -> None:
        self.step = int(_found(_STEP, page))
        self.stage = page.rpartition('<section class="stage')[2]


def _found(pattern: re.Pattern[str], text: str) -> str:
    if match := pattern.search(text):
        return match[1]
    raise RuntimeError(f"Unexpected page: {text[:300]}")
