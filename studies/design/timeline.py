"""A sample participant's visits, boiled down to what a page shows."""

import hashlib
import json
from typing import NamedTuple

from django.core.cache import cache
from django.utils.text import Truncator

from cards import store
from cards.cells import Cell
from cards.steps import NO_ITEM
from studies.design.previews import Stranger
from studies.design.sampling import SampleCard, SampleVisit
from studies.models import Study

_EXCERPT = 60  # characters of a page's text


class Listed(NamedTuple):
    """A card: its `number`, its block's `heading`, its two sides, its `kind`, and whether it was `right`."""

    number: int
    heading: str
    prompt: Cell
    answer: Cell
    kind: str
    right: bool | None


class Stop(NamedTuple):
    """One time that a visit takes place.

    Attributes:
        name, visit: Its own name, and its visit's.
        day, window: When it opens, and for how many days. 0 is no end.
        cards, minutes: How long it is.
        listed: Its cards and pages.
    """

    name: str
    visit: str
    day: float
    window: float
    cards: int
    minutes: float
    listed: list[Listed]

    @property
    def closes(self) -> float:
        return round(self.day + self.window, 1)


class Timeline(NamedTuple):
    """Its `stops`, how many more were `unplayed`, and whether the person `has_stopped` at a criterion."""

    stops: list[Stop]
    unplayed: int
    has_stopped: bool


def timeline_of(study: Study, who: Stranger, most_cards: int) -> Timeline:
    """It ends with the visit that passes `most_cards`. It is cached, for turning through its cards."""
    deck = store.fingerprint_of(study.conditions.get(name=who.condition).deck_version_id)
    key = (
        "timeline-" + hashlib.sha256(json.dumps([study.document, deck, who, most_cards]).encode()).hexdigest()
    )
    if (found := cache.get(key)) is None:
        cache.set(key, found := _played(study, who, most_cards))
    return found


def _played(study: Study, who: Stranger, left: int) -> Timeline:
    stops, has_stopped = list[Stop](), False
    for visit in who.visits(study):
        stops.append(_stop(visit, is_first=not stops))
        has_stopped = visit.play.run.stopped
        if (left := left - len(visit.cards)) < 0:
            break
    return Timeline(stops, len(study.itinerary(who.condition).occasions) - len(stops), has_stopped)


def _stop(sample: SampleVisit, *, is_first: bool) -> Stop:
    occasion, firsts = sample.occasion, [each for each in sample.cards if each.card.attempt == 1]
    return Stop(
        occasion.name,
        occasion.visit.name,
        day=round(sample.day, 1),
        window=0 if is_first else occasion.visit.window_days,
        cards=sum(each.card.item != NO_ITEM for each in firsts),
        minutes=sum(each.seconds for each in sample.cards) / 60,
        listed=list(map(_listed, firsts)),
    )


def _listed(sample: SampleCard) -> Listed:
    card, scene, turn, _ = sample
    slot, prompt = scene.slot, scene.shown.cell("prompt")
    heading = slot.path + {0: ", filler", 1: ""}.get(slot.round, f", round {slot.round}")
    if card.item == NO_ITEM:
        prompt = Cell(Truncator(prompt.text or slot.block.text.lstrip("# ")).chars(_EXCERPT))
    right = turn.outcome.is_right if turn.outcome.is_judged else None
    return Listed(card.number, heading, prompt, scene.shown.cell("answer"), card.kind.action, right)
