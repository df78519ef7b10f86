"""Many bots at once."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from random import Random
from urllib.parse import parse_qsl, urlencode, urlsplit

from studies.bots.client import Browser
from studies.bots.minds import Mind
from studies.bots.visit import Bot, BotResult
from studies.platforms import PLATFORMS, SIMULATED, SONA

_SURVEY_CODES = range(1_000_000, 9_000_000)


def link_for(url: str, batch: str, number: int, as_people: bool = False) -> str:
    """The link as a recruiter would fill it in. It holds every platform's ids, so it suits any study."""
    person = f"bot-{batch}-{number}"
    survey_code = str(Random(batch).choice(_SURVEY_CODES) + number)
    ids = {each.person: person for each in PLATFORMS.values()} | {SONA.person: survey_code}
    ids |= {each.assignment: f"{person}-submission" for each in PLATFORMS.values() if each.assignment}
    ids |= {each.project: "rehearsal" for each in PLATFORMS.values() if each.project}
    ids |= {} if as_people else {SIMULATED: "1"}
    parts = urlsplit(url)
    given = {
        name: survey_code if value in SONA.placeholders else value for name, value in parse_qsl(parts.query)
    }
    return parts._replace(query=urlencode(given | ids)).geturl()


def rehearse(
    browser: Browser,
    url: str,
    new_mind: Callable[[Random], Mind],
    *,
    learners: int,
    batch: str,
    drop_out: float = 0,
    at_once: int = 8,
    seconds_per_card: float = 0,
    as_people: bool = False,
) -> Iterator[BotResult]:
    """Outcomes as they come. The same `batch` brings the same people back. A stuck bot stops all."""
    quitters = set(Random(batch).sample(range(learners), math.floor(drop_out * learners + 0.5)))

    def visit(number: int) -> BotResult:
        rng = Random(f"{batch}:{number}")
        quits_at = rng.uniform(0, 0.9) if number in quitters else None
        bot = Bot(browser, new_mind(rng), rng, quits_at, seconds_per_card)
        return bot.visit(link_for(url, batch, number, as_people))

    pool = ThreadPoolExecutor(at_once)
    try:
        for finished in as_completed([pool.submit(visit, number) for number in range(learners)]):
            yield finished.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
