"""What the Learn page and the start of a sitting cost after 50,000 answers, against after 40.

The histories are simulated and written straight to the log. The pages are the real ones, in this process and
on SQLite. Each is timed with one new sitting to catch up on, and again with none.
"""

import heapq
import os
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from random import Random
from typing import TYPE_CHECKING, Any

import django

from benchmarks.large_deck import timed
from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.item import Item
from cards.protocol import Protocol

if TYPE_CHECKING:
    from cards.models import DeckVersion

SITTINGS, CARDS, DAYS = 2000, 25, 600
BEGINNERS_CARDS = 40
WORDS = 2000
ROUNDS = 15
ACCURACY = 0.9
_CARD_TIME = timedelta(seconds=6)
_PROTOCOL = Protocol(cards=CARDS, quiz=False, policy="review", explain_errors=True, closed_vocabulary=False)


class Veteran:
    """An account that reviews by Leitner's boxes, and meets an item in each sitting until it has met all."""

    _names = count()

    def __init__(self, version: "DeckVersion") -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from students.models import Learner

        user = User.objects.create(username=f"pupil-{next(self._names)}")
        self.version, self.learner = version, Learner.objects.create(user=user)
        self.browser = Client(HTTP_HOST="localhost")
        self.browser.force_login(user)
        self._deck, self._rng = version.deck.latest, Random(0)
        self._unmet = iter(self._deck.training)
        self._boxes: list[tuple[datetime, int, int]] = []  # when due, the item, and its box

    def sit(self, at: datetime, cards: int = CARDS) -> None:
        from students.models import Event, Session

        end = at + cards * _CARD_TIME
        session = Session.objects.create(
            **{"learner": self.learner, "deck_version": self.version, "protocol": _PROTOCOL.to_json()},
            **{
                "step": cards + 1,
                "cards_done": cards,
                "started_at": at,
                "active_at": end,
                "finished_at": end,
            },
            plan={"pool": list(range(CARDS)), "seen": list(range(100))},  # rows as wide as real ones
        )
        Event.objects.bulk_create(
            Event(
                **{"session": session, "sequence": number, "card": number, "attempt": 1, "phase": "train"},
                **{"served_at": at + (number - 1) * _CARD_TIME, "answered_at": at + number * _CARD_TIME},
                **card,
            )
            for number, card in enumerate(self._cards(at, cards), 1)
        )

    def _cards(self, at: datetime, cards: int) -> Iterator[dict[str, Any]]:
        new = list(islice(self._unmet, 1 if len(self._boxes) >= 12 else 6))
        self._boxes += [(at, item, 0) for item in new]
        heapq.heapify(self._boxes)
        for index in new:
            yield self._card(index) | {"kind": "EX", "feedback": "none", "revealed": True}
        for _ in range(cards - len(new)):
            due, index, box = self._boxes[0]
            right = self._rng.random() < ACCURACY
            box = box + 1 if right else box // 2
            heapq.heapreplace(self._boxes, (max(at, due) + timedelta(days=2 ** min(box, 8)), index, box))
            yield self._card(index) | {
                "kind": "TP",
                "response": self._deck.items[index if right else self._rng.choice(self._boxes)[1]].answer,
                "correct": right,
                "feedback": "correct" if right else "incorrect",
                "revealed": not right,
            }

    def _card(self, index: int) -> dict[str, Any]:
        item = self._deck.items[index]
        return {"item": item.id, "prompt": item.prompt, "answer": item.answer}


def pages(name: str) -> dict[str, Callable[[Veteran], Any]]:
    def start(policy: str) -> Callable[[Veteran], Any]:
        return lambda pupil: pupil.browser.post(
            f"/learn/decks/{name}/start/", {"policy": policy, "typing": "on"}
        )

    return {
        "learn": lambda pupil: pupil.browser.get("/learn/"),
        "start": start("review"),
        "start_planner": start("planner"),
    }


def measure(name: str, deck: Deck) -> dict[str, Any]:
    from django.core.cache import cache
    from django.db import transaction
    from django.utils import timezone

    from cards import store

    version, visits = store.save_deck(deck, name, public=True), pages(name)
    veteran, yesterday = Veteran(version), timezone.now() - timedelta(days=1)
    with transaction.atomic():
        for sitting in range(SITTINGS, 0, -1):
            veteran.sit(yesterday - timedelta(days=DAYS * sitting / SITTINGS))
    times: dict[tuple[str, str], list[float]] = defaultdict(list)

    def visit(page: str, pupil: Veteran, who: str) -> None:
        with timed(times[page, who]):
            reply = visits[page](pupil)
        assert reply.status_code in (200, 302), reply.status_code
        pupil.learner.sessions.filter(step=1).delete()  # or the next start would only go back to it
        cache.clear()  # of the limit on starts

    beginner = Veteran(version)
    for cards, ago in (CARDS, timedelta(days=1)), (BEGINNERS_CARDS - CARDS, timedelta()):
        beginner.sit(yesterday - ago, cards)
    for page in visits:
        visit(page, beginner, "loading the code")
    visit("learn", veteran, "cold")
    for step, page in enumerate(ROUNDS * list(visits)):
        veteran.sit(yesterday + timedelta(minutes=10 * step))
        visit(page, veteran, "catching_up")
        visit(page, veteran, "caught_up")
        visit(page, beginner, "beginner")

    found: dict[str, Any] = {"cold_rebuild_ms": round(times["learn", "cold"][0])}
    for page in visits:
        ms = {who: statistics.median(times[page, who]) for who in ("beginner", "catching_up", "caught_up")}
        found[page] = {f"{who}_ms": round(value, 1) for who, value in ms.items()} | {
            f"{who}_ratio": round(ms[who] / ms["beginner"], 2) for who in ("catching_up", "caught_up")
        }
    return found


def veterans_cost() -> dict[str, Any]:
    """Medians of CPU time."""
    from django.core.management import call_command
    from django.db import connection

    words = Deck(tuple(Item(f"word {number}", (f"meaning {number}",)) for number in range(WORDS)))
    with tempfile.TemporaryDirectory() as folder:
        for name in "DATABASE_URL", "REDIS_URL":
            os.environ.pop(name, None)
        os.environ.update(MELIL_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="tutor_site.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        found = {"spanish": measure("spanish", bundled_deck("spanish")), "words": measure("words", words)}
        connection.close()
    return found
