"""What a card, and the pages around it, cost on a deck of 20,000 items against one of 2,000.

A simulated learner practises both decks in turn, through the pages, in this process and on SQLite.
"""

import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from random import Random

import django

from cards.deck import Deck
from cards.item import Item

SIZES = (2_000, 20_000)
SITTINGS = 8  # the first fills the caches, and is reported apart
ACCURACY = 0.75
_CELLS = list(product(("PRS", "PST", "FUT", "COND"), ("1;SG", "2;SG", "3;SG", "1;PL", "3;PL")))

Times = dict[str, list[float]]


def invented_verbs(size: int) -> Deck:
    """The smaller deck is the start of the larger."""
    syllables = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
    stems = ["".join(pair) + "l" for pair in product(syllables, syllables)]
    Random(0).shuffle(stems)
    items = (
        Item(stem + ending, (f"{person} {tense} to{stem[::-1]}",), f"{stem}ar", (tense, *person.split(";")))
        for stem in stems[: size // len(_CELLS)]
        for ending, (tense, person) in zip(syllables, _CELLS, strict=False)
    )
    return Deck(tuple(items))


@contextmanager
def timed(times: list[float]) -> Iterator[None]:
    start = time.process_time()
    yield
    times.append(1000 * (time.process_time() - start))


def measure(policy: str) -> dict[int, Times]:
    from django.test import Client

    from students.models import Session

    times: dict[int, Times] = {size: defaultdict(list) for size in SIZES}
    browser = Client(HTTP_HOST="localhost")
    for sitting, size in product(range(SITTINGS), SIZES):
        own, rng = times[size] if sitting else defaultdict(list), Random(sitting)
        course = f"/learn/decks/verbs-{size}/"
        with timed(own["start"] if sitting else times[size]["first start"]):
            address = browser.post(f"{course}start/", {"policy": policy, "typing": "on"})["Location"]
        while card := (session := Session.objects.latest("pk")).card:
            others = card.options or session.setup.pool
            item = session.deck.items[card.item if rng.random() < ACCURACY else rng.choice(others)]
            sent = {"step": session.step, "response": item.answer}
            with timed(own["card"]):
                reply = browser.post(address, sent, headers={"HX-Request": "true"})
            assert reply.status_code == 200, reply.status_code
        with timed(own["progress page"]):
            assert browser.get(course).status_code == 200
    return times


def main() -> None:
    from django.core.management import call_command

    from cards import store
    from practice.styles import offered_policies

    call_command("migrate", verbosity=0)
    growth = {}
    print(f"{'median CPU ms':<26}", *(f"{size:>9,}" for size in SIZES))
    for policy in offered_policies():
        for size in SIZES:  # a version of its own, so that each policy's first start loads the deck
            store.save_deck(replace(invented_verbs(size), title=policy), f"verbs-{size}", public=True)
        small, large = measure(policy).values()
        for step in small:
            medians = statistics.median(small[step]), statistics.median(large[step])
            print(f"{f'{policy}: {step}':<26}", *(f"{median:>9.1f}" for median in medians))
            if step == "card":
                growth[f"card_growth_{policy}"] = round(medians[1] / medians[0], 2)
    print(json.dumps(growth))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in "DATABASE_URL", "REDIS_URL":
            os.environ.pop(name, None)
        os.environ.update(MELIL_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="tutor_site.settings")
        django.setup()
        main()
