"""The cards that a sample participant would get, by the very rules that people meet. No database."""

import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from cards import policies
from cards.blocks.scenes import Scene
from cards.deck import Deck
from cards.outcomes import Outcome
from cards.play import Play
from cards.policies import Setup
from cards.protocol import Protocol
from cards.steps import Card, Turn
from studies.itinerary import Itinerary, Occasion
from studies.schema import ConditionDesign, Design

_START = datetime(2000, 1, 3, 12, tzinfo=UTC)  # any moment would do
# Seconds that a self-paced card takes, by its kind's action; chosen by judgement.
_PACE = {"study": 4, "recall": 5, "choose": 4, "type": 6, "rate": 3, "read": 5}
_FEEDBACK_SECONDS, _WORDS_A_SECOND = 2, 3.5


class Respondent(typing.Protocol):
    """Someone who answers cards, such as a `studies.bots.person.SimulatedPerson`."""

    def respond(self, card: Card, scene: Scene, at: datetime) -> str: ...

    def learn(self, turn: Turn, scene: Scene) -> None: ...


class Steady(NamedTuple):
    """Gives each answer rightly with the chance `right`, drawn from `rng`, and never learns."""

    right: float
    rng: Random

    def respond(self, card: Card, scene: Scene, at: datetime) -> str:
        return _response(card, scene, self.rng.random() < self.right, self.rng)

    def learn(self, turn: Turn, scene: Scene) -> None:
        pass


# The share of answers that are right, or what makes each person from their deck and a generator.
Answering = float | Callable[[Deck, Random], Respondent]


class SampleCard(NamedTuple):
    """One attempt: its `card`, `scene` and `turn`, and the `seconds` that it would take with its feedback."""

    card: Card
    scene: Scene
    turn: Turn
    seconds: float


class SampleVisit(NamedTuple):
    """An `occasion`, the `day` on which it can first fall, its `cards`, and its `play` as it ended."""

    occasion: Occasion
    day: float
    cards: list[SampleCard]
    play: Play


class SamplePerson(NamedTuple):
    """Their `number` from 1, their `condition` and `cell`, and the `visits` that they take."""

    number: int
    condition: ConditionDesign
    cell: int
    visits: list[SampleVisit]


def sample_people(
    design: Design, decks: Mapping[str, Deck], count: int, right: Answering
) -> Iterator[SamplePerson]:
    """They take the conditions in turn, and each condition's cells. `decks` is by the condition's name."""
    itineraries = [Itinerary(design, each) for each in design.conditions]
    for index in range(count):
        before, place = divmod(index, len(itineraries))
        condition, itinerary = design.conditions[place], itineraries[place]
        cell, protocol = before % itinerary.cells, Protocol.parse(condition.protocol)
        visits = sample_visits(itinerary, decks[condition.name], protocol, cell, index + 1, right)
        yield SamplePerson(index + 1, condition, cell, list(visits))


def participant_number(design: Design, condition: str, cell: int) -> int:
    """Of the first of `sample_people` who is in that cell. It is also their seed."""
    return cell * len(design.conditions) + [each.name for each in design.conditions].index(condition) + 1


def sample_visits(
    itinerary: Itinerary, deck: Deck, protocol: Protocol, cell: int, seed: int, right: Answering
) -> Iterator[SampleVisit]:
    deck, rng = deck.facing(protocol.direction), Random(f"{seed}:sample")
    person = right(deck, rng) if callable(right) else Steady(right, rng)
    ended: dict[str, datetime] = {}
    earlier: list[Turn] = []
    last: SampleVisit | None = None
    for occasion in itinerary.occasions:
        setup = Setup(deck, protocol, rng.getrandbits(53))
        if last:
            script = itinerary.later_script(occasion.name, cell, last.play, last.occasion.name)
        else:
            script = itinerary.first_script(deck, cell, setup.seed)
        play = Play(replace(setup, plan=policies.find(protocol.policy).plan(setup, earlier)), script=script)
        opens = ended.get(occasion.since, _START) + timedelta(days=occasion.after_days)
        began = max([opens, *ended.values()])
        cards = list(_played(play, earlier, began, person))
        ended[occasion.name] = began + timedelta(seconds=sum(each.seconds for each in cards))
        earlier = earlier + play.learning_turns()
        yield (last := SampleVisit(occasion, (began - _START) / timedelta(days=1), cards, play))
        if play.run.stopped:
            return


def play_out(play: Play) -> None:
    """Answer the cards that are left, all rightly."""
    list(_played(play, (), datetime.now(UTC), Steady(1, Random(0))))


def _played(play: Play, earlier: Sequence[Turn], now: datetime, person: Respondent) -> Iterator[SampleCard]:
    play.earlier = lambda steps: [*earlier, *play.learning_turns(steps)]
    card = play.next_card()
    while card:
        scene = play.scene(card)
        response, seconds = person.respond(card, scene, now), sum(pace(card, scene))
        served, now = now, now + timedelta(seconds=seconds)
        following = play.answer(card, response, served_at=served, answered_at=now)
        person.learn(play.turns[-1], scene)
        if play.turns[-1].awaits_score:
            is_right = response in scene.shown.answers
            play.turns[-1] = play.turns[-1]._replace(outcome=Outcome.of(is_right), level=4 if is_right else 1)
        yield SampleCard(card, scene, play.turns[-1], seconds)
        card = following


def _response(card: Card, scene: Scene, is_right: bool, rng: Random) -> str:
    if card.kind.answers_question:
        question = scene.question
        return rng.choice(question.options or ["1"]) if question else ""
    if card.options and not (is_right and card.kind.asks):
        others = [each for each in card.options if each != card.item]
        return scene.deck.items[rng.choice(others)].answer if others else ""
    return card.kind.right_response(scene.shown) if is_right else ""


def pace(card: Card, scene: Scene) -> tuple[float, float]:
    """The usual seconds of the card itself, and of its steps, rating and feedback."""
    trial, kind, limit = scene.trial, card.kind, scene.seconds(card.kind)
    own = _PACE[kind.action] + len(scene.slot.block.text.split()) / _WORDS_A_SECOND * scene.slot.opens
    if limit:  # a deadline is seldom used up, but an exposure is
        own = min(own, limit) if kind.asks or card.options else limit
    around = 0.0
    if kind.is_reviewed and scene.feedback != "none":
        around += (trial and trial.feedback_seconds) or _FEEDBACK_SECONDS
    if trial:
        around += sum(step.seconds for step in trial.steps) + _PACE["rate"] * bool(
            trial.rating and not kind.answers_question
        )
    return own, around
