"""The faults that show only when sample participants go through a design."""

from collections.abc import Iterator
from dataclasses import replace

from cards.blocks.parts import MOST_CARDS, MOST_ROUNDS, TEST, Block
from cards.blocks.trials import Trial
from cards.deck import Deck
from cards.protocol import Protocol
from cards.settings import Place
from studies.design.checks.finding import Finding, Located, located, visit_place
from studies.design.sampling import SampleVisit, sample_visits
from studies.itinerary import Itinerary
from studies.schema import ConditionDesign, Design

_SHARES_RIGHT = (1.0, 0.5)  # a block of missed items needs the second, and a hard criterion the first
_MOST_PLAYED = 30_000  # cards in all conditions, which take some seconds
_STAND_IN = "asked_in_place_of_a_policy"


def findings(design: Design, condition: ConditionDesign, deck: Deck) -> Iterator[Finding]:
    protocol = replace(Protocol.parse(condition.protocol), policy="paper", policy_settings={})
    itinerary = Itinerary(design, condition)
    itinerary.occasions = [
        each._replace(
            visit=replace(each.visit, blocks=tuple(_without_policy(b, protocol) for b in each.visit.blocks)),
            trials=each.trials | {_STAND_IN: Trial()},
        )
        for each in itinerary.occasions
    ]
    taken: dict[Place, list[SampleVisit]] = {}
    for seed, right in enumerate(_SHARES_RIGHT):
        left = _MOST_PLAYED // len(design.conditions) // len(_SHARES_RIGHT)
        for visit in sample_visits(itinerary, deck, protocol, seed % itinerary.cells, seed, right):
            taken.setdefault(visit_place(design, visit.occasion), []).append(visit)
            if (left := left - len(visit.cards)) < 0:
                break
    for place, visits in taken.items():
        title = f"The visit {visits[0].occasion.visit.name}"
        blocks = {each.path: each for visit in visits for each in located(design, visit.occasion)}
        found = [finding for each in blocks.values() for finding in _of_block(each, visits)]
        if any(len(visit.cards) >= MOST_CARDS for visit in visits):
            yield Finding(place, f"{title} can have more than the {MOST_CARDS:,} cards that a visit may.")
        elif not (found or any(visit.cards for visit in visits)):
            yield Finding(place, f"{title} has no cards.")
        yield from found


def _without_policy(block: Block, protocol: Protocol) -> Block:
    """A policy may be slow. In its place as many items are asked as it could reach."""
    if block.order != "policy":
        return replace(block, blocks=tuple(_without_policy(each, protocol) for each in block.blocks))
    cap = protocol.cards if block.cap is None else block.cap
    return replace(block, order="", policy="", rounds=MOST_ROUNDS, cap=cap, trial=block.trial or _STAND_IN)


def _of_block(where: Located, visits: list[SampleVisit]) -> Iterator[Finding]:
    block, path = where.block, where.path
    offered = [visit.play.run.offered for visit in visits if (path, 0) in visit.play.run.offered]
    if not offered or block.is_switched_off:
        return
    for number, part in enumerate((block, *block.also)):
        if part.when and part.sample and (most := max(each[path, number] for each in offered)) < part.sample:
            setting, items = ("also", "further items") if number else ("sample", "items")
            text = f"{where.title} draws {part.sample} {items}, but has {most} to draw from."
            yield Finding((*where.place, setting), text)
    own = [
        each for visit in visits for each in visit.cards if f"{each.scene.slot.path}.".startswith(f"{path}.")
    ]
    if not own and not block.blocks:
        kept = (
            " Items kept for the quiz appear only in a test."
            if where.role != TEST and visits[0].play.setup.deck.quiz
            else ""
        )
        yield Finding((*where.place, "items"), f"{where.title} has no items left by the time it comes.{kept}")
    elif block.until or block.drop_after:
        counted = [each for visit in visits for each in visit.cards if each.card.kind.asks]
        if block.until:
            counted = [each for each in own if each.card.kind.asks]
        if block.count_from != "study" and all(each.card.kind.is_scored_later for each in counted):
            why = "a synonym's score comes too late to count" if counted else "it asks nothing that has one"
            setting = "until" if block.until else "drop_after"
            yield Finding((*where.place, setting), f"{where.title} counts right answers, but {why}.")
