import secrets
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from random import Random
from typing import Any
from urllib.parse import urljoin

from django.core.management.base import BaseCommand
from django.core.validators import slug_re

from cards.errors import InputError
from studies.platforms import is_web_address

MOST_LEARNERS = 100_000
MOST_AT_ONCE = 1000
FIRST_CONTACT_SECONDS = 5


class Command(BaseCommand):
    help = "Play simulated participants through a study's link, over HTTP. Only a rehearsal counts them."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", help="the study's link, such as http://127.0.0.1:8000/join/…/")
        parser.add_argument("--learners", type=int, required=True, metavar="N")
        parser.add_argument(
            "--drop-out", type=float, default=0, metavar="SHARE", help="who leave midway, as 0.3"
        )
        parser.add_argument("--at-once", type=int, default=8, metavar="N", help="bots at a time (default: 8)")
        parser.add_argument("--pace", type=float, default=0, metavar="SECONDS", help="per card (default: 0)")
        parser.add_argument(
            "--as-people",
            action="store_true",
            help="let them take places and be paid like anyone, for load tests and checks",
        )
        parser.add_argument("--batch", help="a name that brings the same bots back, as for a later visit")
        parser.add_argument(
            "--deck",
            action="append",
            default=[],
            help="the study's deck, where it is not bundled and the site is another install; may be repeated",
        )

    def handle(self, *args: Any, url: str, learners: int, **options: Any) -> None:
        from tqdm import tqdm

        from studies.bots.client import Browser, Unreachable
        from studies.bots.crowd import rehearse
        from studies.bots.decks import likely_decks
        from studies.bots.local import is_local, local_minds
        from studies.bots.minds import Mind, SimulatedMind
        from studies.bots.visit import Stuck

        batch = options["batch"] or secrets.token_hex(3)
        _check(url, learners, batch, options)
        by_rote: list[str] = []
        minds: AbstractContextManager[Callable[[Random], Mind]]
        if is_local(url):
            minds = local_minds()
        else:
            decks = likely_decks(options["deck"])
            minds = nullcontext(lambda rng: SimulatedMind(decks, rng, on_unknown_deck=by_rote.append))

        try:
            # A wrong address should fail now, though a site that goes down later is waited for.
            with closing(Browser(patience=FIRST_CONTACT_SECONDS)) as browser:
                browser.get(urljoin(url, "/healthz"))
            with minds as new_mind, closing(Browser()) as browser:
                outcomes = rehearse(
                    browser,
                    url,
                    new_mind,
                    learners=learners,
                    batch=batch,
                    drop_out=options["drop_out"],
                    at_once=options["at_once"],
                    seconds_per_card=options["pace"],
                    as_people=options["as_people"],
                )
                results = list(tqdm(outcomes, total=learners, unit="bot", disable=None))
        except (Unreachable, Stuck) as error:
            raise InputError(str(error)) from None
        if by_rote:
            self.stderr.write(
                f"{len(by_rote)} bots answered by rote, and not as simulated learners: “{by_rote[0]}” "
                "is not a plain card of a deck that they know. If the deck is yours, add --deck.",
                str,
            )
        endings = Counter(each.ending for each in results)
        counts = ", ".join(f"{count} {ending.replace('_', ' ')}" for ending, count in endings.most_common())
        self.stdout.write(f"{learners} bots of batch {batch}: {counts}.")
        if any(each.uncounted for each in results):
            self.stderr.write(
                "This study is no rehearsal, so they took no places and are not counted, exported or paid. "
                "`melil study rehearse NAME` makes a copy in which they count.",
                str,
            )


def _check(url: str, learners: int, batch: str, options: dict[str, Any]) -> None:
    if not is_web_address(url):
        raise InputError("Give the study's whole link, such as http://127.0.0.1:8000/join/…/.")
    if len(batch) > 40 or not slug_re.match(batch):
        raise InputError("--batch is up to 40 letters, digits and hyphens.")
    for flag, value, low, high in (
        ("--learners", learners, 1, MOST_LEARNERS),
        ("--drop-out", options["drop_out"], 0, 1),
        ("--at-once", options["at_once"], 1, MOST_AT_ONCE),
        ("--pace", options["pace"], 0, 3600),
    ):
        if not low <= value <= high:
            raise InputError(f"{flag} is a number from {low} to {high:,}, not {value}.")
