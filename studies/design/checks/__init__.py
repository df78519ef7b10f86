"""What would go wrong if a design were run on its decks, in plain words. No database."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache

from cards.deck import Deck
from cards.protocol import Protocol
from cards.settings import Place, SettingError
from studies.analysis.plans import AnalysisPlan
from studies.analysis.vocabulary import Vocabulary
from studies.design.checks import playing, reading
from studies.design.checks.finding import Finding
from studies.itinerary import Itinerary
from studies.schema import ConditionDesign, Design

__all__ = ["Finding", "findings"]

_MOST_SAID = 30  # more would not be read


def findings(design: Design, decks: Mapping[str, Deck]) -> list[Finding]:
    """`decks` is by the condition's name. A finding names its conditions, unless it holds in all."""
    return _findings(json.dumps(design.to_document()), tuple(decks[each.name] for each in design.conditions))


@lru_cache(maxsize=8)  # every page of a draft asks
def _findings(document: str, decks: tuple[Deck, ...]) -> list[Finding]:
    design = Design.parse(json.loads(document))
    held_in: dict[tuple[Place, str], list[str]] = {}
    for index, (condition, deck) in enumerate(zip(design.conditions, decks, strict=True)):
        first_at: dict[Place, str] = {}
        for place, text in _in_condition(design, index, condition, deck):
            first_at.setdefault(place, text)
        for key in first_at.items():
            held_in.setdefault(key, []).append(condition.name)
    if not held_in:  # an analysis can only be read against blocks that run
        words = Vocabulary(
            design, {each.name: deck for each, deck in zip(design.conditions, decks, strict=True)}
        )
        return [Finding(*each) for each in AnalysisPlan(design.analysis, words).faults][:_MOST_SAID]
    return [
        Finding(place, text if len(names) == len(decks) else f"In {' and '.join(names)}: {text}")
        for (place, text), names in held_in.items()
    ][:_MOST_SAID]


def _in_condition(design: Design, index: int, condition: ConditionDesign, deck: Deck) -> Iterator[Finding]:
    try:
        itinerary = Itinerary(design, condition)
    except SettingError as error:
        yield Finding(error.place, str(error))
        return
    if (cells := itinerary.cells) > 1 and (quota := condition.quota) % cells:
        even = " or ".join(
            str(each) for each in (quota - quota % cells, quota - quota % cells + cells) if each
        )
        text = f"A quota of {quota} cannot fill the {cells} counterbalancing cells equally. Make it {even}."
        yield Finding(("conditions", index, "quota"), text)
    protocol = Protocol.parse(condition.protocol)
    found = list(reading.findings(design, itinerary, deck.facing(protocol.direction), protocol))
    yield from found or playing.findings(design, condition, deck)
