"""One bot's way from the recruiter's link to the last page that it can reach."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from cards.kinds import FLIP, KINDS
from studies.bots.client import Browser, Page, attribute_of, text_of
from studies.bots.minds import NUMBER_ANSWER, Mind, Reply
from studies.bots.screens import SeenCard, read_screen
from studies.visit_schema import MOST_VISITS

DROPPED_OUT = "dropped_out"
MOST_PAGES = 20 + 3 * MOST_VISITS  # a later visit has its welcome, its cards and its ending
_QUOTED = re.compile(r"[“\"]([^”\"]+)[”\"]")


class Stuck(Exception):
    """A page offered no way on."""


class BotResult(NamedTuple):
    ending: str  # as the last page names it, or DROPPED_OUT
    code: str = ""
    uncounted: bool = False  # the study knows it for a bot, and is no rehearsal


@dataclass
class Bot:
    browser: Browser
    mind: Mind
    rng: Random
    quits_at: float | None = None  # a share of the cards
    seconds_per_card: float = 0
    # Called with the session's address, the step and the response, once the site has acknowledged it.
    on_answer: Callable[[str, int, str], object] | None = None

    def visit(self, link: str) -> BotResult:
        page = self.browser.get(link)
        uncounted, next_visit = bool(page.html.css_first("#uncounted")), ""
        for _ in range(MOST_PAGES):
            _check(page)
            if stage := attribute_of(page.html, "#next-visit [name=stage]"):
                next_visit = stage
                if opens := attribute_of(page.html, "section:has(#next-visit) time", "datetime"):
                    self.mind.wait(datetime.fromisoformat(opens) - datetime.now(UTC))
                page = self.browser.post(page.url, {"stage": stage, "choice": "now"})
            elif ending := attribute_of(page.html, "#ending", "data-ending"):
                ending = "completed" if ending == next_visit else ending  # it took them all in this run
                return BotResult(ending, text_of(page.html, "#code"), uncounted)
            elif page.html.css_first("#play"):
                self.play(page)
                if self.quits_at is not None:
                    return BotResult(DROPPED_OUT, uncounted=uncounted)
                page = self.browser.get(page.url)
            elif stage := attribute_of(page.html, "[name=stage]"):
                answers = dict(map(self._answer, page.html.css(".questions .field")))
                page = self.browser.post(page.url, {"stage": stage, "choice": "agree", **answers})
            else:
                break
        raise Stuck(f"The page “{text_of(page.html, 'h1')}” is not a step of a study. Is this its link?")

    def play(self, page: Page) -> None:
        """Answer cards from this card page, until the session ends or the bot quits."""
        self.mind.begin(page.url)
        address = page.url.partition("?")[0]
        screen, refused = read_screen(page), False
        while (card := screen.card) and (self.quits_at is None or card.progress < self.quits_at):
            shown_at = time.monotonic()
            reply = Reply("") if refused else self.mind.respond(card)
            response = reply.response
            if card.kind == FLIP and not card.answer:
                card = read_screen(_check(self.browser.get(f"{address}?turned={screen.step}"))).card or card
            time.sleep(self.seconds_per_card * self.rng.uniform(0.5, 1.5))
            form = {
                "step": screen.step,
                **_posted(card, reply),
                "client_at": round(time.time() * 1000),
                "client_ms": round((time.monotonic() - shown_at) * 1000),
                "pasted": 0,
                "tabbed_away": 0,
            }
            if KINDS[card.kind].has_options and response in card.options:
                form["option"] = card.options.index(response) + 1
            after = read_screen(_check(self.browser.post(page.url, form, fragment=True)))
            if (refused := after.step == screen.step) and not response:
                raise Stuck("A card took no answer at all.")
            if not refused:
                self.mind.learn(card, response, after)
                if self.on_answer:
                    self.on_answer(page.url, screen.step, response)
            screen = after

    def _answer(self, field: LexborNode) -> tuple[str, str]:
        """What the question quotes, as an attention check does; else the first option."""
        name = attribute_of(field, "input, textarea", "name")
        quoted = _QUOTED.findall(text_of(field, "legend, label"))
        if options := [each.attributes["value"] or "" for each in field.css("[type=radio]")]:
            return name, next((each for each in quoted if each in options), options[0])
        if field.css_first("[type=number]"):
            return name, next((each for each in quoted if each.isdecimal()), NUMBER_ANSWER)
        return name, quoted[0] if quoted else "A bot wrote this."


def _posted(card: SeenCard, reply: Reply) -> dict[str, object]:
    """An option goes by its position, as the page sends it, since its text may not be shown."""
    if reply.response in card.options:
        return {"option": card.options.index(reply.response) + 1, "rating": reply.rating}
    return dict(reply._asdict())


def _check(page: Page) -> Page:
    if page.status != 200:
        said = ". ".join(filter(None, (text_of(page.html, "h1"), text_of(page.html, ".lead"))))
        raise Stuck(f"{said or 'The site refused'} (status {page.status})")
    return page
